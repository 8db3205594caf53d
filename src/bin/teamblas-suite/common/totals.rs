//! A chain that reduces, and whose results come to the host in every repetition, as upstream's do.

use teamblas::{Argument, Array, Chain, Executor, FusedKernel, Result};

use super::Vector;

pub struct Totals<E: Executor, const N: usize> {
    kernel: FusedKernel<f64, E>,
    lens: [usize; N],
    /// They lie together, so that one copy takes them all.
    results: Vector<f64, E::Memory>,
}

impl<E: Executor, const N: usize> Totals<E, N> {
    /// The chain's last parameters must be reductions to vectors of these lengths.
    pub fn new(exec: &E, chain: &Chain<f64>, lens: [usize; N]) -> Result<Self> {
        Ok(Self {
            kernel: chain.compile(exec)?,
            lens,
            results: Array::zeros(exec, [lens.iter().sum()])?,
        })
    }

    /// Gives the results end to end.
    pub fn run<'a>(
        &'a mut self,
        inputs: impl IntoIterator<Item = Argument<'a, E::Memory>>,
    ) -> Result<Vec<f64>> {
        // The new lifetime ends with the run.
        #[expect(clippy::map_identity)]
        let mut arguments =
            Vec::from_iter(inputs.into_iter().map(|input| -> Argument<_> { input }));
        let mut rest = self.results.view_mut();
        for len in self.lens {
            let own;
            (own, rest) = rest.split_at(0, len)?;
            arguments.push(own.into());
        }
        self.kernel.run(arguments)?;
        self.results.to_vec()
    }
}
