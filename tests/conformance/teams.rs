//! The operations of a CPU team.

use fastrand::Rng;
use teamblas::{
    Array, C32, C64, Cpu, Result, Scratch, Static, Team, TeamPolicy, View, ViewMut, for_each_team,
    gemm,
};

use crate::faults::{array, reals};
use crate::harness::{Group, add_tests, assert_refused};
use crate::number::Number;
use crate::placement::{Layout, Placement};

pub const SIZES: [usize; 7] = [1, 2, 3, 32, 33, 64, 256];

pub fn add(mut group: Group<Cpu>) {
    group.add("f32::team_operations_are_right_on_random_views", random_views::<f32>);
    group.add("f64::team_operations_are_right_on_random_views", random_views::<f64>);
    group.add("c32::team_operations_are_right_on_random_views", random_views::<C32>);
    group.add("c64::team_operations_are_right_on_random_views", random_views::<C64>);
    add_tests!(group:
        a_team_sees_its_own_results,
        a_team_gives_the_bits_of_the_batch_call_for_every_size,
        team_operations_follow_the_rank_and_zero_rules,
    );
}

/// The same as `operations` in operations.cu.
#[cfg(feature = "cuda")]
pub fn operations<T: Number>(
    team: &Team,
    alpha: T,
    a: View<T, Static<2>>,
    mut scratch: ViewMut<T, Static<2>>,
    mut c: ViewMut<T, Static<2>>,
) -> Result<()> {
    team.copy(a.t(), scratch.view_mut())?;
    team.gemm(alpha, scratch.view(), a, T::ZERO, c.view_mut())?;
    team.hadamard(alpha, a, scratch.view(), alpha, c.view_mut())?;
    team.gemv(
        alpha,
        c.view(),
        a.batched()?.item(0)?,
        alpha,
        scratch.view_mut().batched()?.item(1)?,
    )?;
    team.scale(team.dot(a.conj(), scratch.view())?, c.view_mut())?;
    team.axpy(alpha, scratch.view(), c)
}

/// A, B, their product T and its square D, each n x n.
pub fn cases() -> [(usize, usize, [Vec<i32>; 4]); 2] {
    [
        (2, 10_000, [vec![1, 2, 3, 4], vec![0, 1, 1, 0], vec![2, 1, 4, 3], vec![8, 5, 20, 13]]),
        (17, 1000, [1, 1, 17, 4913].map(|entry| vec![entry; 289])),
    ]
}

fn a_team_sees_its_own_results(cpu: &Cpu) -> Result<()> {
    for ((n, count, [a, b, product, square]), size) in
        SIZES.into_iter().flat_map(|size| cases().map(|case| (case, size)))
    {
        let (a, b, mut d) = (
            array(cpu, &a.repeat(count), (count, [n, n])),
            array(cpu, &b, [n, n]),
            Array::zeros(cpu, (count, [n, n]))?,
        );
        let items = (a.view(), b.view(), Scratch::new([n, n])?, d.view_mut());
        for_each_team(
            cpu,
            TeamPolicy::new(count).team_size(size),
            items,
            |team, (a, b, mut t, d)| {
                team.copy(View::strided(&[f64::NAN], 0, [n, n], [0, 0])?, t.view_mut())?;
                team.gemm(1.0, a, b, 0.0, t.view_mut())?;
                assert_eq!(t.view().to_vec()?, reals(&product));
                team.gemm(1.0, t.view(), t.view(), 0.0, d)
            },
        )?;
        assert!(d.as_slice() == reals(&square.repeat(count)), "teams of {size}");
    }
    Ok(())
}

/// One team goes through many layouts, so it must tell its kept plans apart.
fn random_views<T: Number>(cpu: &Cpu) -> Result<()> {
    let (mut rng, team) = (Rng::with_seed(3), Team::serial(cpu));
    for _ in 0..1500 {
        let side = rng.choice([1, 2, 2, 5, 19, 40]).unwrap();
        let places = [false, false, true].map(|is_output| {
            let layout = rng
                .choice([
                    Layout::Columns,
                    Layout::Rows,
                    Layout::Columns,
                    Layout::PaddedRows,
                    Layout::Random,
                ])
                .unwrap();
            Placement::new(layout, [1, 1, side, side], is_output, &mut rng)
        });
        let mut whole = || T::of(C64::new(rng.i8(-3..=3).into(), rng.i8(-3..=3).into()));
        let ([a, b, mut c], alpha, beta) = (
            places.map(|place| (0..place.len).map(|_| whole()).collect::<Vec<_>>()),
            whole(),
            whole(),
        );
        let conjugated = rng.bool();
        let [at_a, at_b, at_c] = places.map(|place| place.by_columns());
        let x: Vec<_> = at_a
            .iter()
            .map(|&at| if conjugated { T::of(a[at].to_c64().conj()) } else { a[at] })
            .collect();
        let (y, mut expected): (Vec<_>, _) = (at_b.iter().map(|&at| b[at]).collect(), c.clone());

        let [a, b] = [(&a, places[0]), (&b, places[1])].map(|(data, place)| {
            View::strided(data, place.offset, [side; 2], &place.strides[2..]).unwrap()
        });
        let (a, b) = (if conjugated { a.conj() } else { a }, b.into_dynamic());
        let output =
            ViewMut::strided(&mut c, places[2].offset, [side; 2], &places[2].strides[2..])?;
        let sum = |term: &dyn Fn(usize) -> T, len| (0..len).fold(T::ZERO, |sum, i| sum + term(i));
        assert_eq!(team.dot(a, b)?, sum(&|e| x[e] * y[e], side * side));
        let operation = rng.u8(0..5);
        match operation {
            0 => team.copy(a, output)?,
            1 => team.scale(alpha, output)?,
            2 => team.axpy(alpha, a, output)?,
            3 => team.hadamard(alpha, a, b, beta, output)?,
            _ => team.gemm(alpha, a, b, beta, output)?,
        }
        for (e, &at) in at_c.iter().enumerate() {
            let (old, term) = (expected[at], |l| x[l * side + e % side] * y[e / side * side + l]);
            expected[at] = match operation {
                0 => x[e],
                1 => alpha * old,
                2 => alpha * x[e] + old,
                3 => alpha * x[e] * y[e] + beta * old,
                _ => alpha * sum(&term, side) + beta * old,
            };
        }
        assert_eq!(c, expected, "{places:?}");
    }
    Ok(())
}

