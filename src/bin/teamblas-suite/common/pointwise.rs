//! Running a chain on the corresponding entries of whole arrays.

use teamblas::{Argument, Chain, Executor, Result};

use super::Vector;
use crate::kernel::Clock;

/// Times a chain of single numbers whose parameters are `scalars` and then `arrays`, of which the last
/// `outputs` are written.
pub fn chain_on_each<E: Executor>(
    exec: &E,
    chain: &Chain<f64>,
    arrays: &mut [Vector<f64, E::Memory>],
    outputs: usize,
    scalars: &[f64],
    clock: &mut Clock,
) -> Result<()> {
    let (kernel, (inputs, outputs)) =
        (chain.compile(exec)?, arrays.split_at_mut(arrays.len() - outputs));
    clock.repeat(exec, || {
        let scalars = scalars.iter().map(|&x| Ok(Argument::from(x)));
        let inputs = inputs.iter().map(|x| Ok(x.view().batched()?.into()));
        let outputs = outputs.iter_mut().map(|x| Ok(x.view_mut().batched()?.into()));
        kernel.run(scalars.chain(inputs).chain(outputs).collect::<Result<Vec<_>>>()?)
    })
}
