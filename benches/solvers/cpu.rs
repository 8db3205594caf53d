//! The peers on one CPU core: OpenBLAS with its LAPACK, and faer, each called once for every item.

use std::ffi::c_int;

use anyhow::{Context, Result};
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt;
use faer::linalg::lu::partial_pivoting as lu;
use faer::{MatMut, Par};
use libloading::Library;
use teamblas::Cpu;

use crate::problem::{Contestant, Operation, Ours, check, race, seconds};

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
        })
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

pub fn cell(
    cpu: &Cpu,
    lapack: &Lapack,
    operation: Operation,
    n: usize,
) -> Result<(f64, Option<f64>)> {
    let count = (BYTES / (8 * n * n)).max(16) / 8 * 8;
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
                    .chunks_mut(n * n)
                    .zip(b.as_mut_slice().chunks_mut(n))
                    .zip(pivots.chunks_mut(n));
                items.for_each(|((a, b), pivots)| way(a, b, pivots));
            };
            if operation == Operation::LuSolve {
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
    let times = race(
        &mut contestants,
        if matches!(operation, Operation::Eigh | Operation::Svd) { 9 } else { 101 },
    );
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
