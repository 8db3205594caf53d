//! The plasticity example's return map and its consistent tangent, with each point as an item.

use anyhow::Result;
use teamblas::{Array, Chain, Executor, jacobian};

use crate::plasticity::{SHEAR, respond};
use crate::race::{check_agreement, random, runner};
use crate::{plain, report};

/// A point reads its strain and its old state, and writes its stress, its new state and its tangent.
pub const READ: usize = 6 + 7;
pub const WRITTEN: usize = 6 + 7 + 36;

pub fn run(exec: &impl Executor, on_gpu: bool) -> Result<()> {
    let chain = Chain::new();
    let given = chain.input("given", [READ]);
    let (strain, old) = (given.slice(0, ..6), [given.slice(0, 6..12), given.index(0, 12)]);
    let [stress, plastic, accumulated] = respond(strain, old);
    let moduli = jacobian(|strain| respond(strain, old)[0], strain);
    chain.output(
        "found",
        chain.concat(0, [stress, plastic, accumulated.reshape([1]), moduli.reshape([36])]),
    );
    let (kernel, points) = (chain.compile(exec)?, if on_gpu { 1 << 21 } else { 27 << 12 });

    for (case, size) in [("J2, all points elastic", 3e-4), ("J2, all points plastic", 1e-2)] {
        let mut host = random(READ * points, 3);
        for point in host.chunks_mut(READ) {
            point[..6].iter_mut().for_each(|x| *x *= size);
            point[5] += 2.0 * size;
            (point[6], point[7], point[8], point[12]) =
                (1e-4 * point[6], -1e-4 * point[6], 0.0, 0.01 * point[12].abs());
            point[9..12].iter_mut().for_each(|x| *x *= 1e-4);
        }
        let (given, mut expected) =
            (Array::from_slice(exec, &host, (points, [READ]))?, vec![0.0; WRITTEN * points]);
        let mut found = Array::<f64, _, _>::zeros(exec, (points, [WRITTEN]))?;
        plain::return_map(&host, &mut expected);
        kernel.run([given.view().into(), found.view_mut().into()])?;
        let scaled = |all: &[f64]| Vec::from_iter(all.iter().map(|x| x / SHEAR));
        check_agreement(case, &scaled(&found.to_vec()?), &scaled(&expected))?;
        let ours = runner(exec, || {
            kernel.run_with_status([given.view().into(), found.view_mut().into()]).map(drop)
        });
        report(case, on_gpu, 8 * (READ + WRITTEN) * points, vec![ours], || {
            plain::return_map(&host, &mut expected)
        })?;
    }
    Ok(())
}
