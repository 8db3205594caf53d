//! The `--backend` of a benchmark.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Backend {
    Cpu,
    #[cfg(feature = "cuda")]
    Cuda,
}
