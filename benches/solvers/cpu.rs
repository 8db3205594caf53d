//! The peers on one CPU core: OpenBLAS with its LAPACK, faer, and for the smallest inverses a plain loop. Each is called
//! once for every item.

use std::ffi::c_int;

use anyhow::{Context, Result};
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt;
use faer::linalg::lu::partial_pivoting as lu;
use faer::{MatMut, Par};
use libloading::Library;
use multiversion::multiversion;
use teamblas::Cpu;

use crate::problem::{BLOCKS, Contestant, Operation, Ours, WIDTH, check, race, seconds};

/// The matrices of a batch take this much, or are sixteen.
const BYTES: usize = 256 << 10;

pub struct Lapack(Library);

/// Does its work on A, b and the pivots of one item.
type Way<'a> = Box<dyn FnMut(&mut [f64], &mut [f64], &mut [c_int]) + 'a>;

/// A way that calls Fortran routines, each of whose arguments is a pointer. Two string lengths follow them.
macro_rules! calls {
    ($lapack:ident, |$a:ident, $b:ident, $pivots:ident| $($first:expr;)? => $($name:ident($($argument:expr),+));+) => {{
        // SAFETY: these are the routines' arguments in their order, and each array is as long as they need.
        unsafe {
            $(let $name = *$lapack.0.get::<unsafe extern "C" fn($(calls!(@type $argument),)+ usize, usize, usize)>(concat!(stringify!($name), "_"))?;)+
            Box::new(move |$a: &mut [f64], $b: &mut [f64], $pivots: &mut [c_int]| {
                $($first;)?
                #[allow(unused_variables)]
                let ($a, $b, $pivots) = ($a.as_mut_ptr(), $b.as_mut_ptr(), $pivots.as_mut_ptr());
                $($name($(<*const _>::cast($argument),)+ 1, 1, 1);)+
            })
        }
    }};
    (@type $argument:expr) => { *const u8 };
}

impl Lapack {
    pub fn load() -> Result<Self> {
        let path = std::env::var("OPENBLAS")
            .context("set OPENBLAS to its library, as scripts/compare.sh does")?;
        // SAFETY: the library's initialisers are sound to run.
        Ok(Self(unsafe { Library::new(path) }?))
    }

