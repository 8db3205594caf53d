//! A pointwise step on a block.

use super::loops::{Axis, Loops, Offsets, RESULT};
use crate::backend::cpu::Isa;
use crate::backend::cpu::simd::opaque;
use crate::ir::Op;
use crate::reducer::{Max, Min, Reducer};
use crate::scalar::{C64, Scalar, quotient};

/// The entries that are taken at a time.
const WIDTH: usize = 8;

#[derive(Debug)]
pub(super) struct Pointwise {
    op: Op,
    /// The result is contiguous along it.
    inner: Axis,
    starts: Vec<Offsets>,
}

impl Pointwise {
    pub(super) fn new(op: Op, mut loops: Loops) -> Self {
        Self { op, inner: loops.take(|_| true), starts: loops.starts() }
    }

    /// # Safety
    /// `scratch` must be that of the loops, and the processor must have `isa`.
    pub(super) unsafe fn run<T: Scalar>(&self, isa: Isa, scratch: *mut T) {
        #[inline(always)]
        fn truth<T: Scalar>(yes: bool) -> T {
            if yes { T::ONE } else { T::ZERO }
        }
        macro_rules! each {
            ($operands:pat => $value:expr) => {
                isa.vectorise(
                    #[inline(always)]
                    || {
                        // SAFETY: passed on from the caller.
                        unsafe {
                            self.apply(
                                scratch,
                                #[inline(always)]
                                |$operands| $value,
                            )
                        }
                    },
                )
            };
        }
        // Through f64, which is exact, and which the optimiser undoes where that changes no bit.
        macro_rules! each_real {
            ([$($x:ident),+] => $value:expr) => {
                if !T::KIND.is_complex() {
                    each!([$($x),+] => { $(let $x = T::widen($x).re;)+ T::narrow(C64::from($value)) })
                }
            };
        }
        match self.op {
            Op::Copy => each!([a] => a),
            Op::Negate => each!([a] => -a),
            Op::Add => each!([a, b] => a + b),
            Op::Subtract => each!([a, b] => a - b),
            Op::Multiply => each!([a, b] => a * b),
            Op::Divide => each!([a, b] => quotient(a, b)),
            Op::MultiplyAdd => each!([a, b, c] => a * b + c),
            Op::Equal => each!([a, b] => truth(a == b)),
            Op::Select => each!([a, b, c] => if a == T::ZERO { c } else { b }),
            Op::Less => each_real!([a, b] => truth::<f64>(a < b)),
            Op::LessOrEqual => each_real!([a, b] => truth::<f64>(a <= b)),
            Op::Min => each_real!([a, b] => Min.combine(a, b)),
            Op::Max => each_real!([a, b] => Max.combine(a, b)),
            Op::Abs => each_real!([a] => a.abs()),
            Op::Sqrt => each_real!([a] => a.sqrt()),
            Op::Exp => each_real!([a] => a.exp()),
            Op::Ln => each_real!([a] => a.ln()),
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    #[inline(always)]
    #[allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.
    unsafe fn apply<T: Scalar, const N: usize>(
        &self,
        scratch: *mut T,
        value: impl Fn([T; N]) -> T,
    ) {
        let Axis { len, steps } = self.inner;
        let is_vectorised = steps[..N].iter().all(|&step| step <= 1);
        let whole = if is_vectorised { len / WIDTH * WIDTH } else { 0 };
        for start in &self.starts {
            // SAFETY: the loops stay within the slots, and the result's is apart from the others.
            unsafe {
                let (first, result) = (
                    std::array::from_fn::<_, N, _>(|x| scratch.add(start[x])),
                    scratch.add(start[RESULT]),
                );
                // An operand that does not move is read from here.
                let repeated = first.map(|entry| [*entry; WIDTH]);
                let mut sources: [*const [T; WIDTH]; N] = std::array::from_fn(|x| {
                    if steps[x] == 0 {
                        &raw const repeated[x]
                    } else {
                        first[x].cast_const().cast()
                    }
                });
                for at in 0..whole / WIDTH {
                    let (inputs, mut results) = (sources.map(|source| *source), [T::ZERO; WIDTH]);
                    for lane in 0..WIDTH {
                        results[lane] = value(std::array::from_fn(|x| inputs[x][lane]));
                    }
                    *result.cast::<[T; WIDTH]>().add(at) = results;
                    for x in 0..N {
                        sources[x] = sources[x].wrapping_add(steps[x]);
                    }
                }
                for i in whole..len {
                    // Hidden, or this loop would be vectorised too, for nothing.
                    *opaque(result.add(i)) =
                        value(std::array::from_fn(|x| *first[x].add(i * steps[x])));
                }
            }
        }
    }
}
