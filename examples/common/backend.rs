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
pub type Gpu = teamblas::Cuda;
#[cfg(not(feature = "cuda"))]
pub type Gpu = teamblas::Cpu;

impl Backend {
    /// `None` if the CPU is to be used.
    #[allow(dead_code)]
    pub fn gpu(self) -> Result<Option<Gpu>> {
        self.gpu_for(0)
    }

    /// The same for one of a host's processes, which take its devices in turn.
    pub fn gpu_for(self, process: usize) -> Result<Option<Gpu>> {
        #[cfg(feature = "cuda")]
        let open = || anyhow::Ok(Gpu::new(process % Gpu::device_count()?.max(1))?);
        #[cfg(not(feature = "cuda"))]
        let open = || Err(anyhow::anyhow!("built without the `cuda` feature"));
        match self {
            Self::Auto if process > 0 => Ok(open().ok()),
            Self::Auto => {
                Ok(open().inspect_err(|error| println!("not using the GPU: {error}")).ok())
            }
            Self::Cpu => Ok(None),
            Self::Cuda => open().map(Some),
        }
    }
}
