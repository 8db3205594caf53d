//! What can be checked of the jobs' kernels without a GPU.

use rayon::prelude::*;

use super::{Arrangement, Shape, generate, long_dot, scaling};
use crate::backend::cuda::generated_tests::{CARDS, compile};
use crate::descriptor::{Content, Job, Routine, Slot, Usage};
use crate::ops::lowering::lowered;
use crate::scalar::ScalarKind;
use crate::view::Axis;

fn every_routine(scalar: ScalarKind, n: usize) -> Vec<Job> {
    use {Content::*, Routine::*, Usage::*};
    let slot = |content, usage, rows: usize, cols: usize| {
        let axes = [Axis::new(rows, cols as isize), Axis::new(cols, 1), Axis::UNIT];
        Slot {
            content,
            usage,
            axes,
            steps: [(rows * cols) as isize, 0],
            conjugated: usage == Read,
            ..Slot::ABSENT
        }
    };
    let [read, write, update] = [Read, Write, Update].map(|usage| slot(Scalars, usage, n, n));
    let (number, result, vector, values) = (
        slot(Scalars, Number, 1, 1),
        slot(Scalars, Write, 1, 1),
        slot(Scalars, Update, n, 1),
        slot(Reals, Write, n, 1),
    );
    let (work, pivots) = (|cols| slot(Scalars, Work, n, cols), |usage| slot(Pivots, usage, n, 1));
    let (beside, rank, tolerance) =
        (slot(Scalars, Read, n - 1, 1), slot(Pivots, Write, 1, 1), slot(Reals, Number, 1, 1));
    [
        lowered(Lu, [update]),
        lowered(LuSolve { transposed: true }, [read, slot(Pivots, Read, n, 1), update]),
        lowered(Solve, [update, slot(Pivots, Write, n, 1), vector]),
        lowered(Invert, [update, result]),
        lowered(Determinant, [read, result]),
        lowered(Cholesky, [update]),
        lowered(CholeskySolve, [read, vector]),
        lowered(Trsm { upper: true, unit: false }, [read, update, number]),
        lowered(Trmm { upper: false, unit: true }, [read, update, number]),
        lowered(Qr, [update, vector]),
        lowered(ApplyQ { adjoint: true }, [read, slot(Scalars, Read, n, 1), vector]),
        lowered(LeastSquares, [slot(Scalars, Update, n - 1, n), vector]),
        lowered(Eigh, [read, values, write]),
        lowered(Svd, [read, write, values, write]),
        lowered(Svd, [read, Slot::ABSENT, values]),
        lowered(LogDeterminant, [read, result, slot(Reals, Write, 1, 1)]),
        lowered(Rcond { cholesky: n > 3 }, [read, slot(Reals, Write, 1, 1), work(1)]),
        lowered(Syrk { hermitian: true }, [read, update, number, number]),
        lowered(Ldl { hermitian: true }, [update, pivots(Write)]),
        lowered(LdlSolve { hermitian: false }, [read, pivots(Read), vector]),
        lowered(BandLu { below: 1 }, [slot(Scalars, Update, 4, n), pivots(Write)]),
        lowered(
            BandLuSolve { below: 3, transposed: true },
            [slot(Scalars, Read, 9, n), pivots(Read), vector],
        ),
        lowered(BandCholesky { upper: true }, [slot(Scalars, Update, 2, n)]),
        lowered(BandCholeskySolve { upper: false }, [read, vector]),
        lowered(TridiagonalSolve, [slot(Scalars, Read, n, 1), beside, beside, vector, work(3)]),
        lowered(
            BlockLu,
            [slot(Scalars, Update, 2 * n, n), read, update, slot(Pivots, Write, 2 * n, 1)],
        ),
        lowered(
            BlockLuSolve { transposed: true },
            [slot(Scalars, Read, n, 1), beside, beside, pivots(Read), vector],
        ),
        lowered(PivotedQr, [update, vector, pivots(Write), rank, tolerance]),
        lowered(LeastNorm, [update, vector, rank, tolerance, work(2), pivots(Work)]),
        lowered(GeneralisedEigh, [read, read, values, write, work(n), work(n)]),
        lowered(
            Polar { wide: false },
            [read, write, write, work(n), slot(Reals, Work, n, 1), work(n)],
        ),
        lowered(Dot, [read, read, result]),
        lowered(Norm, [read, slot(Reals, Write, 1, 1)]),
        lowered(Axpy, [read, update, number]),
        lowered(Copy, [read, write]),
        lowered(Copy, [read, Slot { is_listed: true, ..write }]),
        lowered(Fill, [write, number]),
        lowered(Times, [read, read, write]),
        lowered(
            Product,
            [read, read, update, slot(Scalars, Read, 1, 1), number, slot(Scalars, Read, n, 1)],
        ),
    ]
    .map(|lowered| {
        lowered.map(|(routine, slots)| Job::new(routine, scalar, slots, [9, 1])).unwrap()
    })
    .into()
}

#[test]
#[ignore = "needs NVRTC"]
fn nvrtc_compiles_every_routine() {
    let cases = [(ScalarKind::F64, 3), (ScalarKind::C32, 10), (ScalarKind::F32, 300)];
    let jobs: Vec<_> = cases.into_iter().flat_map(|(scalar, n)| every_routine(scalar, n)).collect();
    jobs.par_iter().enumerate().for_each(|(i, job)| {
        let card = CARDS[i % 2];
        let of = |shape: Shape| {
            compile(card, &generate::source(&shape, &Arrangement::new(&shape, card)))
        };
        match job.routine {
            _ if job.is_one_array() => compile(card, &scaling::source(job)),
            Routine::Lu => of(Shape::class(job)),
            Routine::Dot => {
                [true, false]
                    .into_iter()
                    .for_each(|is_first| compile(card, &long_dot::source(job, is_first)));
                of(Shape::uniform(job))
            }
            _ => of(Shape::uniform(job)),
        }
    });
}

#[test]
fn every_block_is_whole_warps_within_the_shared_memory() {
    for scalar in [ScalarKind::F32, ScalarKind::F64, ScalarKind::C64] {
        for job in (1..260).flat_map(|n| every_routine(scalar, n)) {
            for shape in [Shape::uniform(&job), Shape::class(&job)] {
                let Arrangement { team, items, shared_bytes, .. } =
                    Arrangement::new(&shape, CARDS[0]);
                assert!(
                    team * items % 32 == 0 && team * items <= 256 && (items == 1 || team <= 32),
                    "{shape:?}"
                );
                assert!(shared_bytes < CARDS[0].shared_memory, "{shape:?}");
            }
        }
    }
}
