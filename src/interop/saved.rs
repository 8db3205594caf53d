//! Saving a chain, and loading it in another program.

use crate::error::{Result, ensure};
use crate::ir::saved;
use crate::solvers::lay_out_step;
use crate::{Chain, Executor, FusedKernel, Scalar};

impl<T: Scalar> Chain<T> {
    /// The steps so far as JSON text, which [`FusedKernel::load`] and the C interface take, in this release and in every
    /// later one. Derivatives and closures are saved as the steps that they have become. It needs the feature `serde`.
    ///
    /// # Errors
    /// As for [`compile`](Self::compile). [`Format`](crate::ErrorKind::Format) if the text would be more than 64 MiB, or
    /// more than 16 loops are within each other.
    ///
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
    /// Verifies what [`Chain::save`] gave, and compiles it for `exec`. It has the bits that the chain has when compiled
    /// directly. It needs the feature `serde`.
    ///
    /// # Errors
    /// [`Format`](crate::ErrorKind::Format) if the text is damaged, too large, too deep, or of a newer version.
    /// [`Argument`](crate::ErrorKind::Argument) if the chain is of another type. Otherwise as for [`Chain::compile`].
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
