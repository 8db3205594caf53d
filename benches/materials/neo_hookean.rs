//! The residual of a Neo-Hookean solid and its Jacobian's action, on cells of 27 nodes and 27 points, gather and
//! scatter included. A point has ten numbers of geometry: the inverse of the cell's Jacobian, and its volume.

use anyhow::Result;
use teamblas::{Array, Chain, Executor, IndexMap, Item, gradient, tangent};

use crate::basis::tabulate;
use crate::hyperelastic::{LAMBDA, MU, Material};
use crate::race::{check_agreement, random, runner};
use crate::{plain, report};

type Value<'c> = Item<'c, f64>;

/// The stress at F or, given a change of F, the change of the stress.
type Law = for<'c> fn(Value<'c>, Option<Value<'c>>) -> Value<'c>;

fn from_the_energy<'c>(f: Value<'c>, change: Option<Value<'c>>) -> Value<'c> {
    let stress = |f| gradient(|f| Material::NeoHookean.energy(f), f);
    change.map_or_else(|| stress(f), |change| tangent(stress, f, change))
}

fn by_hand<'c>(f: Value<'c>, change: Option<Value<'c>>) -> Value<'c> {
    let (inverse, j) = f.t().invert_with_determinant();
    j.greater(0.0).require("the cell is inverted");
    let factor = LAMBDA * j.ln() - MU;
    match change {
        None => MU * f + factor * inverse,
        Some(df) => {
            MU * df + LAMBDA * inverse.dot(df) * inverse
                - factor * inverse.matmul(df.t()).matmul(inverse)
        }
    }
}

/// Its parameters are the geometry, the displacements, for an action the direction, and the result.
fn record(law: Law, [values, derivative]: [&[f64]; 2], is_action: bool) -> Chain<f64> {
    let chain = Chain::new();
    let [values, derivative] = [values, derivative].map(|matrix| chain.constant(matrix, [3, 3]));
    let geometry = chain.input("geometry", [3, 3, 3, 10]);
    let slopes = |name| {
        let at_points = (0..3).fold(chain.gather(name, [3; 4]), |u, axis| u.contract(axis, values));
        chain.stack(4, [0, 1, 2].map(|axis| at_points.contract(axis, derivative)))
    };
    let u = slopes("u");
    let flux =
        chain.map([geometry, u, if is_action { slopes("x") } else { u }], 3, |[geometry, u, x]| {
            let (inverse, volume) = (geometry.slice(0, ..9).reshape([3, 3]), geometry.index(0, 9));
            law(u.matmul(inverse) + chain.identity(3), is_action.then(|| x.matmul(inverse)))
                .matmul(inverse.t())
                * volume
        });
    let [x, y, z] = [0, 1, 2].map(|axis| flux.index(4, axis).contract(axis, derivative.t()));
    chain.scatter_add("y", (0..3).rfold(x + y + z, |v, axis| v.contract(axis, values.t())));
    chain
}

pub fn run(exec: &impl Executor, on_gpu: bool) -> Result<()> {
    let cuts: usize = if on_gpu { 64 } else { 16 };
    let (cells, edge, gauss) =
        (cuts.pow(3), 2 * cuts + 1, [0.5 - 0.15_f64.sqrt(), 0.5, 0.5 + 0.15_f64.sqrt()]);
    let (values, derivative) = (tabulate(&[0.0, 0.5, 1.0], &gauss).0, tabulate(&gauss, &gauss).1);
    let place = |index: usize, base: usize| {
        (index / base / base * edge + index / base % base) * edge + index % base
    };
    let indices = Vec::from_iter(
        (0..27 * cells).map(|e| (2 * place(e / 27, cuts) + place(e % 27, 3)) as u32),
    );
    let (nodes, mut host_geometry) = (edge.pow(3), random(270 * cells, 0));
    host_geometry
        .iter_mut()
        .enumerate()
        .for_each(|(e, x)| *x = 0.1 * *x + f64::from([0, 4, 8, 9].contains(&(e % 10))));
    let [host_u, host_x] =
        [1, 2].map(|seed| Vec::from_iter(random(3 * nodes, seed).iter().map(|x| 0.02 * x)));

    let map = IndexMap::from_indices(exec, &indices, (cells, [3; 3]), nodes)?;
    let geometry = Array::from_slice(exec, &host_geometry, (cells, [3, 3, 3, 10]))?;
    let (u, x) = (
        Array::from_slice(exec, &host_u, [nodes, 3])?,
        Array::from_slice(exec, &host_x, [nodes, 3])?,
    );
    for (case, direction) in
        [("Neo-Hookean residual", None), ("Neo-Hookean action", Some(&host_x[..]))]
    {
        let (mut expected, mut runners) = (vec![0.0; 3 * nodes], Vec::new());
        let by_loops = |y: &mut [f64]| {
            plain::neo_hookean(
                [&values, &derivative],
                &indices,
                &host_geometry,
                &host_u,
                direction,
                y,
            )
        };
        by_loops(&mut expected);
        for law in [from_the_energy as Law, by_hand] {
            let kernel = record(law, [&values, &derivative], direction.is_some()).compile(exec)?;
            let (map, geometry, u, x, mut y) =
                (&map, &geometry, &u, &x, Array::<f64, _, _>::zeros(exec, [nodes, 3])?);
            let apply = move |y: &mut Array<f64, _, _>| {
                let inputs = [geometry.view().into(), map.gather(u.view())]
                    .into_iter()
                    .chain(direction.map(|_| map.gather(x.view())));
                kernel.run_with_status(Vec::from_iter(inputs.chain([map.overwrite(y.view_mut())])))
            };
            apply(&mut y)?.check()?;
            check_agreement(case, &y.to_vec()?, &expected)?;
            runners.push(runner(exec, move || apply(&mut y).map(drop)));
        }
        let bytes = cells * 27 * (80 + 4) + 24 * nodes * (2 + usize::from(direction.is_some()));
        report(case, on_gpu, bytes, runners, || by_loops(&mut expected))?;
    }
    Ok(())
}
