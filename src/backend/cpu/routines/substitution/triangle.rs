//! Substitution through one triangle of one item, four unknowns at a time.
//!
//! `substitute_in_turn` in `dense/triangular.rs` sums in the same order, so that an item gets the same bits there.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use super::Places;
use crate::backend::cpu::simd::{Arithmetic, Real, Vector, opaque, prefetch};
use crate::scalar::Scalar;

/// The lanes of a vector, and the side of the blocks on the diagonal.
const SIDE: usize = 4;

/// A triangle of a matrix whose columns or rows are contiguous.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub(super) by_columns: bool,
    /// The step from one of those lines to the next.
    pub(super) lead: isize,
    pub(super) upper: bool,
    pub(super) unit: bool,
}

impl Triangle {
    /// `x = a \ x` for each item. Returns a bit for each whose x is not finite, or whose diagonal is not or nearly so.
    ///
    /// # Safety
    /// `V` must be supported as `Like` is, and have [`SIDE`] lanes. The items must be live and of this order,
    /// which is not 0, and `x` hold a vector for each.
    pub(super) unsafe fn substitute<Like: Arithmetic, V: Vector>(
        self,
        places: &Places,
        x: *mut V::Real,
        order: usize,
    ) -> u32 {
        let each = match (self.upper, self.by_columns) {
            (false, false) => Walk::<V, false, false>::each::<Like>,
            (false, true) => Walk::<V, false, true>::each::<Like>,
            (true, false) => Walk::<V, true, false>::each::<Like>,
            (true, true) => Walk::<V, true, true>::each::<Like>,
        };
        // SAFETY: the walk matches this triangle, `V` is supported, and the items and `x` are live and of this order.
        unsafe { each(self, places, x, order) }
    }
}

/// A walk along one item's diagonal.
struct Walk<V: Vector, const UPPER: bool, const BY_COLUMNS: bool> {
    /// The next entry of the diagonal, and its unknown.
    corner: *mut V::Real,
    x: *mut V::Real,
    /// To the next line in the walk's direction.
    lead: isize,
    unit: bool,
    /// How many bytes past each load it prefetches.
    ahead: usize,
    order: usize,
    /// 0, until it is multiplied by something that is not finite.
    flaw: V::Real,
}

impl<V: Vector, const UPPER: bool, const BY_COLUMNS: bool> Walk<V, UPPER, BY_COLUMNS> {
    const WAY: isize = if UPPER { -1 } else { 1 };
    /// From the first of a vector's unknowns that is found to its lowest.
    const LOWEST: isize = if UPPER { 1 - SIDE as isize } else { 0 };

    /// # Safety
    /// As for [`Triangle::substitute`].
    unsafe fn each<Like: Arithmetic>(
        triangle: Triangle,
        places: &Places,
        x: *mut V::Real,
        order: usize,
    ) -> u32 {
        let (Triangle { lead, unit, .. }, mut failed) = (triangle, 0);
        let start = if UPPER { order as isize - 1 } else { 0 };
        // SAFETY: `V` is supported, and the order is not 0, so `start` is an entry of each live item's diagonal and of its x.
        unsafe {
            Like::compiled(
                #[inline(always)]
                || {
                    for item in 0..places.count {
                        let walk = Self {
                            corner: places.a[item].cast::<V::Real>().offset(start * (lead + 1)),
                            x: opaque(x.add(item * order).offset(start)),
                            lead: Self::WAY * lead,
                            unit,
                            ahead: places.later[item].addr().wrapping_sub(places.a[item].addr()),
                            order,
                            flaw: V::Real::ZERO,
                        };
                        failed |= u32::from(!walk.substitute()) << item;
                    }
                },
            );
        }
        failed
    }

