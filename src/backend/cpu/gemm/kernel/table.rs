//! The form of a kernel table, and the macros that fill one in.

use super::Kernel;
use crate::descriptor::{A, B, C, Gemm};

/// The tile kernels of one vector type and mode.
#[derive(Debug)]
pub(in crate::backend::cpu) struct Family {
    /// The elements in a vector.
    pub(in crate::backend::cpu) lanes: usize,
    /// The kernel for `v` vectors by `n` columns is `tiles[v - 1][n - 1]`.
    pub(in crate::backend::cpu) tiles: &'static [&'static [Kernel]],
    /// Kernels of one vector and constant depth: `fixed[n - 1][k - 1]`, where there is one.
    pub(in crate::backend::cpu) fixed: &'static [[Option<Kernel>; MAX_FIXED]],
}

impl Family {
    /// The kernel of constant depth for n columns of `problem`, if there is one.
    #[inline(always)]
    pub(in crate::backend::cpu) fn fixed_for(&self, problem: &Gemm, n: usize) -> Option<Kernel> {
        let Gemm { rows, cols, depth, .. } = problem;
        let b_is_packed =
            depth.steps[B] == 1 && (cols.len == 1 || cols.steps[B] == depth.len as isize);
        if rows.len > self.lanes || !b_is_packed {
            return None;
        }
        *self.fixed.get(n - 1)?.get(depth.len.wrapping_sub(1))?
    }
}

pub(super) const MAX_FIXED: usize = 8;

/// All the kernels of one instruction set and scalar type.
#[derive(Debug)]
pub(in crate::backend::cpu) struct Kernels {
    /// Families whose vectors run down columns, each with the fewest rows that it takes. The first
    /// that fits is used, so a narrow one needs tiles only for what the wider ones leave.
    pub(in crate::backend::cpu) down: &'static [(usize, &'static Family)],
    /// Vectors run across items.
    pub(in crate::backend::cpu) across: &'static Family,
    /// One element at a time, for any strides.
    pub(in crate::backend::cpu) single: &'static Family,
    /// Dot products, each with the greatest depth that it takes. The first that fits is used.
    pub(in crate::backend::cpu) dots: &'static [(usize, Kernel)],
    /// The dot product of each item's own two vectors.
    pub(in crate::backend::cpu) inner: Kernel,
    /// Copy an A of contiguous rows: one of up to 4 rows, and one of more.
    pub(in crate::backend::cpu) transpose: [Kernel; 2],
    /// Copies any A.
    pub(in crate::backend::cpu) gather: Kernel,
}

impl Kernels {
    /// The family that runs down the columns of C, if they are contiguous and long enough.
    #[inline(always)]
    pub(in crate::backend::cpu) fn down_for(&self, problem: &Gemm) -> Option<&'static Family> {
        let rows = &problem.rows;
        let (_, family) = self.down.iter().find(|(fewest_rows, _)| rows.len >= *fewest_rows)?;
        (rows.steps[C] == 1).then_some(family)
    }

    /// The dot products, if there is one column and both inputs are contiguous along k. Items that share their
    /// matrix are better taken as one wide product, unless it is a single row.
    #[inline(always)]
    pub(in crate::backend::cpu) fn dots_for(&self, problem: &Gemm) -> Option<Kernel> {
        let Gemm { rows, cols, depth, items, .. } = problem;
        let is_shared = problem.shared[A] || (items.len > 1 && items.steps[A] == 0);
        if cols.len > 1 || depth.steps[A] != 1 || depth.steps[B] != 1 || (is_shared && rows.len > 1)
        {
            return None;
        }
        self.dots.iter().find(|(most, _)| depth.len <= *most).map(|&(_, kernel)| kernel)
    }
}

