//! The dot product of two contiguous vectors.

#![allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.

use std::marker::PhantomData;

use super::{Body, Geometry, Sweep, advance};
use crate::backend::cpu::simd::Vector;
use crate::descriptor::{A, B, C};
use crate::scalar::Scalar;

/// A "tile" is one entry of C, which it sets with no alpha or beta. A and B must be contiguous along k.
pub(super) struct Inner<V, const COMPLEX: bool>(PhantomData<V>);

impl<V: Vector, const COMPLEX: bool> Body for Inner<V, COMPLEX> {
    #[inline(always)]
    unsafe fn run(geometry: &Geometry, sweep: &mut Sweep) {
        let Sweep { mut first, steps, count, .. } = *sweep;
        let (reals, one) = (geometry.depth * Self::PARTS, V::Real::ONE);
        let [s, t] = [A, B].map(|x| if geometry.conjugated[x] { -one } else { one });
        // SAFETY: the processor has the instruction set, and the vectors and the results are valid for the sweep.
        unsafe {
            // The signs are as in a tile: (xu - s t yv) + i (t xv + s yu).
            let signs = [V::pairs(one, -s * t), V::pairs(t, s)];
            for _ in 0..count {
                let mut sums = Self::four_sums(first[A].cast(), first[B].cast(), reals);
                let result = first[C].cast::<V::Real>();
                if COMPLEX {
                    for i in 0..4 {
                        sums[i] = sums[i].mul(signs[i % 2]);
                    }
                    let [a, b, c, d] = V::sums(sums);
                    (*result, *result.add(1)) = (a + c, b + d);
                } else {
                    let [a, b, c, d] = V::sums(sums);
                    *result = (a + c) + (b + d);
                }
                first = advance(first, steps);
            }
        }
    }
}

impl<V: Vector, const COMPLEX: bool> Inner<V, COMPLEX> {
    const PARTS: usize = if COMPLEX { 2 } else { 1 };

    /// If the numbers are complex, the odd sums take each part of x times the other part of y.
    ///
    /// # Safety
    /// As for [`Body::run`]; `x` and `y` must hold `reals` numbers.
    #[inline(always)]
    unsafe fn four_sums(x: *const V::Real, y: *const V::Real, reals: usize) -> [V; 4] {
        // SAFETY: each load ends at or before `reals`.
        unsafe {
            let (mut sums, mut at) = ([V::splat(V::Real::ZERO); 4], 0);
            while at + 4 / Self::PARTS * V::LANES <= reals {
                for i in 0..4 / Self::PARTS {
                    Self::add(&mut sums, i, V::load(x.add(at)), V::load(y.add(at)));
                    at += V::LANES;
                }
            }
            while at + V::LANES <= reals {
                Self::add(&mut sums, 0, V::load(x.add(at)), V::load(y.add(at)));
                at += V::LANES;
            }
            if at < reals {
                let rest = reals - at;
                Self::add(
                    &mut sums,
                    1,
                    V::load_first(x.add(at), rest),
                    V::load_first(y.add(at), rest),
                );
            }
            sums
        }
    }

    /// Adds to sum `i`, or to that pair of them.
    ///
    /// # Safety
    /// The processor must have the instruction set.
    #[inline(always)]
    unsafe fn add(sums: &mut [V; 4], i: usize, x: V, y: V) {
        let i = i * Self::PARTS;
        // SAFETY: these only compute in registers, and the processor has their instruction set.
        unsafe {
            sums[i] = x.mul_add(y, sums[i]);
            if COMPLEX {
                sums[i + 1] = x.mul_add(y.swap_pairs(), sums[i + 1]);
            }
        }
    }
}
