//! The kernels for AVX-512: 32 registers, and masks for columns shorter than a vector.

use std::arch::x86_64::{__m256, __m256d, __m512, __m512d};

use super::avx2;
use crate::backend::cpu::gemm::kernel::Kernel;
use crate::backend::cpu::gemm::kernel::dots::Dots;
use crate::backend::cpu::gemm::kernel::inner::Inner;
use crate::backend::cpu::gemm::kernel::paired::Paired;
use crate::backend::cpu::gemm::kernel::table::{Family, Kernels, entry, family};
use crate::backend::cpu::gemm::kernel::tile::{ACROSS, MASKED, Tile, WHOLE};
use crate::backend::cpu::gemm::kernel::transpose::Transpose;
use crate::backend::cpu::simd::Vector;

entry!(#[target_feature(enable = "avx512f,avx512vl,avx512dq,avx2,fma")]);

static F32X16: Family = family!(real __m512, WHOLE, [1 x 8, 2 x 8, 3 x 8, 4 x 6]);
static F64X8: Family =
    family!(real __m512d, WHOLE, [1 x 8, 2 x 8, 3 x 8, 4 x 6, 5 x 1, 6 x 1, 7 x 1, 8 x 1], fixed);
/// Exactly four rows: AVX2's kernels, but two columns to a vector where B is small and even.
static F64X4: Family = Family {
    fixed: &{
        let mut fixed = *avx2::F64X4.fixed.first_chunk::<8>().unwrap();
        [fixed[1][1], fixed[1][2], fixed[1][3]] = paired::<1>();
        [fixed[3][1], fixed[3][2], fixed[3][3]] = paired::<2>();
        [fixed[7][1], fixed[7][2], fixed[7][3]] = paired::<4>();
        fixed
    },
    ..avx2::F64X4
};

/// For depths 2, 3 and 4.
const fn paired<const PAIRS: usize>() -> [Option<Kernel>; 3] {
    [
        Some(entry::<Paired<__m512d, PAIRS, 2>>),
        Some(entry::<Paired<__m512d, PAIRS, 3>>),
        Some(entry::<Paired<__m512d, PAIRS, 4>>),
    ]
}

static F32X8_MASKED: Family = family!(real __m256, MASKED, [1 x 8], fixed);

/// In the order of `ScalarKind`.
pub(in crate::backend::cpu::gemm::kernel) static KERNELS: [Kernels; 4] = [
    Kernels {
        down: &[
            (17, &F32X16),
            (9, &family!(real __m512, MASKED, [1 x 8])),
            (8, &avx2::F32X8),
            (5, &F32X8_MASKED),
            (4, &avx2::F32X4),
            (3, &F32X8_MASKED),
            (2, &avx2::F32X2),
        ],
        across: &family!(real __m512, ACROSS, [1 x 4, 2 x 4, 3 x 4, 4 x 4]),
        ..avx2::KERNELS[0]
    },
    Kernels {
        down: &[
            (8, &F64X8),
            (5, &family!(real __m512d, MASKED, [1 x 8], fixed)),
            (4, &F64X4),
            (3, &family!(real __m256d, MASKED, [1 x 8], fixed)),
            (2, &avx2::F64X2),
        ],
        across: &family!(real __m512d, ACROSS, [1 x 4, 2 x 4, 3 x 4, 4 x 4]),
        dots: &[
            avx2::KERNELS[1].dots[0],
            (8, entry::<Dots<__m512d, 1>>),
            (16, entry::<Dots<__m512d, 2>>),
            (24, entry::<Dots<__m512d, 3>>),
            (32, entry::<Dots<__m512d, 4>>),
            (usize::MAX, entry::<Dots<__m512d, 0>>),
        ],
        inner: entry::<Inner<__m512d, false>>,
        transpose: [entry::<Transpose<__m256d, 4>>, entry::<Transpose<__m512d, 8>>],
        ..avx2::KERNELS[1]
    },
    Kernels {
        down: &[
            (8, &family!(complex __m512, WHOLE, [1 x 8, 2 x 6, 3 x 4, 4 x 3])),
            (5, &family!(complex __m512, MASKED, [1 x 8])),
            (4, &avx2::C32X4),
            (2, &avx2::C32X2),
        ],
        across: &family!(complex __m512, ACROSS, [1 x 3, 2 x 3, 3 x 3]),
        ..avx2::KERNELS[2]
    },
    Kernels {
        down: &[
            (4, &family!(complex __m512d, WHOLE, [1 x 8, 2 x 6, 3 x 4, 4 x 3])),
            (2, &avx2::C64X2),
        ],
        across: &family!(complex __m512d, ACROSS, [1 x 3, 2 x 3, 3 x 3]),
        ..avx2::KERNELS[3]
    },
];