/// Defines `entry`, which compiles a body with the given attributes.
macro_rules! entry {
    ($(#[$attribute:meta])*) => {
        /// # Safety
        /// As for [`Kernel`](crate::backend::cpu::gemm::kernel::Kernel).
        $(#[$attribute])*
        unsafe fn entry<K: $crate::backend::cpu::gemm::kernel::Body>(
            geometry: &$crate::backend::cpu::gemm::kernel::Geometry,
            sweep: &mut $crate::backend::cpu::gemm::kernel::Sweep,
        ) {
            // SAFETY: this entry is only called with its instruction set, and with a sweep that is valid for `K` and the geometry.
            unsafe { K::run(geometry, sweep) }
        }
    };
}

/// A [`Family`] compiled through the `entry` in scope.
///
/// The list gives, for 1, 2, ... vectors, the most columns that the registers hold. `fixed` adds
/// kernels of constant depth.
macro_rules! family {
    (real $($rest:tt)+) => { family!(@ false, $($rest)+) };
    (complex $($rest:tt)+) => { family!(@ true, $($rest)+) };
    (@ $complex:literal, $vector:ty, $mode:ident, [$($mv:literal x $nr:tt),+] $(, $fixed:ident)?) => {
        Family {
            lanes: <$vector as Vector>::LANES / if $complex { 2 } else { 1 },
            tiles: &[$(family!(@columns $nr [] ($vector, $complex, $mode, $mv))),+],
            fixed: family!(@fixed $($fixed)? ($vector, $complex, $mode, 1)),
        }
    };
    (@kernel ($vector:ty, $complex:literal, $mode:ident, $mv:literal) $n:tt $k:tt) => {
        entry::<Tile<$vector, $complex, $mode, $mv, $n, $k>>
    };

    (@columns 0 [$($n:tt)*] $tile:tt) => { &[$(family!(@kernel $tile $n 0)),*] };
    (@columns 1 [$($n:tt)*] $tile:tt) => { family!(@columns 0 [1 $($n)*] $tile) };
    (@columns 2 [$($n:tt)*] $tile:tt) => { family!(@columns 1 [2 $($n)*] $tile) };
    (@columns 3 [$($n:tt)*] $tile:tt) => { family!(@columns 2 [3 $($n)*] $tile) };
    (@columns 4 [$($n:tt)*] $tile:tt) => { family!(@columns 3 [4 $($n)*] $tile) };
    (@columns 5 [$($n:tt)*] $tile:tt) => { family!(@columns 4 [5 $($n)*] $tile) };
    (@columns 6 [$($n:tt)*] $tile:tt) => { family!(@columns 5 [6 $($n)*] $tile) };
    (@columns 7 [$($n:tt)*] $tile:tt) => { family!(@columns 6 [7 $($n)*] $tile) };
    (@columns 8 [$($n:tt)*] $tile:tt) => { family!(@columns 7 [8 $($n)*] $tile) };

    (@fixed $tile:tt) => { &[] };
    // Every B of up to 4 x 4, up to 8 those that are vectors, square or 8 wide, and the 8 x 3 of a
    // hexahedron's Jacobian.
    (@fixed fixed $tile:tt) => {
        &[
            family!(@depths $tile 1 [_ 2 3 4 5 6 7 8]),
            family!(@depths $tile 2 [_ 2 3 4 _ _ _ _]),
            family!(@depths $tile 3 [_ 2 3 4 _ _ _ 8]),
            family!(@depths $tile 4 [_ 2 3 4 _ _ _ _]),
            family!(@depths $tile 5 [_ _ _ _ 5 _ _ _]),
            family!(@depths $tile 6 [_ _ _ _ _ 6 _ _]),
            family!(@depths $tile 7 [_ _ _ _ _ _ 7 _]),
            family!(@depths $tile 8 [_ 2 3 4 5 6 7 8]),
        ]
    };
    (@depths $tile:tt $n:tt [$($k:tt)+]) => { [$(family!(@depth $tile $n $k)),+] };
    (@depth $tile:tt $n:tt _) => { None };
    (@depth $tile:tt $n:tt $k:tt) => { Some(family!(@kernel $tile $n $k)) };
}

pub(super) use {entry, family};
