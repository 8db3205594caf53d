//! Products with matrices that are marked as mirror-symmetric.

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{Array, C32, C64, Chain, Executor, Item, Result};

use crate::harness::{Group, add_tests, assert_refused};
use crate::number::Number;
use crate::random_chains::digest;

/// `Reference` multiplies by the matrix as it is, so its bits are its own.
pub fn add<E: Executor>(group: &mut Group<E>, is_reference: bool) {
    let mut add = |name: &str, sweep: fn(&E) -> Result<u64>, expected: u64| {
        group.add(
            format!("{name}::mirrored_products_are_right_and_have_the_same_bits"),
            move |exec| {
                let found = sweep(exec)?;
                assert!(is_reference || found == expected, "the digest is now {found:#018x}");
                Ok(())
            },
        )
    };
    add("f32", |exec| sweep::<f32, E>(exec, 16), 0x9d4d_ca12_4b0b_90aa);
    add("f64", |exec| sweep::<f64, E>(exec, 48), 0x2d43_02ff_124e_5b0b);
    add("c32", |exec| sweep::<C32, E>(exec, 8), 0x70c6_022c_3ab3_94e6);
    add("c64", |exec| sweep::<C64, E>(exec, 8), 0x16b5_4718_1a40_5cfb);
    add_tests!(group: mirrored_matrices_are_checked, mirrored_products_pass_a_nan_to_every_entry);
}

fn sweep<T: Number, E: Executor>(exec: &E, cases: u64) -> Result<u64> {
    let digests = (0..cases)
        .into_par_iter()
        .map(|seed| check::<T, E>(exec, seed + 1000 * u64::from(T::PREFIX)));
    Ok(digest(digests.collect::<Result<Vec<_>>>()?))
}

/// A small whole number.
fn whole<T: Number>(rng: &mut Rng) -> T {
    T::of(C64::new(rng.i32(-1..=1).into(), rng.i32(-1..=1).into()))
}

/// Takes a value along its axes in a random order and back, with each matrix as it is or marked.
fn record<'c, T: Number>(
    chain: &'c Chain<T>,
    mut rng: Rng,
    x: Item<'c, T>,
    rows: usize,
    marks: bool,
) -> Item<'c, T> {
    let (shape, rng) = (x.shape(), &mut rng);
    let matrix = |rng: &mut Rng, [rows, cols]: [usize; 2]| {
        let (half, sign) = (
            Vec::from_iter((0..rows * cols).map(|_| whole::<T>(rng))),
            if rng.bool() { T::ONE } else { -T::ONE },
        );
        let entries = Vec::from_iter(
            half.iter().zip(half.iter().rev()).map(|(&own, &mirrored)| own + sign * mirrored),
        );
        let matrix = chain.constant(&entries, [rows, cols]);
        if marks { matrix.mirror_symmetric() } else { matrix }
    };
    let mut axes =
        Vec::from_iter((0..shape.len()).map(|axis| (axis, matrix(rng, [rows, shape[axis]]))));
    rng.shuffle(&mut axes);
    let there = axes.iter().fold(x, |x, &(axis, matrix)| x.contract(axis, matrix));
    let square = matrix(rng, [rows, rows]);
    match (shape.len(), rng.usize(..3)) {
        (1 | 2, 0) => square.matmul(there),
        (2, 1) => there.t().matmul(square.t()),
        (_, 1) => (0..shape.len()).fold(there, |sum, axis| sum + there.contract(axis, square)),
        _ => (there * x.reshape([shape.iter().product()]).index(0, 0))
            .contract(axes[0].0, axes[0].1.t()),
    }
}

