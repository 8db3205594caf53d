//! The C interface's calls on arrays of pointers, beside its strided calls and, on a GPU, beside cuBLAS's calls on pointers.

#[path = "compare/backend.rs"]
mod backend;
#[allow(dead_code)]
#[path = "compare/race.rs"]
mod race;

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::time::Instant;

use anyhow::Result;
use backend::Backend;
use clap::{Parser, ValueEnum};
use teamblas as _;

type Context = *mut c_void;
type Table = *const *mut f64;
const COLUMN_MAJOR: c_int = 102;
const LETTERS: [c_int; 2] = [b'N' as _, b'L' as _];

#[rustfmt::skip]
unsafe extern "C" {
    fn teamblas_create_cpu(ctx: *mut Context, threads: c_int) -> c_int;
    #[cfg(feature = "cuda")]
    fn teamblas_create_cuda(ctx: *mut Context, device: c_int, stream: *mut c_void) -> c_int;
    fn teamblas_synchronize(ctx: Context) -> c_int;
    fn teamblas_malloc(ctx: Context, memory: *mut *mut c_void, bytes: i64) -> c_int;
    fn teamblas_free(ctx: Context, memory: *mut c_void) -> c_int;
    fn teamblas_memcpy(ctx: Context, to: *mut c_void, from: *const c_void, bytes: i64) -> c_int;
    fn teamblas_dgemm_batch_strided(ctx: Context, layout: c_int, transa: c_int, transb: c_int, m: i64, n: i64, k: i64, alpha: f64, a: *mut f64, lda: i64, stride_a: i64, b: *mut f64, ldb: i64, stride_b: i64, beta: f64, c: *mut f64, ldc: i64, stride_c: i64, batch: i64) -> c_int;
    fn teamblas_dgemm_batched(ctx: Context, layout: c_int, transa: c_int, transb: c_int, m: i64, n: i64, k: i64, alpha: f64, a: Table, lda: i64, b: Table, ldb: i64, beta: f64, c: Table, ldc: i64, batch: i64) -> c_int;
    fn teamblas_dgemv_batch_strided(ctx: Context, layout: c_int, trans: c_int, m: i64, n: i64, alpha: f64, a: *mut f64, lda: i64, stride_a: i64, x: *mut f64, incx: i64, stride_x: i64, beta: f64, y: *mut f64, incy: i64, stride_y: i64, batch: i64) -> c_int;
    fn teamblas_dgemv_batched(ctx: Context, layout: c_int, trans: c_int, m: i64, n: i64, alpha: f64, a: Table, lda: i64, x: Table, incx: i64, beta: f64, y: Table, incy: i64, batch: i64) -> c_int;
    fn teamblas_dtrsm_batch_strided(ctx: Context, layout: c_int, side: c_int, uplo: c_int, trans: c_int, diag: c_int, m: i64, n: i64, alpha: f64, a: *mut f64, lda: i64, stride_a: i64, b: *mut f64, ldb: i64, stride_b: i64, batch: i64) -> c_int;
    fn teamblas_dtrsm_batched(ctx: Context, layout: c_int, side: c_int, uplo: c_int, trans: c_int, diag: c_int, m: i64, n: i64, alpha: f64, a: Table, lda: i64, b: Table, ldb: i64, batch: i64) -> c_int;
    fn teamblas_dgetrf_batch_strided(ctx: Context, m: i64, n: i64, a: *mut f64, lda: i64, stride_a: i64, ipiv: *mut i32, stride_ipiv: i64, batch: i64, info: *mut i32) -> c_int;
    fn teamblas_dgetrf_batched(ctx: Context, m: i64, n: i64, a: Table, lda: i64, ipiv: *mut i32, batch: i64, info: *mut i32) -> c_int;
    fn teamblas_dpotrf_batch_strided(ctx: Context, uplo: c_int, n: i64, a: *mut f64, lda: i64, stride_a: i64, batch: i64, info: *mut i32) -> c_int;
    fn teamblas_dpotrf_batched(ctx: Context, uplo: c_int, n: i64, a: Table, lda: i64, batch: i64, info: *mut i32) -> c_int;
    fn teamblas_dgeinv_batch_strided(ctx: Context, n: i64, a: *mut f64, lda: i64, stride_a: i64, batch: i64, info: *mut i32) -> c_int;
    fn teamblas_dgeinv_batched(ctx: Context, n: i64, a: Table, lda: i64, batch: i64, info: *mut i32) -> c_int;
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Routine {
    Gemm,
    Gemv,
    Trsm,
    Getrf,
    Potrf,
    Geinv,
}

/// Memory of a context.
struct Memory<T>(Context, *mut T, i64);

impl<T> Memory<T> {
    fn new(ctx: Context, values: &[T]) -> Self {
        let (mut start, bytes) = (null_mut(), size_of_val(values) as i64);
        // SAFETY: both sides of the copy have this many bytes.
        unsafe {
            assert_eq!(teamblas_malloc(ctx, &mut start, bytes), 0);
            assert_eq!(teamblas_memcpy(ctx, start, values.as_ptr().cast(), bytes), 0);
        }
        Self(ctx, start.cast(), bytes)
    }
}

impl<T> Drop for Memory<T> {
    fn drop(&mut self) {
        // SAFETY: the context gave it.
        unsafe { teamblas_free(self.0, self.1.cast()) };
    }
}

/// Three operands of positive definite matrices, whose start serves as vectors too.
struct Batch {
    ctx: Context,
    n: i64,
    count: i64,
    original: Memory<f64>,
    operands: [Memory<f64>; 3],
    pivots: Memory<i32>,
    info: Memory<i32>,
}

impl Batch {
    fn new(ctx: Context, n: usize, count: usize) -> Self {
        let mut values = race::random(n * n * count, 1);
        for item in values.chunks_mut(n * n) {
            item.iter_mut().step_by(n + 1).for_each(|x| *x += n as f64 + 1.0);
        }
        Self {
            ctx,
            n: n as i64,
            count: count as i64,
            original: Memory::new(ctx, &values),
            operands: [(); 3].map(|()| Memory::new(ctx, &values)),
            pivots: Memory::new(ctx, &vec![0; n * count]),
            info: Memory::new(ctx, &vec![0; count]),
        }
    }

    /// The addresses of the items, in this order.
    fn tables(&self, routine: Routine, order: &[usize]) -> [Memory<*mut f64>; 3] {
        [0, 1, 2].map(|x| {
            let len =
                (self.n * if routine == Routine::Gemv && x > 0 { 1 } else { self.n }) as usize;
            let address = |item: &usize| self.operands[x].1.wrapping_add(item * len);
            Memory::new(self.ctx, &Vec::from_iter(order.iter().map(address)))
        })
    }

    /// The seconds of one call on fresh operands.
    fn time(&self, call: &dyn Fn()) -> f64 {
        // SAFETY: the operands have the original's size.
        unsafe {
            for Memory(ctx, to, bytes) in &self.operands {
                assert_eq!(teamblas_memcpy(*ctx, to.cast(), self.original.1.cast(), *bytes), 0);
            }
            assert_eq!(teamblas_synchronize(self.ctx), 0);
            let start = Instant::now();
            call();
            assert_eq!(teamblas_synchronize(self.ctx), 0);
            start.elapsed().as_secs_f64()
        }
    }

    #[rustfmt::skip]
    fn strided(&self, routine: Routine) {
        let (&Self { ctx, n, count, .. }, [plain, lower]) = (self, LETTERS);
        let ([a, b, c], len, info) = (self.operands.each_ref().map(|x| x.1), n * n, self.info.1);
        // SAFETY: each operand has `count` items of these sizes.
        assert_eq!(0, unsafe { match routine {
            Routine::Gemm => teamblas_dgemm_batch_strided(ctx, COLUMN_MAJOR, plain, plain, n, n, n, 1.0, a, n, len, b, n, len, 0.0, c, n, len, count),
            Routine::Gemv => teamblas_dgemv_batch_strided(ctx, COLUMN_MAJOR, plain, n, n, 1.0, a, n, len, b, 1, n, 0.0, c, 1, n, count),
            Routine::Trsm => teamblas_dtrsm_batch_strided(ctx, COLUMN_MAJOR, lower, lower, plain, plain, n, n, 1.0, a, n, len, b, n, len, count),
            Routine::Getrf => teamblas_dgetrf_batch_strided(ctx, n, n, a, n, len, self.pivots.1, n, count, info),
            Routine::Potrf => teamblas_dpotrf_batch_strided(ctx, lower, n, a, n, len, count, info),
            Routine::Geinv => teamblas_dgeinv_batch_strided(ctx, n, a, n, len, count, info),
        } });
    }

    #[rustfmt::skip]
    fn listed(&self, routine: Routine, tables: &[Memory<*mut f64>; 3]) {
        let (&Self { ctx, n, count, .. }, [plain, lower]) = (self, LETTERS);
        let ([a, b, c], info) = (tables.each_ref().map(|x| x.1.cast_const()), self.info.1);
        // SAFETY: each table has the addresses of `count` different items of these sizes.
        assert_eq!(0, unsafe { match routine {
            Routine::Gemm => teamblas_dgemm_batched(ctx, COLUMN_MAJOR, plain, plain, n, n, n, 1.0, a, n, b, n, 0.0, c, n, count),
            Routine::Gemv => teamblas_dgemv_batched(ctx, COLUMN_MAJOR, plain, n, n, 1.0, a, n, b, 1, 0.0, c, 1, count),
            Routine::Trsm => teamblas_dtrsm_batched(ctx, COLUMN_MAJOR, lower, lower, plain, plain, n, n, 1.0, a, n, b, n, count),
            Routine::Getrf => teamblas_dgetrf_batched(ctx, n, n, a, n, self.pivots.1, count, info),
            Routine::Potrf => teamblas_dpotrf_batched(ctx, lower, n, a, n, count, info),
            Routine::Geinv => teamblas_dgeinv_batched(ctx, n, a, n, count, info),
        } });
    }

    /// It has no Cholesky factorisation. Its inverse is for sides to 32.
    #[cfg(feature = "cuda")]
    #[rustfmt::skip]
    fn cublas(&self, blas: &cudarc::cublas::CudaBlas, routine: Routine, tables: &[Memory<*mut f64>; 3]) {
        use cudarc::cublas::sys::{self, cublasDiagType_t, cublasFillMode_t, cublasOperation_t, cublasSideMode_t};
        let (handle, n, count, plain) = (*blas.handle(), self.n as c_int, self.count as c_int, cublasOperation_t::CUBLAS_OP_N);
        let ([a, b, c], info) = (tables.each_ref().map(|x| x.1.cast_const()), self.info.1);
        // SAFETY: each table has the addresses of `count` different items of these sizes.
        unsafe { match routine {
            Routine::Gemm => sys::cublasDgemmBatched(handle, plain, plain, n, n, n, &1.0, a.cast(), n, b.cast(), n, &0.0, c, n, count),
            Routine::Gemv => sys::cublasDgemvBatched(handle, plain, n, n, &1.0, a.cast(), n, b.cast(), 1, &0.0, c, 1, count),
            Routine::Trsm => sys::cublasDtrsmBatched(handle, cublasSideMode_t::CUBLAS_SIDE_LEFT, cublasFillMode_t::CUBLAS_FILL_MODE_LOWER, plain, cublasDiagType_t::CUBLAS_DIAG_NON_UNIT, n, n, &1.0, a.cast(), n, b, n, count),
            Routine::Getrf => sys::cublasDgetrfBatched(handle, n, a, n, self.pivots.1, info, count),
            Routine::Geinv => sys::cublasDmatinvBatched(handle, n, a.cast(), n, c, n, info, count),
            Routine::Potrf => unreachable!(),
        } }.result().unwrap();
    }
}

/// Times the calls on arrays of pointers, in f64 and from memory.
#[derive(Parser)]
struct Options {
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,
    #[arg(long, value_delimiter = ',', default_value = "3,8,16,32")]
    sides: Vec<usize>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let (options, mut ctx) = (Options::parse(), null_mut());
    // Ours and cuBLAS share the default stream.
    #[cfg(feature = "cuda")]
    let mut blas = None;
    // SAFETY: the calls only write the context's address.
    let (code, len) = unsafe {
        match options.backend {
            Backend::Cpu => (teamblas_create_cpu(&mut ctx, 1), 8 << 20),
            #[cfg(feature = "cuda")]
            Backend::Cuda => {
                let stream = cudarc::driver::CudaContext::new(0)?.default_stream();
                blas = Some(cudarc::cublas::CudaBlas::new(stream)?);
                (teamblas_create_cuda(&mut ctx, 0, null_mut()), 32 << 20)
            }
        }
    };
    anyhow::ensure!(code == 0, "the backend is not available");
    println!("Each cell is for pointers in the items' order, and then for shuffled ones.\n");
    println!(
        "| Routine | n | Time over the strided call's | Speed over cuBLAS's |\n| --- | ---: | ---: | ---: |"
    );
    for &n in &options.sides {
        let batch = Batch::new(ctx, n, len / (n * n));
        let in_order = Vec::from_iter(0..batch.count as usize);
        let mut shuffled = in_order.clone();
        fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
        for &routine in Routine::value_variants() {
            let (batch, tables) =
                (&batch, [&in_order, &shuffled].map(|x| batch.tables(routine, x)));
            let mut calls: Vec<Box<dyn Fn()>> = vec![Box::new(|| batch.strided(routine))];
            for tables in &tables {
                calls.push(Box::new(move || batch.listed(routine, tables)));
            }
            #[cfg(feature = "cuda")]
            if let Some(blas) = &blas
                && routine != Routine::Potrf
                && (routine != Routine::Geinv || n <= 32)
            {
                for tables in &tables {
                    calls.push(Box::new(move || batch.cublas(blas, routine, tables)));
                }
            }
            // The first round compiles the kernels.
            let round = |_| Vec::from_iter(calls.iter().map(|call| batch.time(call)));
            let rounds = Vec::from_iter((0..6).map(round));
            let time = |x: usize| race::median(rounds[1..].iter().map(|round| round[x]).collect());
            let pair = |[a, b, c, d]: [usize; 4]| {
                format!("{:.2}, {:.2}", time(a) / time(b), time(c) / time(d))
            };
            let peer = if calls.len() > 3 { pair([3, 1, 4, 2]) } else { String::new() };
            println!("| {routine:?} | {n} | {} | {peer} |", pair([1, 0, 2, 0]));
        }
    }
    Ok(())
}
