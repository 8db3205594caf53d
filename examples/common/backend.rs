//! The `--backend` flag of the examples.

use anyhow::Result;
use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    /// CUDA if it works here, and otherwise the CPU
    Auto,
    Cpu,
    Cuda,
}

#[cfg(feature = "cuda")]
type Gpu = teamblas::Cuda;
#[cfg(not(feature = "cuda"))]
type Gpu = teamblas::Cpu;

impl Backend {
    /// `None` if the CPU is to be used.
    pub fn gpu(self) -> Result<Option<Gpu>> {
        #[cfg(feature = "cuda")]
        let open = || anyhow::Ok(Gpu::new(0)?);
        #[cfg(not(feature = "cuda"))]
        let open = || Err(anyhow::anyhow!("built without the `cuda` feature"));
        match self {
            Self::Auto => {
                Ok(open().inspect_err(|error| println!("not using the GPU: {error}")).ok())
            }
            Self::Cpu => Ok(None),
            Self::Cuda => open().map(Some),
        }
    }
}
