//! The routines that are made of others. The CPU and the chain compiler run these steps, and
//! `kernels-cuda/composite.cuh` is printed from them.

use super::routine::Routine::{self, *};

/// One operand of a composite, as a step takes it.
#[derive(Clone, Copy)]
pub(crate) struct Operand {
    pub(crate) slot: usize,
    pub(crate) transposed: bool,
    /// Only one that is read can be.
    pub(crate) conjugated: bool,
}

impl Operand {
    const fn of(slot: usize) -> Self {
        Self { slot, transposed: false, conjugated: false }
    }

    const fn t(self) -> Self {
        Self { transposed: true, ..self }
    }

    const fn conj(self) -> Self {
        Self { conjugated: true, ..self }
    }
}

/// A routine, and its first operands. The others are absent.
pub(crate) type Step = (Routine, &'static [Operand]);

const LOWER: Routine = Trsm { upper: false, unit: false };
const UPPER: Routine = Trsm { upper: true, unit: false };

/// With `B = L Lᴴ`, the values are those of `C = L⁻¹ A L⁻ᴴ`, and the vectors are `L⁻ᴴ` times those of C.
mod pencil {
    use super::*;

    const A: Operand = Operand::of(0);
    const B: Operand = Operand::of(1);
    const VALUES: Operand = Operand::of(2);
    const VECTORS: Operand = Operand::of(3);
    const L: Operand = Operand::of(4);
    const C: Operand = Operand::of(5);

    pub(super) const STEPS: &[Step] = &[
        (Mirror, &[B, L]),
        (Cholesky, &[L]),
        (Mirror, &[A, C]),
        (LOWER, &[L, C]),
        (LOWER, &[L.conj(), C.t()]),
        (Eigh, &[C, VALUES, VECTORS]),
        (UPPER, &[L.t().conj(), VECTORS]),
    ];
}

/// With `A = U S Vᴴ`, the factors are `Q = U Vᴴ` and `H = Qᴴ A`. A `Product` transposes its second operand.
mod polar {
    use super::*;

    const A: Operand = Operand::of(0);
    const Q: Operand = Operand::of(1);
    const H: Operand = Operand::of(2);
    const U: Operand = Operand::of(3);
    const S: Operand = Operand::of(4);
    const V: Operand = Operand::of(5);

    const fn after(svd: &'static [Operand]) -> [Step; 4] {
        [
            (Svd, svd),
            (Product, const { &[U, V.conj(), Q] }),
            (Product, const { &[Q.t().conj(), A.t(), H] }),
            (Mirror, &[H, H]),
        ]
    }

    pub(super) const TALL: &[Step] = &after(&[A, U, S, V]);
    pub(super) const WIDE: &[Step] = &after(&[A.t().conj(), V, S, U]);
}

impl Routine {
    /// There are none unless it is a composite. An item keeps the first failure of any step.
    #[inline]
    pub(crate) fn steps(self) -> &'static [Step] {
        match self {
            GeneralisedEigh => pencil::STEPS,
            Polar { wide: false } => polar::TALL,
            Polar { wide: true } => polar::WIDE,
            _ => &[],
        }
    }
}