    /// Returns whether x is finite, and the diagonal well within range.
    ///
    /// # Safety
    /// As for [`Triangle::substitute`].
    #[inline(always)]
    unsafe fn substitute(mut self) -> bool {
        let blocks = self.order / SIDE;
        // SAFETY: the blocks together have just `order` unknowns. The short block goes where the others make whole vectors.
        unsafe {
            if BY_COLUMNS {
                self.short_block(blocks);
            }
            for done in 0..blocks {
                self.block::<SIDE>(if BY_COLUMNS { blocks - 1 - done } else { done });
            }
            if !BY_COLUMNS {
                self.short_block(blocks);
            }
            // An unknown that is not finite, as after a zero on the diagonal, spreads to the last.
            self.flaw * *self.x.wrapping_offset(-Self::WAY) == V::Real::ZERO
        }
    }

    /// # Safety
    /// As for [`block`](Self::block).
    #[inline(always)]
    unsafe fn short_block(&mut self, vectors: usize) {
        // SAFETY: its length is what the whole blocks leave of the order, so those unknowns exist.
        unsafe {
            match self.order % SIDE {
                0 => {}
                1 => self.block::<1>(vectors),
                2 => self.block::<2>(vectors),
                _ => self.block::<3>(vectors),
            }
        }
    }

    /// Finds the next `LEN` unknowns. By rows it first takes the `vectors` of unknowns before them off these,
    /// and by columns it then takes these off the `vectors` after them.
    ///
    /// # Safety
    /// As for [`substitute`](Self::substitute), and all those unknowns must exist.
    #[inline(always)]
    unsafe fn block<const LEN: usize>(&mut self, vectors: usize) {
        let (x, zero, stride) = (self.x, V::Real::ZERO, Self::WAY * SIDE as isize);
        let (mut lines, mut found) = ([self.corner; LEN], [zero; SIDE]);
        for i in 1..LEN {
            lines[i] = lines[i - 1].wrapping_offset(self.lead);
        }
        // SAFETY: `V` is supported, and the lines and `x` are only touched at this block's unknowns and those `vectors`,
        // which exist.
        unsafe {
            if !BY_COLUMNS && vectors > 0 {
                let (mut sums, mut at) =
                    ([V::splat(zero); SIDE], Self::LOWEST - vectors as isize * stride);
                for _ in 0..vectors {
                    for i in 0..LEN {
                        sums[i] =
                            self.load(lines[i].offset(at)).mul_add(V::load(x.offset(at)), sums[i]);
                    }
                    at += stride;
                }
                found = V::sums(sums);
            }
            for i in 0..LEN {
                let along = Self::WAY * i as isize;
                found[i] = *x.offset(along) - found[i];
                for k in 0..i {
                    let entry = if BY_COLUMNS {
                        lines[k].offset(along)
                    } else {
                        lines[i].offset(Self::WAY * k as isize)
                    };
                    found[i] = (-*entry).fused_mul_add(found[k], found[i]);
                }
                if !self.unit {
                    // Four times it overflows just where its reciprocal would be subnormal.
                    let diagonal = *lines[i].offset(along);
                    (found[i], self.flaw) = (
                        found[i] * (V::Real::ONE / diagonal),
                        self.flaw * (diagonal * V::Real::from_f64(4.0)),
                    );
                }
                *x.offset(along) = found[i];
            }
            let past = Self::WAY * LEN as isize;
            if BY_COLUMNS {
                let mut at = past + Self::LOWEST;
                for _ in 0..vectors {
                    let mut rest = V::load(x.offset(at));
                    for i in 0..LEN {
                        rest = self.load(lines[i].offset(at)).mul_add(V::splat(-found[i]), rest);
                    }
                    rest.store(x.offset(at));
                    at += stride;
                }
            }
            self.corner = opaque(lines[LEN - 1].wrapping_offset(self.lead + past));
            self.x = x.wrapping_offset(past);
        }
    }

    /// # Safety
    /// As for [`Vector::load`].
    #[inline(always)]
    unsafe fn load(&self, entries: *const V::Real) -> V {
        prefetch(entries.cast::<u8>().wrapping_add(self.ahead));
        // SAFETY: the processor has `V`, and `entries` is valid for a whole vector.
        unsafe { V::load(entries) }
    }
}
