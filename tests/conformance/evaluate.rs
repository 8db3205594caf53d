//! Running a function of items on lists of numbers.

use teamblas::{Array, Chain, Executor, FusedKernel, Item, Result, Status};

use crate::number::Number;
use crate::random_chains::digest;

type Function<'a, T, const N: usize> = dyn for<'c> Fn([Item<'c, T>; N]) -> Vec<Item<'c, T>> + 'a;

/// The entries of each result for all items, and what became of the items.
pub type Outcome<T> = (Vec<Vec<T>>, Status);

/// Compiles a chain. If chains can be saved, it loads what it has saved, which must give the same bits.
pub fn by_way_of_text<T: Number, E: Executor>(
    chain: &Chain<T>,
    exec: &E,
) -> Result<FusedKernel<T, E>> {
    #[cfg(feature = "serde")]
    return FusedKernel::load(exec, chain.save()?);
    #[cfg(not(feature = "serde"))]
    chain.compile(exec)
}

/// Each input has the shape of an item, and the entries of all items.
pub fn evaluate<T: Number, const N: usize>(
    exec: &impl Executor,
    inputs: [(&[usize], &[T]); N],
    function: &Function<T, N>,
) -> Result<Outcome<T>> {
    let (chain, count) = (Chain::new(), inputs[0].1.len() / inputs[0].0.iter().product::<usize>());
    let results = function(inputs.map(|(shape, _)| chain.input("x", shape)));
    results.iter().for_each(|&result| chain.output("y", result));
    let kernel = by_way_of_text(&chain, exec)?;
    let inputs =
        inputs.iter().map(|&(shape, entries)| Array::from_slice(exec, entries, (count, shape)));
    let outputs =
        results.iter().map(|result| Array::<T, _, _>::zeros(exec, (count, &result.shape()[..])));
    let (inputs, mut outputs) =
        (inputs.collect::<Result<Vec<_>>>()?, outputs.collect::<Result<Vec<_>>>()?);
    let arguments = inputs
        .iter()
        .map(|x| x.view().into())
        .chain(outputs.iter_mut().map(|y| y.view_mut().into()));
    let status = kernel.run_with_status(Vec::from_iter(arguments))?;
    Ok((outputs.iter().map(Array::to_vec).collect::<Result<_>>()?, status))
}

/// The results alone, where no item may fail.
pub fn results<T: Number, const N: usize>(
    exec: &impl Executor,
    inputs: [(&[usize], &[T]); N],
    function: &Function<T, N>,
) -> Result<Vec<Vec<T>>> {
    let (results, status) = evaluate(exec, inputs, function)?;
    status.check().map(|()| results)
}

/// Of the bits of numbers, where all NaNs count as one.
pub fn digest_of<'a, T: Number>(numbers: impl IntoIterator<Item = &'a T>) -> u64 {
    let parts = numbers.into_iter().flat_map(|number| [number.to_c64().re, number.to_c64().im]);
    digest(parts.map(|part| if part.is_nan() { u64::MAX } else { part.to_bits() }))
}

/// Asserts that no entry is off by more than `tolerance` times the largest, or times 1 if that is more.
#[track_caller]
pub fn assert_near(what: &str, found: &[f64], expected: &[f64], tolerance: f64) {
    let bound = tolerance * expected.iter().fold(1.0, |largest, x| x.abs().max(largest));
    let is_near = found.len() == expected.len()
        && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= bound);
    assert!(is_near, "{what}: found {found:?}, expected {expected:?}");
}

/// Asserts that recording a step on `x`, of shape [2, 3], is refused with this line and these parts in the message.
macro_rules! assert_step_refused {
    ($exec:expr, $kind:ident, $part:literal, |$x:ident| $step:expr) => {{
        let chain = teamblas::Chain::<f64>::new();
        let $x = chain.input("x", [2, 3]);
        let faulty: teamblas::Item<f64> = $step;
        chain.output("y", faulty.contract(5, faulty) + 1.0);
        crate::harness::assert_refused!(chain.compile($exec), $kind, file!(), $part);
    }};
}
pub(crate) use assert_step_refused;
