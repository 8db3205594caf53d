//! The solvers and the other routines, at every level.

mod accuracy;
mod banded;
mod case;
mod composite;
mod condition;
mod elimination;
mod examples;
mod hard;
mod indefinite;
mod independence;
pub mod lapack;
mod levels;
mod matrix;
mod mixed;
mod orthogonal;
mod pivoted;
mod products;
mod rank;
mod routine;
mod structured;
mod substitution;

use teamblas::{C32, C64, Executor, Result};

use self::case::Case;
use self::routine::{Routine, Subject};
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
    hard_cases::<f32, E>(group, is_sampled);
    hard_cases::<f64, E>(group, is_sampled);
    hard_cases::<C32, E>(group, is_sampled);
    hard_cases::<C64, E>(group, is_sampled);
    examples::add(group);
    group.add(
        "solvers::chains_report_failures",
        levels::chains_report_the_first_failure_of_each_item,
    );
    group.add("solvers::bad_mixed_batches_are_refused", mixed::bad_mixed_batches_are_refused);
}

pub fn add_cpu(mut group: Group<teamblas::Cpu>) {
    group.add(
        "f32::solvers::one_right_hand_side_is_solved_at_every_order",
        substitution::solves::<f32>,
    );
    group.add(
        "f64::solvers::one_right_hand_side_is_solved_at_every_order",
        substitution::solves::<f64>,
    );
    group.add(
        "f32::solvers::a_flaw_anywhere_is_reported",
        substitution::reports_a_flaw_anywhere::<f32>,
    );
    group.add(
        "f64::solvers::a_flaw_anywhere_is_reported",
        substitution::reports_a_flaw_anywhere::<f64>,
    );
    group.add("solvers::qr_is_right_on_teams_of_every_size", levels::qr_on_teams_of_every_size);
}

