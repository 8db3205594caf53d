//! One product that is called again and again on one item at a time, as a team's closure does.

use super::kernel::{Geometry, Kernel, Operands, Sweep, advance};
use super::plan::CpuGemmPlan;
use crate::backend::cpu::{Cpu, limits};
use crate::descriptor::{Gemm, GemmCall};
use crate::view::Host;

/// A kept plan that learns how far its operands move between calls, and prefetches accordingly.
pub(crate) struct Repeated {
    plan: CpuGemmPlan,
    /// If one kernel call does it all: that call, and whether it wants A and B exchanged.
    direct: Option<(Kernel, Geometry, Sweep, bool)>,
    /// The bytes from each operand to the one that is prefetched.
    look_ahead: [isize; 3],
    /// The calls until the items seen have outgrown the cache.
    calls_to_learn: usize,
    previous: [*mut u8; 3],
}

impl Repeated {
    /// No extent may be 0.
    pub(crate) fn new(cpu: &Cpu, problem: &Gemm) -> Self {
        let [m, n, k] = problem.sizes();
        let bytes = (m * k)
            .saturating_add(k * n)
            .saturating_add(m * n)
            .saturating_mul(problem.scalar.bytes());
        let plan = CpuGemmPlan::new(cpu.isa, problem);
        Self {
            direct: plan.as_one_call(),
            plan,
            look_ahead: [0; 3],
            calls_to_learn: 2 + limits::CACHED_BYTES / bytes,
            previous: [std::ptr::null_mut(); 3],
        }
    }

    /// Prefetches as if items followed at these steps in bytes, and learns nothing.
    pub(in crate::backend::cpu) fn along(mut self, steps: [isize; 3]) -> Self {
        let look_ahead = self.plan.prefetch_along(steps);
        Self { calls_to_learn: usize::MAX, direct: self.plan.as_one_call(), look_ahead, ..self }
    }

    /// # Safety
    /// `cpu` must have the instruction set, and `call` the layout, that this was made for.
    #[inline(always)]
    pub(crate) unsafe fn run(&mut self, cpu: &Cpu, call: &GemmCall<Host>) {
        let [a, b, c] = call.first;
        self.calls_to_learn = self.calls_to_learn.wrapping_sub(1);
        if self.calls_to_learn < 2 {
            self.learn([a, b, c]);
        }
        // SAFETY: passed on from the caller.
        unsafe {
            match &mut self.direct {
                Some((kernel, geometry, sweep, exchanged)) => {
                    sweep.first = if *exchanged { [b, a, c] } else { [a, b, c] };
                    (sweep.alpha, sweep.beta) = (call.alpha, call.beta);
                    if geometry.prefetching {
                        sweep.cursors = advance(sweep.first, self.look_ahead);
                    }
                    kernel(geometry, sweep);
                }
                None => self.plan.run(cpu, Operands::of(call)),
            }
        }
    }

    #[cold]
    fn learn(&mut self, first: [*mut u8; 3]) {
        if self.calls_to_learn == 0 {
            let steps =
                [0, 1, 2].map(|x| first[x].addr().wrapping_sub(self.previous[x].addr()) as isize);
            self.look_ahead = self.plan.prefetch_along(steps);
            self.direct = self.plan.as_one_call();
        }
        self.previous = first;
    }
}