    fn way(&self, operation: Operation, order: usize) -> Result<Way<'_>> {
        let (n, len, mut status) =
            (order as c_int, 4 * (order * order + 64 * order) as c_int, [0 as c_int]);
        let [mut work, mut u, mut v] = [(); 3].map(|()| vec![0.0_f64; len as usize]);
        macro_rules! info {
            () => {
                status.as_mut_ptr()
            };
        }
        Ok(match operation {
            Operation::Lu => calls!(self, |a, b, p| => dgetrf(&n, &n, a, &n, p, info!())),
            Operation::Solve => calls!(self, |a, b, p| => dgesv(&n, &1, a, &n, p, b, &n, info!())),
            Operation::LuSolve => {
                calls!(self, |a, b, p| => dgetrs(&b'N', &n, &1, a, &n, p, b, &n, info!()))
            }
            Operation::Invert => {
                calls!(self, |a, b, p| => dgetrf(&n, &n, a, &n, p, info!()); dgetri(&n, a, &n, p, work.as_mut_ptr(), &len, info!()))
            }
            Operation::Cholesky => calls!(self, |a, b, p| => dpotrf(&b'L', &n, a, &n, info!())),
            Operation::Trsm => {
                calls!(self, |a, b, p| => dtrsv(&b'L', &b'N', &b'N', &n, a, &n, b, &1))
            }
            Operation::Qr => {
                calls!(self, |a, b, p| => dgeqrf(&n, &n, a, &n, b, work.as_mut_ptr(), &len, info!()))
            }
            Operation::LeastSquares => {
                calls!(self, |a, b, p| => dgels(&b'N', &n, &n, &1, a, &n, b, &n, work.as_mut_ptr(), &len, info!()))
            }
            Operation::Eigh => {
                calls!(self, |a, b, p| => dsyev(&b'V', &b'L', &n, a, &n, b, work.as_mut_ptr(), &len, info!()))
            }
            Operation::Svd => {
                calls!(self, |a, b, p| => dgesvd(&b'S', &b'S', &n, &n, a, &n, b, u.as_mut_ptr(), &n, v.as_mut_ptr(), &n, work.as_mut_ptr(), &len, info!()))
            }
            Operation::Integrate => {
                calls!(self, |a, b, p| weigh(a, b, &mut u); => dgemm(&b'N', &b'T', &n, &n, &n, &1.0, u.as_ptr(), &n, a, &n, &0.0, v.as_mut_ptr(), &n))
            }
            Operation::Dot => calls!(self, |a, b, p| => ddot(&(n * n), a, &1, a, &1)),
            Operation::Ldl => {
                calls!(self, |a, b, p| => dsytrf(&b'L', &n, a, &n, p, work.as_mut_ptr(), &len, info!()); dsytrs(&b'L', &n, &1, a, &n, p, b, &n, info!()))
            }
            Operation::LeastNorm => {
                calls!(self, |a, b, p| p.fill(0); => dgelsy(&n, &n, &1, a, &n, b, &n, p, &1e-14, v.as_mut_ptr(), work.as_mut_ptr(), &len, info!()))
            }
            Operation::Band => {
                let width = WIDTH as c_int;
                calls!(self, |a, b, p| => dgbsv(&n, &width, &width, &1, a, &(3 * width + 1), p, b, &n, info!()))
            }
            Operation::Tridiagonal => {
                calls!(self, |a, b, p| => dgtsv(&n, &1, a.add(1), a.add(order), a.add(2 * order), a.add(3 * order), &n, info!()))
            }
            Operation::BandCholesky => {
                calls!(self, |a, b, p| => dptsv(&n, &1, a, a.add(order), b, &n, info!()))
            }
            Operation::Blocks => self.blocks(order)?,
            Operation::PivotedQr => {
                calls!(self, |a, b, p| p.fill(0); => dgeqp3(&n, &n, a, &n, p, b, work.as_mut_ptr(), &len, info!()))
            }
            Operation::GeneralisedEigh => {
                calls!(self, |a, b, p| => dsygv(&1, &b'V', &b'L', &n, a, &n, a.add(order * order), &n, b, work.as_mut_ptr(), &len, info!()))
            }
            // It leaves out the product that makes H.
            Operation::Polar => {
                calls!(self, |a, b, p| => dgesvd(&b'S', &b'S', &n, &n, a, &n, b, u.as_mut_ptr(), &n, v.as_mut_ptr(), &n, work.as_mut_ptr(), &len, info!());
                    dgemm(&b'N', &b'N', &n, &n, &n, &1.0, u.as_ptr(), &n, v.as_ptr(), &n, &0.0, a, &n))
            }
            // It is given the norm, which we find.
            Operation::Rcond => {
                calls!(self, |a, b, p| => dgecon(&b'1', &n, a, &n, &b.read(), b, work.as_mut_ptr(), v.as_mut_ptr(), info!()))
            }
            Operation::LogDeterminant => {
                let mut factor = self.way(Operation::Lu, order)?;
                Box::new(move |a, b, pivots| {
                    factor(a, b, pivots);
                    b[0] = a.iter().step_by(order + 1).map(|pivot| pivot.abs().ln()).sum();
                })
            }
            Operation::Syrk => {
                calls!(self, |a, b, p| => dsyrk(&b'L', &b'N', &n, &n, &1.0, a, &n, &0.0, v.as_mut_ptr(), &n))
            }
        })
    }

    /// The steps that we take, each as a call. They are given A from a block's first row on.
    fn blocks(&self, order: usize) -> Result<Way<'_>> {
        let (n, lda, mut status) = (order as c_int, (BLOCKS * order) as c_int, [0 as c_int]);
        let [main, above, x] = [1, 2, 3].map(|part| part * BLOCKS * order * order);
        let (no, mut more) = (&b'N', status);
        let mut update: Way = calls!(self, |a, b, p| => dgemm(no, no, &n, &n, &n, &-1.0, a.add(order), &lda, a.add(above), &lda, &1.0, a.add(main + order), &lda);
            dgemv(no, &n, &n, &-1.0, a.add(order), &lda, a.add(x), &1, &1.0, a.add(x + order), &1));
        let mut solve: Way = calls!(self, |a, b, p| => dgesv(&n, &(n + 1), a.add(main), &lda, p, a.add(above), &lda, status.as_mut_ptr()));
        let mut last: Way = calls!(self, |a, b, p| => dgesv(&n, &1, a.add(main), &lda, p, a.add(x), &lda, more.as_mut_ptr()));
        let mut back: Way = calls!(self, |a, b, p| => dgemv(no, &n, &n, &-1.0, a.add(above), &lda, a.add(x + order), &1, &1.0, a.add(x), &1));
        Ok(Box::new(move |a, b, pivots| {
            let starts = (0..BLOCKS - 1).map(|block| block * order);
            for start in starts.clone() {
                solve(&mut a[start..], b, pivots);
                update(&mut a[start..], b, pivots);
            }
            last(&mut a[(BLOCKS - 1) * order..], b, pivots);
            starts.rev().for_each(|start| back(&mut a[start..], b, pivots));
        }))
    }
}

fn weigh(a: &[f64], weights: &[f64], target: &mut [f64]) {
    for ((column, weight), target) in
        a.chunks(weights.len()).zip(weights).zip(target.chunks_mut(weights.len()))
    {
        target.iter_mut().zip(column).for_each(|(target, x)| *target = x * weight);
    }
}

