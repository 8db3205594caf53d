//! The kernels for any processor: arrays of 16 bytes, tiled for 16 registers.

use super::dots::Dots;
use super::inner::Inner;
use super::table::{Family, Kernels, entry, family};
use super::tile::{ACROSS, Tile, WHOLE};
use super::transpose::{Gather, Transpose};
use crate::backend::cpu::simd::{Lanes, Vector};
use crate::scalar::{C32, C64};

entry!();

type F32<const N: usize> = Lanes<f32, N, false>;
type F64<const N: usize> = Lanes<f64, N, false>;

static C64X1: Family = family!(complex F64<2>, ACROSS, [1 x 2, 2 x 2]);

/// In the order of `ScalarKind`.
pub(super) static KERNELS: [Kernels; 4] = [
    Kernels {
        down: &[(4, &family!(real F32<4>, WHOLE, [1 x 4, 2 x 4, 3 x 3]))],
        across: &family!(real F32<4>, ACROSS, [1 x 3, 2 x 3]),
        single: &family!(real F32<1>, ACROSS, [1 x 3, 2 x 3, 3 x 3]),
        dots: &[(usize::MAX, entry::<Dots<F32<4>, 0>>)],
        inner: entry::<Inner<F32<4>, false>>,
        transpose: [entry::<Transpose<F32<4>, 4>>; 2],
        gather: entry::<Gather<f32>>,
    },
    Kernels {
        down: &[(2, &family!(real F64<2>, WHOLE, [1 x 4, 2 x 4, 3 x 3]))],
        across: &family!(real F64<2>, ACROSS, [1 x 3, 2 x 3]),
        single: &family!(real F64<1>, ACROSS, [1 x 3, 2 x 3, 3 x 3]),
        dots: &[(usize::MAX, entry::<Dots<F64<2>, 0>>)],
        inner: entry::<Inner<F64<2>, false>>,
        transpose: [entry::<Transpose<F64<2>, 2>>; 2],
        gather: entry::<Gather<f64>>,
    },
    Kernels {
        down: &[(2, &family!(complex F32<4>, WHOLE, [1 x 2, 2 x 2, 3 x 1]))],
        across: &family!(complex F32<4>, ACROSS, [1 x 2, 2 x 2]),
        single: &family!(complex F32<2>, ACROSS, [1 x 2, 2 x 2]),
        dots: &[],
        inner: entry::<Inner<F32<4>, true>>,
        transpose: [entry::<Gather<C32>>; 2],
        gather: entry::<Gather<C32>>,
    },
    // One element fills a vector, so one family serves every layout.
    Kernels {
        down: &[],
        across: &C64X1,
        single: &C64X1,
        dots: &[],
        inner: entry::<Inner<F64<2>, true>>,
        transpose: [entry::<Gather<C64>>; 2],
        gather: entry::<Gather<C64>>,
    },
];