#[cfg(feature = "cuda")]
pub fn add_cuda(mut group: Group<teamblas::Cuda>) {
    group.add(
        "solvers::qr_is_right_on_teams_of_every_size",
        levels::cuda::qr_on_teams_of_every_size,
    );
    group.add("f32::solvers::team_kernels_agree_with_the_cpu", levels::cuda::kernels_agree::<f32>);
    group.add("f64::solvers::team_kernels_agree_with_the_cpu", levels::cuda::kernels_agree::<f64>);
    group.add("c32::solvers::team_kernels_agree_with_the_cpu", levels::cuda::kernels_agree::<C32>);
    group.add("c64::solvers::team_kernels_agree_with_the_cpu", levels::cuda::kernels_agree::<C64>);
    group.add("f32::solvers::lu_by_panels_has_a_small_residual", lu_by_panels::<f32>);
    group.add("f64::solvers::lu_by_panels_has_a_small_residual", lu_by_panels::<f64>);
    group.add("c32::solvers::lu_by_panels_has_a_small_residual", lu_by_panels::<C32>);
    group.add("c64::solvers::lu_by_panels_has_a_small_residual", lu_by_panels::<C64>);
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

/// The rules of range, accuracy, rank and independence. The orders reach each form of each algorithm.
fn hard_cases<T: Number<Real: Number>, E: Executor>(group: &mut Group<E>, is_sampled: bool) {
    let orders = match (is_sampled, T::NAME) {
        (false, _) => vec![1, 2, 3, 4, 7, 18, 36],
        (true, "f32") => vec![3, 7, 36],
        (true, "f64") => vec![2, 4, 18, 70],
        (true, "c32") => vec![2, 18],
        (true, _) => vec![3, 7],
    };
    let orders = Vec::from_iter(orders.into_iter().filter(|&n| n <= largest_order()));
    let name = |test: &str| format!("{}::solvers::{test}", T::NAME);
    for routine in Routine::ALL {
        let (own, lower) = (orders.clone(), format!("{routine:?}").to_lowercase());
        group.add(name(&format!("{lower}_of_an_item_ignores_its_batch")), move |exec: &E| {
            own.iter().try_for_each(|&n| independence::solver(&Subject::new::<T>(exec), routine, n))
        });
        if routine.is_in_lapack() {
            let own = orders.clone();
            group.add_needing(
                lapack::load().map_err(|why| crate::harness::Missing::new("netlib", why)),
                name(&format!("{lower}_is_as_good_as_netlib")),
                move |exec: &E| {
                    own.iter()
                        .try_for_each(|&n| accuracy::check(&Subject::new::<T>(exec), routine, n))
                },
            );
        }
    }
    // A chain has formulas of its own for these, up to order 4.
    let small = Vec::from_iter(orders.iter().copied().filter(|&n| n <= 4));
    for routine in Routine::ALL.into_iter().filter(|routine| routine.has_formulas()) {
        let (own, netlib) = (
            small.clone(),
            lapack::load().map_err(|why| crate::harness::Missing::new("netlib", why)),
        );
        group.add_needing(
            netlib,
            name(&format!("{routine:?}_in_a_chain_is_as_good_as_netlib").to_lowercase()),
            move |exec: &E| {
                own.iter()
                    .try_for_each(|&n| accuracy::check(&Subject::in_chains::<T>(exec), routine, n))
            },
        );
    }
    group.add(name("subnormal_systems_are_solved_exactly_in_chains"), |exec: &E| {
        accuracy::subnormal_systems(&Subject::in_chains::<T>(exec))
    });
    group.add(name("small_deficient_items_are_handled_in_chains"), |exec: &E| {
        let subject = Subject::in_chains::<T>(exec);
        accuracy::deficient_items_of(&subject, &[3])
            .and_then(|()| rank::dependent_columns_of(&subject, &[4]))
    });
    type Check = fn(&Subject) -> Result<()>;
    let checks: [(&str, Check); _] = [
        ("subnormal_systems_are_solved_exactly", accuracy::subnormal_systems),
        ("rank_deficient_graded_items_converge", accuracy::deficient_items_converge),
        ("dependent_columns_are_reported_in_any_order", rank::dependent_columns),
        ("independent_columns_are_solved_at_any_length", rank::independent_columns),
        ("products_of_an_item_ignore_its_batch", independence::products),
    ];
    for (test, check) in checks {
        group.add(name(test), move |exec: &E| check(&Subject::new::<T>(exec)));
    }
    group.add(name("chains_of_an_item_ignore_its_batch"), independence::chains::<T>);
}

/// `TEAMBLAS_LARGEST`, which keeps the tests short enough for a sanitizer.
fn largest_order() -> usize {
    std::env::var("TEAMBLAS_LARGEST").map_or(usize::MAX, |n| n.parse().unwrap())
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
        ("log_determinant", condition::log_determinant),
        ("lu_rcond", condition::lu),
        ("cholesky_rcond", condition::cholesky),
        ("ldl", indefinite::ldl),
        ("syrk", indefinite::syrk),
        ("band_lu", banded::lu),
        ("band_lu_on_one_side", banded::one_sided),
        ("band_cholesky", banded::cholesky),
        ("tridiagonal_solve", banded::tridiagonal),
        ("block_tridiagonal_lu", banded::blocks),
        ("pivoted_qr", pivoted::qr),
        ("least_norm", pivoted::least_norm),
        ("generalised_eigh", composite::generalised_eigh),
        ("polar", composite::polar),
        ("sums", products::sums),
        ("updates", products::updates),
        ("integrate", products::integrate),
    ];
    let name = |test: &str| format!("{}::solvers::{test}", T::NAME);
    for (test, check) in checks {
        let sizes = sizes.clone();
        group.add(name(&format!("{test}_is_right_at_each_size")), move |exec: &E| {
            // Each executor and scalar type draws other layouts and options.
            let words = format!("{}{test}{}", exec.to_string().split(',').next().unwrap(), T::NAME);
            let seed =
                words.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(131) ^ u64::from(byte));
            sizes
                .into_iter()
                .zip(seed..)
                .filter(|&(n, _)| n <= largest_order())
                .try_for_each(|(n, seed)| check(&Case::new(exec, n, seed)))
        });
    }
    group.add(name("dots_of_whole_numbers_are_exact"), products::dots_are_exact::<T>);
    group.add(name("mixed_products_are_right"), mixed::multiplies::<T>);
    group.add(name("mixed_systems_are_solved"), mixed::solves::<T>);
    group.add(name("mixed_inverses_and_triangles_are_right"), mixed::inverts_and_substitutes::<T>);
    group.add(name("mixed_qr_is_right"), mixed::triangulates::<T>);
    group.add(name("chains_agree_with_teams"), |exec: &E| {
        levels::chains_agree(exec, &levels::dense::<T>())
    });
    group.add(name("structured_chains_agree_with_teams"), |exec: &E| {
        levels::chains_agree(exec, &structured::program::<T>())
    });
}
