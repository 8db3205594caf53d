//! A long pointwise formula: the Neo-Hookean stress of nine scalar fields, with its cofactors written by hand.

use std::ops::{Add, Div, Mul, Sub};

use anyhow::Result;
use teamblas::{Array, Chain, Executor, Item, Static};

use crate::race::{check_agreement, race, random, runner};

const POINTS: usize = 27;

/// The first Piola-Kirchhoff stress for the displacement gradient `h`, with μ = 0.75 and λ = 1.5.
fn stress<X>(h: [X; 9], ln: impl Fn(X) -> X) -> [X; 9]
where
    X: Copy + Add<Output = X> + Sub<Output = X> + Mul<Output = X> + Div<Output = X>,
    X: Add<f64, Output = X> + Mul<f64, Output = X>,
{
    let f: [X; 9] = std::array::from_fn(|e| if e % 4 == 0 { h[e] + 1.0 } else { h[e] });
    let at = |i: usize, j: usize| f[i % 3 * 3 + j % 3];
    let cofactors: [X; 9] = std::array::from_fn(|e| {
        let (i, j) = (e / 3, e % 3);
        at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1)
    });
    let volume = f[0] * cofactors[0] + f[1] * cofactors[1] + f[2] * cofactors[2];
    let factor = (ln(volume) * 1.5 + -0.75) / volume;
    std::array::from_fn(|e| f[e] * 0.75 + factor * cofactors[e])
}

/// How the chain is given the nine fields.
#[derive(Clone, Copy, Debug)]
enum Form {
    NineArguments,
    /// The chain picks the fields out of one argument, which has them all for each cell.
    OneArgument,
    /// Each point is an item, and the chain calls `invert_with_determinant` on it.
    Matrices,
}

/// Records the stress, and gives its inputs.
fn record<E: Executor>(
    exec: &E,
    chain: &Chain<f64>,
    form: Form,
    fields: &[Vec<f64>],
) -> Result<Vec<Array<f64, Static<2>, E::Memory>>> {
    let (points, cells) = (fields[0].len(), fields[0].len() / POINTS);
    let interleaved = |run: usize| {
        let runs = (0..points)
            .step_by(run)
            .flat_map(|start| fields.iter().flat_map(move |field| &field[start..][..run]));
        Vec::from_iter(runs.copied())
    };
    let by_fields =
        |h| stress(h, Item::ln).into_iter().for_each(|entry| chain.output("stress", entry));
    Ok(match form {
        Form::NineArguments => {
            by_fields(std::array::from_fn(|_| chain.input("h", [1, POINTS])));
            fields
                .iter()
                .map(|field| Array::from_slice(exec, field, (cells, [1, POINTS])))
                .collect::<Result<_, _>>()?
        }
        Form::OneArgument => {
            let whole = chain.input("h", [9, POINTS]);
            by_fields(std::array::from_fn(|e| whole.slice(0, e..=e)));
            vec![Array::from_slice(exec, &interleaved(POINTS), (cells, [9, POINTS]))?]
        }
        Form::Matrices => {
            let f = chain.input("h", [3, 3])
                + chain.constant(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0], [3, 3]);
            let (inverse, volume) = f.invert_with_determinant();
            chain.output("stress", f * 0.75 + (volume.ln() * 1.5 - 0.75) * inverse.t());
            vec![Array::from_slice(exec, &interleaved(1), (points, [3, 3]))?]
        }
    })
}

/// Each cell has 27 points, and the inputs and outputs take one of the `sizes` in bytes.
pub fn run(exec: &impl Executor, sizes: &[usize]) -> Result<()> {
    println!(
        "\nA pointwise formula on {exec}\n\n| form | MiB | ns a point | GB/s |\n| --- | ---: | ---: | ---: |"
    );
    for &bytes in sizes {
        let cells = bytes / (2 * 9 * POINTS * 8);
        let points = cells * POINTS;
        let fields = Vec::from_iter(
            (0..9).map(|seed| Vec::from_iter(random(points, seed).iter().map(|x| 0.1 * x))),
        );
        let expected = Vec::from_iter(
            (0..points).map(|at| stress(std::array::from_fn(|e| fields[e][at]), f64::ln)[8]),
        );
        for form in [Form::NineArguments, Form::OneArgument, Form::Matrices] {
            let chain = Chain::new();
            let (inputs, kernel) = (record(exec, &chain, form, &fields)?, chain.compile(exec)?);
            let (count, shape) = if let Form::Matrices = form {
                (1, (points, [3, 3]))
            } else {
                (9, (cells, [1, POINTS]))
            };
            let mut outputs = (0..count)
                .map(|_| Array::<f64, _, _>::zeros(exec, shape))
                .collect::<Result<Vec<_>, _>>()?;
            let run = || {
                let arguments = inputs
                    .iter()
                    .map(|x| x.view().into())
                    .chain(outputs.iter_mut().map(|y| y.view_mut().into()));
                kernel.run_with_status(Vec::from_iter(arguments)).map(drop)
            };
            let seconds = race(&mut [runner(exec, run)], 7)[0];
            let last = Vec::from_iter(
                outputs[count - 1].to_vec()?.chunks(9 / count).map(|point| point[point.len() - 1]),
            );
            check_agreement("the chain", &last, &expected)?;
            let (mebibytes, rate) =
                (bytes as f64 / f64::from(1 << 20), bytes as f64 / seconds / 1e9);
            println!(
                "| {form:?} | {mebibytes} | {:.3} | {rate:.1} |",
                1e9 * seconds / points as f64
            );
        }
    }
    Ok(())
}
