//! One product that is called again and again on one item at a time, as a team's closure does.

use super::generated::Generated;
use super::kernel::{Geometry, Kernel, Operands, Sweep, advance};
use super::plan::CpuGemmPlan;
use crate::backend::cpu::{Cpu, limits};
use crate::descriptor::{A, Gemm, GemmCall};
use crate::view::Host;

/// A kept plan that learns how far its operands move between calls, and prefetches accordingly.
pub(crate) struct Repeated {
    plan: CpuGemmPlan,
    /// If one kernel call does it all: that call, and whether it wants A and B exchanged.
    direct: Option<(Kernel, Geometry, Sweep, bool)>,
    /// The same for generated code, and the calls until those made have been worth it.
    generated: Option<(Generated, bool)>,
    calls_to_generate: usize,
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
            generated: None,
            calls_to_generate: 2 + limits::GENERATED_CYCLES / plan.item_cycles(),
            plan,
            look_ahead: [0; 3],
            calls_to_learn: 2 + limits::CACHED_BYTES / bytes,
            previous: [std::ptr::null_mut(); 3],
        }
    }

    /// Prefetches as if items followed at these steps in bytes, and neither learns nor generates code.
    pub(in crate::backend::cpu) fn along(mut self, steps: [isize; 3]) -> Self {
        let look_ahead = self.plan.prefetch_along(steps);
        let (calls_to_learn, calls_to_generate) = (usize::MAX, usize::MAX);
        Self {
            calls_to_learn,
            calls_to_generate,
            direct: self.plan.as_one_call(),
            look_ahead,
            ..self
        }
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
        self.calls_to_generate = self.calls_to_generate.wrapping_sub(1);
        let mut operands = Operands::of(call);
        if self.calls_to_generate == 0 {
            self.generated = self.plan.as_generated(|tiling| tiling.generated(cpu.isa, &operands));
        }
        // SAFETY: each way was made for this instruction set and this layout, and is given A and B in the order that it expects.
        unsafe {
            match (&self.generated, &mut self.direct) {
                (Some((code, exchanged)), _) if code.suits(&operands) => {
                    operands.first = if *exchanged { [b, a, c] } else { [a, b, c] };
                    code.run(&operands, operands.first[A], 1);
                }
                (_, Some((kernel, geometry, sweep, exchanged))) => {
                    sweep.first = if *exchanged { [b, a, c] } else { [a, b, c] };
                    (sweep.alpha, sweep.beta) = (call.alpha, call.beta);
                    if geometry.prefetching {
                        sweep.cursors = advance(sweep.first, self.look_ahead);
                    }
                    kernel(geometry, sweep);
                }
                _ => self.plan.run(cpu, operands),
            }
        }
    }

    #[cold]
    fn learn(&mut self, first: [*mut u8; 3]) {
        if self.calls_to_learn == 0 {
            let steps =
                [0, 1, 2].map(|x| first[x].addr().wrapping_sub(self.previous[x].addr()) as isize);
            self.look_ahead = self.plan.prefetch_along(steps);
            (self.direct, self.calls_to_generate) = (self.plan.as_one_call(), 1);
        }
        self.previous = first;
    }
}
