//! A long pointwise formula: the Neo-Hookean stress of nine scalar fields, with its cofactors written by hand.

use std::ops::{Add, Div, Mul, Sub};

use anyhow::Result;
use teamblas::{Array, Chain, Executor, Item};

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

/// Each cell has nine fields at 27 points. They are nine arguments, or one from which the chain picks them.
pub fn run(exec: &impl Executor, sizes: &[usize]) -> Result<()> {
    println!(
        "\nA pointwise formula on {exec}\n\n| arguments | MiB | ns a point | GB/s |\n| --- | ---: | ---: | ---: |"
    );
    for (&bytes, are_apart) in sizes.iter().flat_map(|bytes| [(bytes, true), (bytes, false)]) {
        let cells = bytes / (2 * 9 * POINTS * 8);
        let fields = Vec::from_iter(
            (0..9).map(|seed| Vec::from_iter(random(cells * POINTS, seed).iter().map(|x| 0.1 * x))),
        );
        let expected = Vec::from_iter(
            (0..cells * POINTS)
                .map(|at| stress(std::array::from_fn(|e| fields[e][at]), f64::ln)[8]),
        );

        let chain = Chain::<f64>::new();
        let (h, inputs): ([Item<f64>; 9], Vec<_>) = if are_apart {
            let arrays =
                fields.iter().map(|field| Array::from_slice(exec, field, (cells, [1, POINTS])));
            (
                std::array::from_fn(|_| chain.input("h", [1, POINTS])),
                arrays.collect::<Result<_, _>>()?,
            )
        } else {
            let of_cell = |cell: usize| {
                fields.iter().flat_map(move |field| &field[cell * POINTS..][..POINTS])
            };
            let (whole, entries) = (
                chain.input("h", [9, POINTS]),
                Vec::from_iter((0..cells).flat_map(of_cell).copied()),
            );
            (
                std::array::from_fn(|e| whole.slice(0, e..=e)),
                vec![Array::from_slice(exec, &entries, (cells, [9, POINTS]))?],
            )
        };
        stress(h, Item::ln).into_iter().for_each(|entry| chain.output("stress", entry));
        let kernel = chain.compile(exec)?;
        let mut outputs = (0..9)
            .map(|_| Array::<f64, _, _>::zeros(exec, (cells, [1, POINTS])))
            .collect::<Result<Vec<_>, _>>()?;
        let run = || {
            let arguments = inputs
                .iter()
                .map(|x| x.view().into())
                .chain(outputs.iter_mut().map(|y| y.view_mut().into()));
            kernel.run(Vec::from_iter(arguments))
        };
        let seconds = race(&mut [runner(exec, run)], 7)[0];
        check_agreement("the chain", &outputs[8].to_vec()?, &expected)?;
        let (form, mebibytes) =
            (if are_apart { "nine" } else { "one" }, bytes as f64 / f64::from(1 << 20));
        println!(
            "| {form} | {mebibytes} | {:.3} | {:.1} |",
            1e9 * seconds / (cells * POINTS) as f64,
            bytes as f64 / seconds / 1e9
        );
    }
    Ok(())
}
