//! Saving a chain, and loading it in another program.

use crate::error::{Result, ensure};
use crate::ir::saved;
use crate::solvers::lay_out_step;
use crate::{Chain, Executor, FusedKernel, Scalar};

impl<T: Scalar> Chain<T> {
    /// Returns the steps so far as JSON text, which [`FusedKernel::load`] and the C interface take, in this release and in
    /// every later one. Derivatives and closures are saved as the steps that they have become. It needs the feature `serde`.
    ///
    /// # Errors
    /// It returns the [first fault](Chain#errors) of any step, and fails with [`Argument`](crate::ErrorKind::Argument) if
    /// the chain has no output. It fails with [`Format`](crate::ErrorKind::Format) if the text would be more than 64 MiB, or
    /// if more than 16 loops are within each other.
    ///
    /// # Example
    /// ```
    /// use teamblas::{Chain, Cpu, FusedKernel, ViewMut};
    ///
    /// let (chain, mut x) = (Chain::<f64>::new(), [1.0, 2.0]);
    /// chain.update("x", [], |x| x * x);
    /// let text = chain.save()?;
    /// let kernel = FusedKernel::<f64, _>::load(&Cpu::new(), &text)?;
    /// kernel.run_named([("x", ViewMut::new(&mut x, (2, []))?.into())])?;
    /// assert_eq!(x, [1.0, 4.0]);
    /// # Ok::<(), teamblas::Error>(())
    /// ```
    pub fn save(&self) -> Result<String> {
        let (graph, messages) = self.finished()?;
        saved::save(&graph, messages, lay_out_step)
            .map_err(|error| error.within(format_args!("saving a chain")))
    }
}

impl<T: Scalar, E: Executor> FusedKernel<T, E> {
    /// Verifies the text that [`Chain::save`] gave, and compiles it for `exec`. That method has an example. The kernel gives
    /// the bits that the chain does when it is compiled directly. It needs the feature `serde`.
    ///
    /// # Errors
    /// It fails with [`Format`](crate::ErrorKind::Format) if the text is damaged, too large, too deep, or of a newer
    /// version, and with [`Argument`](crate::ErrorKind::Argument) if the chain is of another type than `T`. Otherwise it
    /// fails as [`Chain::compile`] does.
    pub fn load(exec: &E, saved: impl AsRef<[u8]>) -> Result<Self> {
        let (graph, messages) = read(saved.as_ref())?;
        let (expected, found) = (T::KIND.name(), graph.scalar.name());
        ensure!(
            expected == found,
            Argument,
            "saved chain: expected a chain of {expected}, found one of {found}"
        );
        Self::new(exec, graph, messages)
    }
}

/// The graph, and the messages of its failures.
pub(super) fn read(text: &[u8]) -> Result<(crate::ir::ChainGraph, Vec<String>)> {
    saved::load(text, lay_out_step).map_err(|error| error.within(format_args!("saved chain")))
}
