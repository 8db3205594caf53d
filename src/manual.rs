//! Makes a test of every Rust snippet in the README and in `docs/`.

macro_rules! pages {
    ($($(#[$condition:meta])? $name:ident: $path:literal,)+) => {
        $(
            $(#[$condition])?
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../", $path))]
            mod $name {}
        )+

        #[test]
        fn every_page_with_rust_in_it_is_listed() -> std::io::Result<()> {
            let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
            for entry in std::fs::read_dir(root.join("docs"))? {
                let path = entry?.path();
                let is_listed = [$($path),+].iter().any(|listed| root.join(listed) == path);
                assert!(is_listed || !std::fs::read_to_string(&path)?.contains("```rust"), "{path:?}");
            }
            Ok(())
        }
    };
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    #[cfg(feature = "cuda")]
    backends: "docs/backends.md",
    chains: "docs/chains.md",
    index_maps: "docs/index-maps.md",
    #[cfg(all(feature = "nalgebra", feature = "ndarray"))]
    interop: "docs/interop.md",
    levels: "docs/levels.md",
    materials: "docs/materials.md",
    #[cfg(feature = "mpi")]
    mpi: "docs/mpi.md",
    #[cfg(feature = "serde")]
    saved_chains: "docs/saved-chains.md",
    solvers: "docs/solvers.md",
    #[cfg(feature = "cuda")]
    tutorial: "docs/tutorial.md",
}
