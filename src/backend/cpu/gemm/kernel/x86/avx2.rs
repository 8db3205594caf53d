//! The kernels for AVX2 with FMA: 16 registers. AVX-512 borrows the narrow ones.

use std::arch::x86_64::{__m128, __m128d, __m256, __m256d};

use crate::backend::cpu::gemm::kernel::SHORT_DEPTH;
use crate::backend::cpu::gemm::kernel::dots::{Dots, ShortDots};
use crate::backend::cpu::gemm::kernel::inner::Inner;
use crate::backend::cpu::gemm::kernel::table::{Family, Kernels, entry, family};
use crate::backend::cpu::gemm::kernel::tile::{ACROSS, Tile, WHOLE};
use crate::backend::cpu::gemm::kernel::transpose::{Gather, Transpose};
use crate::backend::cpu::simd::{F32x2, Lanes, Vector};
use crate::scalar::{C32, C64};

entry!(#[target_feature(enable = "avx2,fma")]);

pub(super) static F32X8: Family =
    family!(real __m256, WHOLE, [1 x 8, 2 x 6, 3 x 4, 4 x 3, 5 x 1, 6 x 1, 7 x 1, 8 x 1], fixed);
pub(super) static F32X4: Family = family!(real __m128, WHOLE, [1 x 8, 2 x 6], fixed);
pub(super) static F32X2: Family = family!(real F32x2, WHOLE, [1 x 6, 2 x 4], fixed);
pub(super) static F64X4: Family =
    family!(real __m256d, WHOLE, [1 x 8, 2 x 6, 3 x 4, 4 x 3, 5 x 1, 6 x 1, 7 x 1, 8 x 1], fixed);
pub(super) static F64X2: Family = family!(real __m128d, WHOLE, [1 x 8, 2 x 6], fixed);
pub(super) static C32X4: Family = family!(complex __m256, WHOLE, [1 x 5, 2 x 3, 3 x 2]);
pub(super) static C32X2: Family = family!(complex __m128, WHOLE, [1 x 5, 2 x 3]);
pub(super) static C64X2: Family = family!(complex __m256d, WHOLE, [1 x 5, 2 x 3, 3 x 2]);

/// In the order of `ScalarKind`.
pub(in crate::backend::cpu::gemm::kernel) static KERNELS: [Kernels; 4] = [
    Kernels {
        down: &[(8, &F32X8), (4, &F32X4), (2, &F32X2)],
        across: &family!(real __m256, ACROSS, [1 x 4, 2 x 4, 3 x 3]),
        single: &family!(real Lanes<f32, 1, true>, ACROSS, [1 x 4, 2 x 4, 3 x 3]),
        dots: &[
            (SHORT_DEPTH, entry::<ShortDots<f32>>),
            (8, entry::<Dots<__m256, 1>>),
            (16, entry::<Dots<__m256, 2>>),
            (usize::MAX, entry::<Dots<__m256, 0>>),
        ],
        inner: entry::<Inner<__m256, false>>,
        transpose: [entry::<Transpose<__m128, 4>>; 2],
        gather: entry::<Gather<f32>>,
    },
    Kernels {
        down: &[(4, &F64X4), (2, &F64X2)],
        across: &family!(real __m256d, ACROSS, [1 x 4, 2 x 4, 3 x 3]),
        single: &family!(real Lanes<f64, 1, true>, ACROSS, [1 x 4, 2 x 4, 3 x 3]),
        dots: &[
            (SHORT_DEPTH, entry::<ShortDots<f64>>),
            (8, entry::<Dots<__m256d, 2>>),
            (usize::MAX, entry::<Dots<__m256d, 0>>),
        ],
        inner: entry::<Inner<__m256d, false>>,
        transpose: [entry::<Transpose<__m256d, 4>>; 2],
        gather: entry::<Gather<f64>>,
    },
    Kernels {
        down: &[(4, &C32X4), (2, &C32X2)],
        across: &family!(complex __m256, ACROSS, [1 x 2, 2 x 2]),
        single: &family!(complex F32x2, ACROSS, [1 x 2, 2 x 2]),
        dots: &[],
        inner: entry::<Inner<__m256, true>>,
        transpose: [entry::<Transpose<__m256d, 4>>; 2],
        gather: entry::<Gather<C32>>,
    },
    Kernels {
        down: &[(2, &C64X2)],
        across: &family!(complex __m256d, ACROSS, [1 x 2, 2 x 2]),
        single: &family!(complex __m128d, ACROSS, [1 x 2, 2 x 2]),
        dots: &[],
        inner: entry::<Inner<__m256d, true>>,
        transpose: [entry::<Gather<C64>>; 2],
        gather: entry::<Gather<C64>>,
    },
];