/// The batches outgrow the cache, so the kept plans start to prefetch part of the way through.
fn a_team_gives_the_bits_of_the_batch_call_for_every_size(cpu: &Cpu) -> Result<()> {
    let (cpu, mut rng) = (
        cpu.clone().with_pool(rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap()),
        Rng::with_seed(4),
    );
    for (n, count) in [(8, 3000), (27, 300), (100, 5), (300, 1)] {
        let a = Array::from_vec((0..count * n * n).map(|_| rng.f64()).collect(), (count, [n, n]))?;
        let (mut expected, mut dots) = (Array::zeros(&cpu, (count, [n, n]))?, Vec::new());
        gemm(&cpu, 1.0, a.view(), a.view(), 0.0, expected.view_mut())?;
        for policy in [
            TeamPolicy::new(count),
            TeamPolicy::new(count).team_size(3),
            TeamPolicy::new(count).auto_team_size(),
        ] {
            let (mut c, mut own) = (Array::zeros(&cpu, (count, [n, n]))?, vec![0.0; count]);
            for_each_team(
                &cpu,
                policy,
                (a.view(), c.view_mut(), &mut own[..]),
                |team, (a, c, dot)| {
                    *dot = team.dot(a, a.t())?;
                    team.gemm(1.0, a, a, 0.0, c)
                },
            )?;
            assert!(c.as_slice() == expected.as_slice(), "{n} x {n}");
            dots.push(own);
        }
        assert!(dots.iter().all(|own| *own == dots[0]));
    }
    Ok(())
}

fn team_operations_follow_the_rank_and_zero_rules(cpu: &Cpu) -> Result<()> {
    let (team, six, mut y) =
        (Team::serial(cpu), array(cpu, &[1, 2, 3, 4, 5, 6], [6]), array(cpu, &[7; 2], [2]));
    let (two, cube) = (six.view().slice(0, ..2)?, six.view().reshape(&[2, 3, 1][..])?);
    let matrix: View<f64, Static<2>> = six.view().reshape([2, 3])?;
    assert_refused!(team.copy(cube, y.view_mut()), Rank, "operand x", "rank 3");
    assert_refused!(team.gemv(1.0, cube, two, 0.0, y.view_mut()), Rank);
    assert_refused!(
        team.axpy(0.0, two.t(), y.view_mut()),
        Shape,
        "axpy: operand x",
        "expected 2 x 1",
        "found 1 x 2"
    );
    assert_refused!(team.hadamard(1.0, two, six.view(), 0.0, y.view_mut()), Shape, "operand B");
    assert_refused!(team.dot(matrix, matrix.t()), Shape);
    assert_refused!(team.scale(0.0, y.view_mut().batched()?), BatchCount);
    assert_refused!(team.gemm(1.0, matrix, two, 0.0, y.view_mut()), Shape, "gemm: operand B");
    assert_eq!(y.as_slice(), [7.0; 2]);

    // A plan that was kept for GEMM does not let GEMV take a matrix.
    let mut square = array(cpu, &[0; 4], [2, 2]);
    team.gemm(1.0, matrix, matrix.t(), 0.0, square.view_mut())?;
    assert_refused!(team.gemv(1.0, matrix, matrix.t(), 0.0, square.view_mut()), Shape);

    let nan = View::new(&[f64::NAN; 6], [2, 3])?;
    team.gemm(0.0, nan, nan.t(), 2.0, square.view_mut())?;
    assert_eq!(square.as_slice(), reals(&[28, 64, 64, 154]));
    let nan = nan.slice(1, ..1)?;
    team.axpy(0.0, nan, y.view_mut())?;
    team.hadamard(0.0, nan, nan, 2.0, y.view_mut())?;
    assert_eq!(y.as_slice(), [14.0; 2]);
    team.copy(nan, y.view_mut())?;
    team.hadamard(1.0, two, two, 0.0, y.view_mut())?;
    assert_eq!(y.as_slice(), [1.0, 4.0]);
    team.copy(nan, y.view_mut())?;
    team.scale(0.0, y.view_mut())?;
    assert_eq!(y.as_slice(), [0.0; 2]);
    assert_eq!(
        (
            team.dot(two.batched()?.item(1)?, two.slice(0, 1..)?)?,
            team.dot(two.slice(0, ..0)?, two.slice(0, ..0)?)?
        ),
        (4.0, 0.0)
    );
    Ok(())
}
