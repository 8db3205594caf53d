//! The solvers and the other routines, at every level.

mod case;
mod elimination;
mod examples;
pub mod lapack;
mod levels;
mod matrix;
mod mixed;
mod orthogonal;
mod products;
mod substitution;

use teamblas::{C32, C64, Executor, Result};

use self::case::Case;
use crate::harness::Group;
use crate::number::Number;

/// With `is_sampled`, each scalar type takes a few sizes of its own. Otherwise f64 takes every size to 70,
/// and the others every size to 20 and some beyond. 110 is too large to go by lanes.
pub fn add<E: Executor>(group: &mut Group<E>, is_sampled: bool) {
    let sizes = |sample: &[usize], start: usize, step: usize| match is_sampled {
        true => sample.to_vec(),
        false => (0..=9).chain(0..=20).chain((start..=70).step_by(step)).chain([110]).collect(),
    };
    sweeps::<f32, E>(group, sizes(&[0, 3, 11, 33, 70], 22, 6));
    sweeps::<f64, E>(group, sizes(&[2, 3, 4, 8, 16, 27, 64, 180], 21, 1));
    sweeps::<C32, E>(group, sizes(&[1, 3, 6, 32], 23, 9));
    sweeps::<C64, E>(group, sizes(&[2, 5, 19, 40], 25, 9));
    examples::add(group);
    group.add(
        "solvers::chains_report_failures",
        levels::chains_report_the_first_failure_of_each_item,
    );
    group.add("solvers::bad_mixed_batches_are_refused", mixed::bad_mixed_batches_are_refused);
}

pub fn add_cpu(mut group: Group<teamblas::Cpu>) {
    group.add("f32::solvers::one_right_hand_side", substitution::solves::<f32>);
    group.add("f64::solvers::one_right_hand_side", substitution::solves::<f64>);
    group.add("f32::solvers::a_flaw_anywhere", substitution::reports_a_flaw_anywhere::<f32>);
    group.add("f64::solvers::a_flaw_anywhere", substitution::reports_a_flaw_anywhere::<f64>);
    group.add("solvers::g10_qr_on_teams", levels::g10_qr_on_teams_of_every_size);
}

#[cfg(feature = "cuda")]
pub fn add_cuda(mut group: Group<teamblas::Cuda>) {
    group.add("solvers::g10_qr_on_teams", levels::cuda::g10_qr_on_teams_of_every_size);
    group.add("f32::solvers::on_teams", levels::cuda::kernels_agree::<f32>);
    group.add("f64::solvers::on_teams", levels::cuda::kernels_agree::<f64>);
    group.add("c32::solvers::on_teams", levels::cuda::kernels_agree::<C32>);
    group.add("c64::solvers::on_teams", levels::cuda::kernels_agree::<C64>);
    group.add("f32::solvers::lu_by_panels", lu_by_panels::<f32>);
    group.add("f64::solvers::lu_by_panels", lu_by_panels::<f64>);
    group.add("c32::solvers::lu_by_panels", lu_by_panels::<C32>);
    group.add("c64::solvers::lu_by_panels", lu_by_panels::<C64>);
}

/// Teams of one warp and of several, with a narrow last panel and without, on tall and wide items.
#[cfg(feature = "cuda")]
fn lu_by_panels<T: Number>(gpu: &teamblas::Cuda) -> Result<()> {
    let shapes = [[21, 21], [40, 40], [67, 67], [70, 21], [21, 70], [5, 40], [140, 5], [130, 36]];
    shapes.into_iter().zip(0..).try_for_each(|([rows, cols], seed)| {
        let mut case = Case::<T, _>::new(gpu, rows.max(cols), seed);
        case.sides = [rows, cols];
        elimination::lu(&case)
    })
}

fn sweeps<T: Number<Real: Number>, E: Executor>(group: &mut Group<E>, sizes: Vec<usize>) {
    type Check<T, E> = fn(&Case<T, E>) -> Result<()>;
    let checks: [(&str, Check<T, E>); _] = [
        ("lu", elimination::lu),
        ("solve", elimination::solve),
        ("no_pivoting", elimination::no_pivoting),
        ("invert", elimination::invert),
        ("determinant", elimination::determinant),
        ("cholesky", elimination::cholesky),
        ("triangular", elimination::triangular),
        ("qr", orthogonal::qr),
        ("least_squares", orthogonal::least_squares),
        ("eigh", orthogonal::eigh),
        ("svd", orthogonal::svd),
        ("sums", products::sums),
        ("updates", products::updates),
        ("integrate", products::integrate),
    ];
    let name = |test: &str| format!("{}::solvers::{test}", T::NAME);
    for (test, check) in checks {
        let sizes = sizes.clone();
        group.add(name(test), move |exec: &E| {
            // Each executor and scalar type draws other layouts and options.
            let words = format!("{}{test}{}", exec.to_string().split(',').next().unwrap(), T::NAME);
            let seed =
                words.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(131) ^ u64::from(byte));
            let largest =
                std::env::var("TEAMBLAS_LARGEST").map_or(usize::MAX, |n| n.parse().unwrap());
            sizes
                .into_iter()
                .zip(seed..)
                .filter(|&(n, _)| n <= largest)
                .try_for_each(|(n, seed)| check(&Case::new(exec, n, seed)))
        });
    }
    group.add(name("dots_of_whole_numbers"), products::dots_are_exact::<T>);
    group.add(name("mixed_products"), mixed::multiplies::<T>);
    group.add(name("mixed_lu"), mixed::solves::<T>);
    group.add(name("in_chains"), levels::chains_agree::<T>);
}
