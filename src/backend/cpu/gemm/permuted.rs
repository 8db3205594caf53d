//! Items so tiny that one or more fit in two AVX-512 vectors per operand.
//!
//! Each lane holds one entry of C, as it lies in memory. For each step of k, two permutations bring
//! the lanes their entries of A and B, so any layout is as fast as any other.

use std::arch::x86_64::*;
use std::fmt;

use super::kernel::{Operands, Steps, advance, times};
use crate::backend::cpu::simd::{Real, Vector, prefetch};
use crate::backend::cpu::{Isa, limits};
use crate::descriptor::{A, B, C, Gemm};
use crate::scalar::{Scalar, ScalarKind};

const MAX_DEPTH: usize = 4;
/// The lanes of two vectors of `f32`.
const MAX_SPAN: usize = 32;

type Kernel = unsafe fn(&Permuted, &Operands, usize);

/// The permutations for a group of items.
#[derive(Debug)]
pub(super) struct Permuted {
    kernel: Kernel,
    pub(super) group: usize,
    /// For each operand, a bit for each element of the group, counted from its first.
    masks: [u32; 3],
    /// For each step of k, the element of A and of B that each element of C needs.
    sources: [[[u8; MAX_SPAN]; 2]; MAX_DEPTH],
    steps: Steps,
    prefetching: bool,
}

impl Permuted {
    /// Roughly what one group costs.
    pub(super) const CYCLES: usize = 12;

    /// `None` if the items do not fit, or if tiles would be as fast.
    #[inline]
    pub(super) fn new(isa: Isa, problem: &Gemm, prefetching: bool) -> Option<Self> {
        let Gemm { scalar, rows, cols, depth, items, .. } = *problem;
        let is_worth_planning = isa == Isa::Avx512 && items.len >= limits::PERMUTED_ITEMS;
        if !is_worth_planning || scalar.is_complex() || !(1..=MAX_DEPTH).contains(&depth.len) {
            return None;
        }
        let lanes = 64 / scalar.bytes();
        let forwards =
            [rows, cols, depth, items].iter().all(|side| side.steps.iter().all(|&step| step >= 0));
        let last = |operand: usize, group: usize| {
            let within = [rows, cols, depth].map(|side| side.offsets(side.len - 1)[operand]);
            (within.iter().sum::<isize>() + items.offsets(group - 1)[operand]) as usize
        };
        let fits = |&group: &usize| {
            forwards && [A, B, C].iter().all(|&operand| last(operand, group) < 2 * lanes)
        };
        let group = (1..=2 * lanes).take_while(fits).last()?;
        let suits_tiles =
            rows.len > 1 && rows.steps[A] == 1 && rows.steps[C] == 1 && depth.steps[B] == 1;
        let suits_dots = cols.len == 1 && depth.steps[A] == 1;
        if group == 1 && (suits_tiles || suits_dots) {
            return None;
        }

        let (mut masks, mut sources) = ([0; 3], [[[0; MAX_SPAN]; 2]; MAX_DEPTH]);
        for entry in 0..group * rows.len * cols.len {
            let (item, j, i) =
                (entry / rows.len / cols.len, entry / rows.len % cols.len, entry % rows.len);
            for (l, [from_a, from_b]) in sources[..depth.len].iter_mut().enumerate() {
                let parts =
                    [items.offsets(item), rows.offsets(i), cols.offsets(j), depth.offsets(l)];
                let at = [A, B, C]
                    .map(|operand| parts.iter().map(|part| part[operand] as u8).sum::<u8>());
                masks = [A, B, C].map(|operand| masks[operand] | 1 << at[operand]);
                (from_a[at[C] as usize], from_b[at[C] as usize]) = (at[A], at[B]);
            }
        }
        let table =
            if scalar == ScalarKind::F32 { kernels::<__m512>() } else { kernels::<__m512d>() };
        let kernel = table[last(C, group) / lanes][depth.len - 1];
        let steps = times(items.offsets(group), scalar.bytes());
        Some(Self { kernel, group, masks, sources, steps, prefetching })
    }

    /// Computes `count` consecutive groups.
    ///
    /// # Safety
    /// They must be valid, and of the problem that this was made for.
    pub(super) unsafe fn run(&self, operands: &Operands, count: usize) {
        // SAFETY: `new` has checked the instruction set.
        unsafe { (self.kernel)(self, operands, count) }
    }
}

impl fmt::Display for Permuted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "groups of {}, permuted into the lanes of C", self.group)
    }
}

