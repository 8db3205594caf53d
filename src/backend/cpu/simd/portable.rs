//! Vectors as plain arrays, which the compiler maps to whatever the target has.

use super::{Real, Square, Vector, unrolled};

/// `N` lanes of `R`. `FUSED` asks for fused multiply-add, which on x86-64 needs AVX2 and FMA.
#[derive(Clone, Copy)]
pub(in crate::backend::cpu) struct Lanes<R, const N: usize, const FUSED: bool>(pub(super) [R; N]);

impl<R: Real, const N: usize, const FUSED: bool> Lanes<R, N, FUSED> {
    #[inline(always)]
    pub(super) fn negated(mut self) -> Self {
        unrolled!([0 1 2 3] i < N => self.0[i] = -self.0[i]);
        self
    }

    /// Lane `i` of the result is lane `i & keep ^ flip`.
    #[inline(always)]
    fn shuffle(self, keep: usize, flip: usize) -> Self {
        let mut lanes = self.0;
        for (i, lane) in lanes.iter_mut().enumerate() {
            *lane = self.0[(i & keep ^ flip) % N];
        }
        Self(lanes)
    }
}

impl<R: Real, const N: usize, const FUSED: bool> Vector for Lanes<R, N, FUSED> {
    type Real = R;
    const LANES: usize = N;

    #[inline(always)]
    unsafe fn splat(value: R) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    unsafe fn load(source: *const R) -> Self {
        // SAFETY: the pointer is valid for `N` lanes.
        Self(unsafe { source.cast::<[R; N]>().read() })
    }

    #[inline(always)]
    unsafe fn store(self, target: *mut R) {
        // SAFETY: the pointer is valid for `N` lanes.
        unsafe { target.cast::<[R; N]>().write(self.0) }
    }

    #[inline(always)]
    unsafe fn mul(mut self, factor: Self) -> Self {
        unrolled!([0 1 2 3] i < N => self.0[i] = self.0[i] * factor.0[i]);
        self
    }

    #[inline(always)]
    unsafe fn mul_add(mut self, factor: Self, addend: Self) -> Self {
        unrolled!([0 1 2 3] i < N => {
            let (x, y, z) = (self.0[i], factor.0[i], addend.0[i]);
            self.0[i] = if FUSED { x.fused_mul_add(y, z) } else { x * y + z };
        });
        self
    }

    #[inline(always)]
    unsafe fn swap_pairs(self) -> Self {
        self.shuffle(!0, 1)
    }

    #[inline(always)]
    unsafe fn real_parts(self) -> Self {
        self.shuffle(!1, 0)
    }

    #[inline(always)]
    unsafe fn imaginary_parts(self) -> Self {
        self.shuffle(!1, 1)
    }
}

impl<R: Real, const N: usize, const FUSED: bool> Square<N> for Lanes<R, N, FUSED> {
    #[inline(always)]
    unsafe fn transpose(rows: [Self; N]) -> [Self; N] {
        let mut columns = rows;
        for (j, column) in columns.iter_mut().enumerate() {
            for (lane, row) in column.0.iter_mut().zip(&rows) {
                *lane = row.0[j];
            }
        }
        columns
    }
}
