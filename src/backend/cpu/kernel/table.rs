//! The form of a kernel table, and the macros that fill one in.

use super::Kernel;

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
    pub(in crate::backend::cpu) dots: Option<Kernel>,
    /// Copies an A of contiguous rows.
    pub(in crate::backend::cpu) transpose: Kernel,
    /// Copies any A.
    pub(in crate::backend::cpu) gather: Kernel,
}

/// Defines `entry`, which compiles a body with the given attributes.
macro_rules! entry {
    ($(#[$attribute:meta])*) => {
        /// # Safety
        /// As for [`Kernel`](crate::backend::cpu::kernel::Kernel).
        $(#[$attribute])*
        unsafe fn entry<K: $crate::backend::cpu::kernel::Body>(
            geometry: &$crate::backend::cpu::kernel::Geometry,
            sweep: &mut $crate::backend::cpu::kernel::Sweep,
        ) {
            // SAFETY: passed on from the caller.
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
    (@columns 9 [$($n:tt)*] $tile:tt) => { family!(@columns 8 [9 $($n)*] $tile) };
    (@columns 10 [$($n:tt)*] $tile:tt) => { family!(@columns 9 [10 $($n)*] $tile) };

    (@fixed $tile:tt) => { &[] };
    // Every B of up to 4 x 4, and up to 8 those that are vectors or square.
    (@fixed fixed $tile:tt) => {
        &[
            family!(@depths $tile 1 [_ 2 3 4 5 6 7 8]),
            family!(@depths $tile 2 [_ 2 3 4 _ _ _ _]),
            family!(@depths $tile 3 [_ 2 3 4 _ _ _ 8]),
            family!(@depths $tile 4 [_ 2 3 4 _ _ _ _]),
            family!(@depths $tile 5 [_ _ _ _ 5 _ _ _]),
            family!(@depths $tile 6 [_ _ _ _ _ 6 _ _]),
            family!(@depths $tile 7 [_ _ _ _ _ _ 7 _]),
            family!(@depths $tile 8 [_ _ _ _ _ _ _ 8]),
        ]
    };
    (@depths $tile:tt $n:tt [$($k:tt)+]) => { [$(family!(@depth $tile $n $k)),+] };
    (@depth $tile:tt $n:tt _) => { None };
    (@depth $tile:tt $n:tt $k:tt) => { Some(family!(@kernel $tile $n $k)) };
}

pub(super) use {entry, family};