/// By the vectors of C, and by depth.
fn kernels<V: Permute>() -> [[Kernel; MAX_DEPTH]; 2] {
    [
        [run::<V, 1, 1>, run::<V, 1, 2>, run::<V, 1, 3>, run::<V, 1, 4>],
        [run::<V, 2, 1>, run::<V, 2, 2>, run::<V, 2, 3>, run::<V, 2, 4>],
    ]
}

/// # Safety
/// The processor must have AVX-512, and `count` groups must be valid for the masks of `plan`.
#[target_feature(enable = "avx512f,avx512vl,avx512dq")]
#[allow(clippy::needless_range_loop)] // Index loops over constants are what unrolls reliably.
unsafe fn run<V: Permute, const VECTORS: usize, const K: usize>(
    plan: &Permuted,
    operands: &Operands,
    count: usize,
) {
    let Operands { mut first, alpha, beta } = *operands;
    let Permuted { masks, steps, prefetching, .. } = *plan;
    let reads_c = beta.re != 0.0;
    // SAFETY: the masks keep every load and store to elements of the group.
    unsafe {
        let (alpha, beta) =
            (V::splat(V::Real::from_f64(alpha.re)), V::splat(V::Real::from_f64(beta.re)));
        let sources: [[[__m512i; 2]; K]; VECTORS] = std::array::from_fn(|vector| {
            std::array::from_fn(|l| {
                [A, B].map(|x| V::widen(plan.sources[l][x][vector * V::LANES..].as_ptr()))
            })
        });
        for _ in 0..count {
            let at = |x: usize, vector: usize| first[x].wrapping_add(64 * vector).cast::<V::Real>();
            let mask = |x: usize, vector: usize| masks[x] >> (vector * V::LANES);
            let load = |x: usize, vector: usize| V::load_masked(at(x, vector), mask(x, vector));
            if prefetching {
                for line in [A, B, C].map(|x| [at(x, 0), at(x, 1)]).as_flattened() {
                    prefetch(line.cast::<u8>().wrapping_add(limits::PREFETCH_BYTES));
                }
            }
            let (a, b) = ([load(A, 0), load(A, 1)], [load(B, 0), load(B, 1)]);
            let mut sums = [V::splat(V::Real::ZERO); VECTORS];
            for vector in 0..VECTORS {
                for [from_a, from_b] in sources[vector] {
                    sums[vector] =
                        V::permute(a, from_a).mul_add(V::permute(b, from_b), sums[vector]);
                }
                sums[vector] = sums[vector].mul(alpha);
                if reads_c {
                    sums[vector] = load(C, vector).mul_add(beta, sums[vector]);
                }
            }
            for vector in 0..VECTORS {
                sums[vector].store_masked(at(C, vector), mask(C, vector));
            }
            first = advance(first, steps);
        }
    }
}

/// What this kernel needs beyond [`Vector`]. A mask has a bit per lane.
///
/// # Safety
/// Every method has the rules of [`Vector`].
trait Permute: Vector {
    unsafe fn widen(indices: *const u8) -> __m512i;
    unsafe fn permute(pair: [Self; 2], indices: __m512i) -> Self;
    unsafe fn load_masked(source: *const Self::Real, mask: u32) -> Self;
    unsafe fn store_masked(self, target: *mut Self::Real, mask: u32);
}

impl Permute for __m512d {
    crate::backend::cpu::simd::intrinsics! {
        fn widen(indices: *const u8) -> __m512i = _mm512_cvtepu8_epi64(_mm_loadu_si64(indices));
        fn permute([low, high]: [Self; 2], indices: __m512i) -> Self = _mm512_permutex2var_pd(low, indices, high);
        fn load_masked(source: *const f64, mask: u32) -> Self = _mm512_maskz_loadu_pd(mask as u8, source);
        fn store_masked(self, target: *mut f64, mask: u32) = _mm512_mask_storeu_pd(target, mask as u8, self);
    }
}

impl Permute for __m512 {
    crate::backend::cpu::simd::intrinsics! {
        fn widen(indices: *const u8) -> __m512i = _mm512_cvtepu8_epi32(_mm_loadu_si128(indices.cast()));
        fn permute([low, high]: [Self; 2], indices: __m512i) -> Self = _mm512_permutex2var_ps(low, indices, high);
        fn load_masked(source: *const f32, mask: u32) -> Self = _mm512_maskz_loadu_ps(mask as u16, source);
        fn store_masked(self, target: *mut f32, mask: u32) = _mm512_mask_storeu_ps(target, mask as u16, self);
    }
}
