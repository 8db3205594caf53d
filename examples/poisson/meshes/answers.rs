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
