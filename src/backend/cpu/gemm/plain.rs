//! Products of a type of the user's own, as plain loops.

use crate::backend::Cpu;
use crate::scalar::Number;
use crate::view::Axis;

/// The entries of a row of C whose sums are kept together, so that each entry of A is loaded once for them.
const WIDTH: usize = 4;

/// Where an operand starts, and its two batch axes, its rows and its columns.
pub(crate) struct Located<T> {
    pub(crate) first: *mut T,
    pub(crate) axes: [Axis; 4],
}

// SAFETY: the inputs are only read, and each row of the output is written by one thread.
unsafe impl<T: Number> Sync for Located<T> {}

impl<T> Located<T> {
    #[inline(always)]
    fn at(&self, [outer, inner]: [usize; 2], i: usize, j: usize) -> *mut T {
        let [slow, fast, rows, cols] = self.axes;
        let step = |axis: Axis, index: usize| axis.stride * index as isize;
        self.first
            .wrapping_offset(step(slow, outer) + step(fast, inner) + step(rows, i) + step(cols, j))
    }
}

#[inline(always)]
#[allow(clippy::eq_op)]
fn scaled<T: Number>(factor: T, value: T) -> T {
    let product = factor * value;
    if factor.is_zero() && product != product { T::zero() } else { product }
}

/// `C = alpha * A * B + beta * C`, where alpha has one entry for each item.
///
/// # Safety
/// The operands must be live and their sizes must agree. C must have entries, and nothing else may be using it.
pub(crate) unsafe fn multiply<T: Number>(
    cpu: &Cpu,
    alpha: Located<T>,
    a: Located<T>,
    b: Located<T>,
    beta: T,
    c: Located<T>,
) {
    let ([outer, inner, m, n], k) = (c.axes.map(|axis| axis.len), a.axes[3].len);
    let cycles = n.saturating_mul(k.max(1)).saturating_mul(size_of::<T>().div_ceil(8).max(1));
    cpu.share_out(outer * inner * m, cycles, |rows| {
        for (item, i) in rows.map(|row| ([row / m / inner, row / m % inner], row % m)) {
            for start in (0..n).step_by(WIDTH) {
                let (mut sums, width) = ([T::zero(); WIDTH], WIDTH.min(n - start));
                // SAFETY: every index is within its operand's extent, and this row of C is this thread's alone.
                unsafe {
                    for l in 0..k {
                        let x = *a.at(item, i, l);
                        for (j, sum) in sums[..width].iter_mut().enumerate() {
                            *sum = *sum + x * *b.at(item, l, start + j);
                        }
                    }
                    for (j, &sum) in sums[..width].iter().enumerate() {
                        let entry = c.at(item, i, start + j);
                        let added = if k == 0 { sum } else { scaled(*alpha.at(item, 0, 0), sum) };
                        *entry = added + scaled(beta, *entry);
                    }
                }
            }
        }
    });
}
