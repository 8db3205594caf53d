/// Each bundled mesh, with scikit-fem's volume, stiffness trace, integral and maximum.
pub const PLATES: [(&[u8], [f64; 4]); 2] = [
    (
        include_bytes!("plate-tet4.msh"),
        [1.084679458986956, 539.8884730397417, 1.064623070142848e-2, 3.363643618573781e-2],
    ),
    (
        include_bytes!("plate-hex8.msh"),
        [1.083785320302911, 721.6278240473332, 1.195848111652009e-2, 3.540947048579389e-2],
    ),
];

const CUBE: [f64; 4] = [1.0, 98.96779834871231, 1.361454449103248e-2, 6.078992087156286e-2];

/// Meshes whose node tags are in order, out of order or have gaps, in text and binary files.
pub const NUMBERINGS: [(&[u8], [f64; 4]); 6] = [
    (include_bytes!("cube.msh"), CUBE),
    (include_bytes!("cube-renumbered.msh"), CUBE),
    (include_bytes!("cube-partitioned.msh"), CUBE),
    (include_bytes!("cube-partitioned-binary.msh"), CUBE),
    (include_bytes!("cube-gaps-binary.msh"), CUBE),
    (include_bytes!("tags-unsorted.msh"), [1.0 / 6.0, 1.0, 0.0, 0.0]),
];