/// On whole numbers nothing rounds, so the mark changes nothing. Returns the digest of a run on fractions.
fn check<T: Number, E: Executor>(exec: &E, seed: u64) -> Result<u64> {
    let (mut rng, chain) = (Rng::with_seed(seed), Chain::<T>::new());
    let (rank, count) = (rng.usize(1..=3), rng.choice([1, 9, 37]).unwrap());
    let most = [18, 12, 7][rank - 1];
    let (rows, mut shape) = (rng.usize(2..=most), vec![rng.usize(2..=most); rank]);
    if rng.usize(..4) == 0 {
        shape[rank - 1] = rng.usize(1..=most);
    }
    let x = chain.input("x", &shape);
    let x = if rng.bool() { x } else { x.permute(Vec::from_iter((0..rank).rev())) };
    let [plain, marked] =
        [false, true].map(|marks| record(&chain, Rng::with_seed(seed), x, rows, marks));
    chain.output("plain", plain);
    chain.output("marked", marked);
    let kernel = chain.compile(exec)?;

    let mut run = |entry: fn(&mut Rng) -> T| {
        let entries =
            Vec::from_iter((0..count * shape.iter().product::<usize>()).map(|_| entry(&mut rng)));
        let x = Array::from_slice(exec, &entries, (count, &shape[..]))?;
        let [mut y, mut z] =
            [(); 2].map(|()| Array::<T, _, _>::zeros(exec, (count, &plain.shape()[..])).unwrap());
        kernel.run([x.view().into(), y.view_mut().into(), z.view_mut().into()])?;
        Result::Ok([y.to_vec()?, z.to_vec()?])
    };
    let [plain, marked] = run(whole)?;
    assert!(plain == marked, "seed {seed}\n{kernel:#}");
    let [_, marked] = run(T::random)?;
    Ok(digest(marked.into_iter().flat_map(T::bits)))
}

fn mirrored_matrices_are_checked(exec: &impl Executor) -> Result<()> {
    let compile = |entries: Option<[f64; 6]>| {
        let chain = Chain::<f64>::new();
        let matrix = entries
            .map_or_else(|| chain.shared("b", [2, 3]), |entries| chain.constant(&entries, [2, 3]));
        chain.output("y", matrix.mirror_symmetric().matmul(chain.input("x", [3])));
        chain.compile(exec)
    };
    assert_refused!(
        compile(None),
        Argument,
        "mirrored.rs",
        "mirror_symmetric: expected a constant"
    );
    assert_refused!(
        compile(Some([1.0, 2.0, 3.0, 3.0, 2.5, 1.0])),
        Argument,
        "found 2 at [0, 1] and 2.5 at [1, 1]"
    );
    assert_refused!(
        compile(Some([1.0, 2.0, 3.0, -3.0, -2.0, 1.0])),
        Argument,
        "found 1 at [0, 0] and 1 at [1, 2]"
    );
    assert_refused!(compile(Some([1.0, 2.0, 3.0, 3.0, 2.0 + 1e-12, 1.0])), Argument, "[0, 1]");
    for bad in [f64::NAN, f64::INFINITY] {
        assert_refused!(compile(Some([1.0, bad, 3.0, 3.0, bad, 1.0])), Argument, "[0, 1]");
    }
    compile(Some([1.0, 2.0, 3.0, 3.0, 2.0 + 1e-14, 1.0])).map(drop)
}

/// The middle entry of this matrix is 0.
fn mirrored_products_pass_a_nan_to_every_entry(exec: &impl Executor) -> Result<()> {
    let chain = Chain::<f64>::new();
    let slopes = chain.constant(&[-1.5, 2.0, -0.5, -0.5, 0.0, 0.5, 0.5, -2.0, 1.5], [3, 3]);
    chain.output("y", slopes.mirror_symmetric().matmul(chain.input("x", [3])));
    let x = Array::from_slice(
        exec,
        &Vec::from_iter((0..9).map(|e| if e % 4 == 0 { f64::NAN } else { 1.0 })),
        (3, [3]),
    )?;
    let mut y = Array::<f64, _, _>::zeros(exec, (3, [3]))?;
    chain.compile(exec)?.run([x.view().into(), y.view_mut().into()])?;
    assert!(y.to_vec()?.iter().all(|entry| entry.is_nan()));
    Ok(())
}
