//! One call on items of sizes 4 to 32 in random order, against a call for each size on the same items sorted.

use anyhow::Result;
use teamblas::{
    Array, Executor, MixedGemm, MixedLayout, MixedSolver, Transpose, gemm, lu, lu_solve,
};

use crate::problem::{Contestant, race, restore, seconds};
use crate::race::random;

const SIZES: std::ops::RangeInclusive<usize> = 4..=32;

pub fn table<E: Executor>(exec: &E, count: usize) -> Result<()> {
    let each = count / SIZES.count();
    let mut sizes: Vec<_> = SIZES.flat_map(|n| vec![n; each]).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut sizes);
    let (matrices, vectors) = (
        MixedLayout::matrices(sizes.iter().map(|&n| [n, n]))?,
        MixedLayout::vectors(sizes.iter().copied())?,
    );
    let given = Array::from_slice(exec, &random(matrices.span(), 1), [matrices.span()])?;
    let products = [
        MixedGemm::new(exec, &matrices, &matrices, &matrices)?,
        MixedGemm::new(exec, &matrices, &vectors, &vectors)?,
    ];
    let blocks = MixedSolver::new(exec, &matrices, &vectors)?;

    println!(
        "\n{} items of mixed sizes on {exec}\n\n| | mixed, ms | uniform, ms | ratio |\n| --- | ---: | ---: | ---: |",
        sizes.len()
    );
    for (operation, name) in ["GEMM", "GEMV", "LU", "LU solve"].into_iter().enumerate() {
        let contestant = |is_mixed: bool| -> Result<Contestant> {
            let [mut a, mut b, mut c] =
                [(); 3].map(|()| Array::zeros(exec, [matrices.span()]).unwrap());
            let (mut pivots, given, products, blocks) =
                (Array::zeros(exec, [vectors.span()])?, &given, &products, &blocks);
            let mut run = move |operation: usize, restores: bool| -> teamblas::Result<f64> {
                [&mut a, &mut b]
                    .into_iter()
                    .filter(|_| restores)
                    .try_for_each(|x| restore(exec, given, x))?;
                let mut work = || {
                    let (mut a, mut b, mut c, mut pivots) =
                        (a.view_mut(), b.view_mut(), c.view_mut(), pivots.view_mut());
                    match operation {
                        0 | 1 if is_mixed => {
                            return products[operation].run(1.0, a.view(), b.view(), 0.0, c);
                        }
                        2 if is_mixed => return blocks.lu(a, pivots).map(drop),
                        _ if is_mixed => {
                            return blocks
                                .lu_solve(Transpose::No, a.view(), pivots.view(), b)
                                .map(drop);
                        }
                        _ => {}
                    }
                    for n in SIZES {
                        let (cols, own_a, own_b, own_c, own_pivots);
                        cols = if operation == 0 { n } else { 1 };
                        ((own_a, a), (own_pivots, pivots)) =
                            (a.split_at(0, each * n * n)?, pivots.split_at(0, each * n)?);
                        ((own_b, b), (own_c, c)) =
                            (b.split_at(0, each * n * cols)?, c.split_at(0, each * n * cols)?);
                        let (a, b, pivots) = (
                            own_a.reshape((each, [n, n]))?,
                            own_b.reshape((each, [n, cols]))?,
                            own_pivots.reshape((each, [n]))?,
                        );
                        match operation {
                            0 | 1 => gemm(
                                exec,
                                1.0,
                                a.view(),
                                b.view(),
                                0.0,
                                own_c.reshape((each, [n, cols]))?,
                            )?,
                            2 => drop(lu(exec, a, pivots)?),
                            _ => drop(lu_solve(exec, Transpose::No, a.view(), pivots.view(), b)?),
                        }
                    }
                    Ok(())
                };
                Ok(seconds(|| work().and_then(|()| exec.synchronize()).unwrap()))
            };
            Ok(Box::new(move || {
                let first = run(operation.min(2), true).unwrap();
                if operation == 3 { run(3, false).unwrap() } else { first }
            }))
        };
        let times = race(&mut [contestant(true)?, contestant(false)?], 9);
        println!(
            "| {name} | {:.3} | {:.3} | {:.2} |",
            1e3 * times[0],
            1e3 * times[1],
            times[0] / times[1]
        );
    }
    Ok(())
}
