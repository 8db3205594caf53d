//! Checking a chain for a GPU that need not be there.

use super::Chain;
use crate::{CudaUsage, Result, Scalar};

impl<T: Scalar> Chain<T> {
    /// Compiles the chain for a GPU that need not be there, and says what its kernel takes when the arguments are
    /// row-major with no gaps. It needs NVRTC, but no driver.
    ///
    /// `gpu` is an architecture such as `"sm_90"`, or a data-centre card such as `"H100"`.
    ///
    /// # Errors
    /// It fails as [`compile`](Self::compile) does. An unknown `gpu` is an [`Argument`](crate::ErrorKind::Argument) error,
    /// whose message lists the known names, and it fails with [`NoNvrtc`](crate::ErrorKind::NoNvrtc) if no NVRTC is found
    /// that knows the GPU.
    ///
    /// # Example
    /// ```no_run
    /// let chain = teamblas::Chain::<f64>::new();
    /// chain.output("inverses", chain.input("f", [27, 3, 3]).invert());
    /// assert_eq!(chain.check_cuda("H100")?.spilled_bytes, 0);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn check_cuda(&self, gpu: &str) -> Result<CudaUsage> {
        CudaUsage::of(&self.finished()?.0, gpu)
    }
}
