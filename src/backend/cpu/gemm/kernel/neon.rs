//! The kernels for NEON: 32 registers of 16 bytes.

use std::arch::aarch64::{float32x2_t, float32x4_t, float64x2_t};

use super::dots::Dots;
use super::inner::Inner;
use super::table::{Family, Kernels, entry, family};
use super::tile::{ACROSS, Tile, WHOLE};
use super::transpose::{Gather, Transpose};
use crate::backend::cpu::simd::{Lanes, Vector};
use crate::scalar::{C32, C64};

entry!(#[target_feature(enable = "neon")]);

static C64X1: Family = family!(complex float64x2_t, ACROSS, [1 x 3, 2 x 3, 3 x 3, 4 x 3]);

/// In the order of `ScalarKind`.
pub(super) static KERNELS: [Kernels; 4] = [
    Kernels {
        down: &[
            (4, &family!(real float32x4_t, WHOLE, [1 x 8, 2 x 8, 3 x 8, 4 x 6], fixed)),
            (2, &family!(real float32x2_t, WHOLE, [1 x 8, 2 x 8], fixed)),
        ],
        across: &family!(real float32x4_t, ACROSS, [1 x 4, 2 x 4, 3 x 4, 4 x 4]),
        single: &family!(real Lanes<f32, 1, true>, ACROSS, [1 x 4, 2 x 4, 3 x 4, 4 x 4]),
        dots: &[(usize::MAX, entry::<Dots<float32x4_t, 0>>)],
        inner: entry::<Inner<float32x4_t, false>>,
        transpose: [entry::<Transpose<float32x4_t, 4>>; 2],
        gather: entry::<Gather<f32>>,
    },
    Kernels {
        down: &[(2, &family!(real float64x2_t, WHOLE, [1 x 8, 2 x 8, 3 x 8, 4 x 6], fixed))],
        across: &family!(real float64x2_t, ACROSS, [1 x 4, 2 x 4, 3 x 4, 4 x 4]),
        single: &family!(real Lanes<f64, 1, true>, ACROSS, [1 x 4, 2 x 4, 3 x 4, 4 x 4]),
        dots: &[(usize::MAX, entry::<Dots<float64x2_t, 0>>)],
        inner: entry::<Inner<float64x2_t, false>>,
        transpose: [entry::<Transpose<float64x2_t, 2>>; 2],
        gather: entry::<Gather<f64>>,
    },
    Kernels {
        down: &[(2, &family!(complex float32x4_t, WHOLE, [1 x 6, 2 x 6, 3 x 4, 4 x 3]))],
        across: &family!(complex float32x4_t, ACROSS, [1 x 3, 2 x 3, 3 x 3]),
        single: &family!(complex float32x2_t, ACROSS, [1 x 3, 2 x 3, 3 x 3]),
        dots: &[],
        inner: entry::<Inner<float32x4_t, true>>,
        transpose: [entry::<Transpose<float64x2_t, 2>>; 2],
        gather: entry::<Gather<C32>>,
    },
    // One element fills a vector, so one family serves every layout.
    Kernels {
        down: &[],
        across: &C64X1,
        single: &C64X1,
        dots: &[],
        inner: entry::<Inner<float64x2_t, true>>,
        transpose: [entry::<Gather<C64>>; 2],
        gather: entry::<Gather<C64>>,
    },
];
