//! The registry. Each module has its kernels in `ENTRIES`.

use std::sync::LazyLock;

use crate::kernel::Entry;

/// In upstream's order, which the reports keep.
const GROUPS: [&str; 7] = ["Basic", "Lcals", "Polybench", "Stream", "Apps", "Algorithm", "Comm"];

macro_rules! registry {
    ($($module:ident,)+) => {
        $(mod $module;)+
        const MODULES: &[&[Entry]] = &[$($module::ENTRIES),+];
    };
}

registry! {
    adi,
    apps,
    atomic,
    basic,
    del_dot_vec_2d,
    edge3d,
    empty,
    energy,
    femsweep,
    floyd_warshall,
    halo_exchange,
    halo_packing,
    hydro_2d,
    if_quad,
    indexlist,
    intsc_hexhex,
    intsc_hexrect,
    lcals,
    ltimes,
    mass3dea,
    mass3dpa_atomic,
    matvec_3d_stencil,
    multi_reduce,
    nodal_accumulation_3d,
    partial_assembly,
    products,
    reductions,
    scan,
    sort,
    stencils,
    stream,
    vol3d,
}

/// By group, and then by name.
pub static ALL: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut all = MODULES.concat();
    all.sort_by_key(|entry| {
        (GROUPS.iter().position(|&group| group == entry.parts().0), entry.name)
    });
    all
});