fn faer(operation: Operation, n: usize) -> Option<Way<'static>> {
    let (mut space, mut rows, mut inverse) =
        (MemBuffer::new(StackReq::new::<f64>(64 * n + 1024)), vec![0_u32; n], vec![0_u32; n]);
    match operation {
        Operation::Lu | Operation::Solve => Some(Box::new(move |a, b, _| {
            let (mut a, stack) =
                (MatMut::from_column_major_slice_mut(a, n, n), MemStack::new(&mut space));
            let (_, rows) = lu::factor::lu_in_place(
                a.as_mut(),
                &mut rows,
                &mut inverse,
                Par::Seq,
                stack,
                Default::default(),
            );
            if operation == Operation::Solve {
                lu::solve::solve_in_place(
                    a.as_ref(),
                    a.as_ref(),
                    rows,
                    MatMut::from_column_major_slice_mut(b, n, 1),
                    Par::Seq,
                    stack,
                );
            }
        })),
        Operation::Cholesky => Some(Box::new(move |a, _, _| {
            let (a, stack) =
                (MatMut::from_column_major_slice_mut(a, n, n), MemStack::new(&mut space));
            llt::factor::cholesky_in_place(
                a,
                Default::default(),
                Par::Seq,
                stack,
                Default::default(),
            )
            .unwrap();
        })),
        _ => None,
    }
}

/// A user's own inverse of 3 x 3 items with their determinants, with no checks, built for the widest vectors.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx2+fma", "x86_64+avx2+fma"))]
fn plain_inverses(items: &mut [[f64; 9]], determinants: &mut [f64]) {
    for (item, determinant) in items.iter_mut().zip(determinants) {
        let [a, b, c, d, e, f, g, h, i] = *item;
        let adjugate = [
            e * i - f * h,
            c * h - b * i,
            b * f - c * e,
            f * g - d * i,
            a * i - c * g,
            c * d - a * f,
            d * h - e * g,
            b * g - a * h,
            a * e - b * d,
        ];
        *determinant = a * adjugate[0] + b * adjugate[3] + c * adjugate[6];
        let inverse = 1.0 / *determinant;
        *item = adjugate.map(|entry| entry * inverse);
    }
}

pub fn cell(
    cpu: &Cpu,
    lapack: &Lapack,
    operation: Operation,
    n: usize,
) -> Result<(f64, Option<f64>)> {
    let count = (BYTES / (8 * operation.len(n))).max(16) / 8 * 8;
    let data = operation.data(n, count);
    let mut ours = Ours::new(cpu, operation, n, count, &data)?;
    let expected = ours.operands.each_ref().map(|x| x.as_slice().to_vec());
    let mut contestants: Vec<Contestant> = vec![Box::new(|| ours.time().unwrap())];
    for mut way in [lapack.way(operation, n)?].into_iter().chain(faer(operation, n)) {
        let (mut operands, mut pivots, mut factor, data) =
            (ours_like(cpu, &data)?, vec![0; count * n], lapack.way(Operation::Lu, n)?, &data);
        let mut run = move |expected: Option<&[Vec<f64>; 2]>| {
            (0..2).for_each(|x| operands[x].as_mut_slice().copy_from_slice(&data[x]));
            let [a, b] = &mut operands;
            let mut each = |way: &mut Way| {
                let items = a
                    .as_mut_slice()
                    .chunks_mut(operation.len(n))
                    .zip(b.as_mut_slice().chunks_mut(n))
                    .zip(pivots.chunks_mut(n));
                items.for_each(|((a, b), pivots)| way(a, b, pivots));
            };
            if operation == Operation::Rcond {
                let sum = |column: &[f64]| column.iter().map(|x| x.abs()).sum();
                each(
                    &mut (Box::new(move |a: &mut [f64], b: &mut [f64], _: &mut [c_int]| {
                        b[0] = a.chunks(n).map(sum).fold(0.0, f64::max)
                    }) as Way),
                );
            }
            if matches!(operation, Operation::LuSolve | Operation::Rcond) {
                each(&mut factor);
            }
            let time = seconds(|| each(&mut way));
            expected
                .zip(operation.result())
                .map_or(Ok(()), |(expected, x)| {
                    check(operation, n, &expected[x], operands[x].as_slice())
                })
                .map(|()| time)
        };
        run(Some(&expected))?;
        contestants.push(Box::new(move || run(None).unwrap()));
    }
    if (operation, n) == (Operation::Invert, 3) {
        let ([mut a, mut determinants], given) = (ours_like(cpu, &data)?, &data[0]);
        contestants.push(Box::new(move || {
            a.as_mut_slice().copy_from_slice(given);
            let time = seconds(|| {
                plain_inverses(a.as_mut_slice().as_chunks_mut().0, determinants.as_mut_slice())
            });
            check(operation, n, &expected[0], a.as_slice()).map(|()| time).unwrap()
        }));
    }
    let times = race(&mut contestants, if operation.is_spectral() { 9 } else { 101 });
    Ok((
        1e9 * times[0] / count as f64,
        times[1..].iter().map(|time| time / times[0]).reduce(f64::min),
    ))
}

/// Arrays that are aligned as ours are.
fn ours_like(
    cpu: &Cpu,
    [a, b]: &[Vec<f64>; 2],
) -> Result<[teamblas::Array<f64, teamblas::Static<1>>; 2]> {
    Ok([teamblas::Array::zeros(cpu, [a.len()])?, teamblas::Array::zeros(cpu, [b.len()])?])
}
