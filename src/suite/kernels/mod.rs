//! The registry. Each module has an `ENTRY`.

use crate::kernel::Entry;

macro_rules! registry {
    ($($kernel:ident,)+) => {
        $(mod $kernel;)+
        pub const ALL: &[Entry] = &[$($kernel::ENTRY),+];
    };
}

// In upstream's order, which the reports keep.
registry! {
    if_quad,
    indexlist_3loop,
    reduce_struct,
    multi_reduce,
    convection3dpa,
    del_dot_vec_2d,
    diffusion3dpa,
    edge3d,
    energy,
    femsweep,
    intsc_hexhex,
    intsc_hexrect,
    ltimes,
    mass3dea,
    mass3dpa,
    mass3dpa_atomic,
    massvec3dpa,
    matvec_3d_stencil,
    nodal_accumulation_3d,
    vol3d,
    halo_packing_fused,
}
