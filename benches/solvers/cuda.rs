//! The peers on a GPU: the batched routines of cuBLAS, cuSOLVER and cuSPARSE, and a triad as the memory ceiling.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use anyhow::Result;
use cudarc::cublas::CudaBlas;
use cudarc::cublas::sys::cublasFillMode_t::CUBLAS_FILL_MODE_LOWER as LOWER;
use cudarc::cublas::sys::cublasOperation_t::CUBLAS_OP_N as PLAIN;
use cudarc::cublas::sys::{self, cublasDiagType_t, cublasSideMode_t};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, LaunchConfig, PushKernelArg,
    result,
};
use libloading::Library;
use teamblas::Cuda;

use crate::problem::{BLOCKS, Contestant, Operation, Ours, WIDTH, check, race, seconds};

/// The entries of a batch's matrices: 512 MiB.
const LEN: usize = 64 << 20;
/// A batch repeats this many different items.
const DISTINCT: usize = 1 << 10;
/// The most items of a decomposition that is far from bound by memory.
const SPECTRAL_ITEMS: usize = 1 << 16;
/// The items of one call of `XsyevBatched`, which fails on a whole batch.
const EIGEN_CALL: usize = 1 << 14;

pub struct Peers {
    stream: Arc<CudaStream>,
    cublas: CudaBlas,
    cusolver: Library,
    cusparse: Library,
    /// The handle of cuSOLVER, its default parameters for Jacobi's eigenvalues, for the SVD and for its other calls, and the
    /// handle of cuSPARSE.
    handles: [*mut c_void; 5],
    triad: CudaFunction,
    /// A, b, and two for other results.
    arrays: [CudaSlice<f64>; 4],
}

/// Calls a function of cuSOLVER or cuSPARSE, whose arguments must have exactly the types that it takes.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr),+)) => {{
        let function = $library.get::<unsafe extern "C" fn($(call!(@type $argument)),+) -> c_int>(stringify!($name)).unwrap();
        assert_eq!(function($($argument),+), 0, stringify!($name));
    }};
    (@type $argument:expr) => { _ };
}

impl Peers {
    pub fn new() -> Result<Self> {
        let context = CudaContext::new(0)?;
        // SAFETY: these buffers are used on one stream.
        unsafe { context.disable_event_tracking() };
        let (stream, mut handles) = (context.new_stream()?, [null_mut::<c_void>(); 5]);
        // SAFETY: the library's initialisers are sound to run, and these are its functions' arguments.
        let (cusolver, cusparse) = unsafe {
            let library = Library::new("libcusolver.so.12")?;
            call!(library, cusolverDnCreate(&raw mut handles[0]));
            call!(library, cusolverDnSetStream(handles[0], stream.cu_stream()));
            call!(library, cusolverDnCreateSyevjInfo(&raw mut handles[1]));
            call!(library, cusolverDnCreateGesvdjInfo(&raw mut handles[2]));
            call!(library, cusolverDnCreateParams(&raw mut handles[3]));
            let sparse = Library::new("libcusparse.so.12")?;
            call!(sparse, cusparseCreate(&raw mut handles[4]));
            call!(sparse, cusparseSetStream(handles[4], stream.cu_stream()));
            (library, sparse)
        };
        let triad = context
            .load_module(cudarc::nvrtc::compile_ptx(include_str!("../compare/triad.cu"))?)?
            .load_function("triad")?;
        let zeros = || stream.alloc_zeros(LEN);
        Ok(Self {
            cublas: CudaBlas::new(stream.clone())?,
            cusolver,
            cusparse,
            handles,
            triad,
            arrays: [zeros()?, zeros()?, zeros()?, zeros()?],
            stream,
        })
    }

    pub fn cell(&self, gpu: &Cuda, operation: Operation, n: usize) -> Result<(f64, Option<f64>)> {
        let most = if operation.is_spectral() { SPECTRAL_ITEMS } else { usize::MAX };
        let (count, data) =
            ((LEN / operation.len(n)).min(most) / DISTINCT * DISTINCT, operation.data(n, DISTINCT));
        let mut ours = Ours::new(gpu, operation, n, count, &data)?;
        let (batch, mut sample) = (Batch::new(self, n, count, &data)?, Vec::new());
        if let Some(x) = operation.result() {
            let mut first = teamblas::Array::zeros(gpu, [data[x].len()])?;
            teamblas::axpy(
                gpu,
                1.0,
                ours.operands[x].view().slice(0, ..data[x].len())?,
                first.view_mut(),
            )?;
            sample = first.to_vec()?;
        }
        let mut contestants: Vec<Contestant> =
            vec![Box::new(|| self.time(|| self.triad())), Box::new(|| ours.time().unwrap())];
        for way in batch.ways(operation)? {
            let batch = &batch;
            let run = move || {
                batch.restore(operation);
                self.time(&way)
            };
            run();
            // Their inverses are not in place.
            if let Some(x) =
                operation.result().map(|x| if operation == Operation::Invert { 2 } else { x })
            {
                let theirs = self.stream.clone_dtoh(&self.arrays[x].slice(..sample.len()))?;
                self.stream.synchronize()?;
                check(operation, n, &sample, &theirs)?;
            }
            contestants.push(Box::new(run));
        }
        let times = race(&mut contestants, 5);
        let share =
            (count * bytes(operation, n)) as f64 / times[1] / ((24 * LEN) as f64 / times[0]);
        Ok((100.0 * share, times[2..].iter().map(|time| time / times[1]).reduce(f64::min)))
    }

    fn time(&self, launch: impl FnOnce()) -> f64 {
        self.stream.synchronize().unwrap();
        seconds(|| (launch(), self.stream.synchronize().unwrap()).1)
    }

    fn triad(&self) {
        let config = LaunchConfig {
            grid_dim: (LEN as u32 / 2 / 256, 1, 1),
            block_dim: (256, 1, 1),
            shared_mem_bytes: 0,
        };
        let [a, b, c, _] = &self.arrays;
        // SAFETY: the grid covers the three arrays exactly.
        unsafe { self.stream.launch_builder(&self.triad).arg(a).arg(b).arg(c).launch(config) }
            .unwrap();
    }
}

/// What one item reads and writes, where a triangle counts as its whole matrix.
fn bytes(operation: Operation, n: usize) -> usize {
    let [matrices, vectors, pivots] = match operation {
        Operation::Lu => [2, 0, 1],
        Operation::Solve => [2, 2, 1],
        Operation::LuSolve => [1, 2, 1],
        Operation::Invert | Operation::Cholesky => [2, 0, 0],
        Operation::Trsm => [1, 2, 0],
        Operation::Qr | Operation::Eigh | Operation::Integrate => [2, 1, 0],
        Operation::LeastSquares => [2, 2, 0],
        Operation::Svd => [3, 1, 0],
        Operation::Dot | Operation::Rcond | Operation::LogDeterminant => [1, 0, 0],
        Operation::Ldl => [2, 2, 1],
        Operation::LeastNorm => [2, 2, 0],
        Operation::Band => [0, 2 * (3 * WIDTH + 1) + 2, 1],
        Operation::Tridiagonal => [0, 5, 0],
        Operation::BandCholesky => [0, 6, 0],
        Operation::Blocks => [5 * BLOCKS - 3, 2 * BLOCKS, BLOCKS],
        Operation::PivotedQr => [2, 1, 1],
        Operation::GeneralisedEigh => [3, 1, 0],
        Operation::Polar => [3, 0, 0],
        Operation::Syrk => [2, 0, 0],
    };
    let has_number = operation == Operation::Dot || (operation == Operation::Invert && n <= 3);
    8 * (matrices * n * n + vectors * n + usize::from(has_number)) + 4 * pivots * n
}

/// The peers' view of one problem.
struct Batch<'a> {
    peers: &'a Peers,
    n: usize,
    count: usize,
    given: [CudaSlice<f64>; 2],
    /// The address of each item of A, b and the first other result.
    items: [CudaSlice<u64>; 3],
    /// Pivots, and then a status for each item.
    integers: CudaSlice<c_int>,
}

impl<'a> Batch<'a> {
    fn new(peers: &'a Peers, n: usize, count: usize, [a, b]: &[Vec<f64>; 2]) -> Result<Self> {
        let stream = &peers.stream;
        let items = |x: usize, len: usize| {
            let first = peers.arrays[x].device_ptr(stream).0;
            stream
                .clone_htod(&Vec::from_iter((0..count).map(|item| first + (8 * len * item) as u64)))
        };
        let (given, items) = (
            [stream.clone_htod(a)?, stream.clone_htod(b)?],
            [items(0, n * n)?, items(1, n)?, items(2, n * n)?],
        );
        Ok(Self { peers, n, count, given, items, integers: stream.alloc_zeros(count * (n + 1))? })
    }

    fn address<T, X>(&self, array: &CudaSlice<T>) -> *mut X {
        array.device_ptr(&self.peers.stream).0 as *mut X
    }

    fn restore(&self, operation: Operation) {
        for (given, array) in self.given.iter().zip(&self.peers.arrays) {
            let (first, all, mut done) =
                (self.address::<_, u8>(array) as u64, 8 * given.len() * (self.count / DISTINCT), 0);
            while done < all {
                let (source, len) = if done == 0 {
                    (self.address::<_, u8>(given) as u64, 8 * given.len())
                } else {
                    (first, done.min(all - done))
                };
                // SAFETY: both runs are within their arrays, and apart.
                unsafe {
                    result::memcpy_dtod_async(
                        first + done as u64,
                        source,
                        len,
                        self.peers.stream.cu_stream(),
                    )
                }
                .unwrap();
                done += len;
            }
        }
        if operation == Operation::LuSolve {
            self.ways(Operation::Lu).unwrap()[0]();
        }
    }

    /// Every way that the peers have of doing it.
    #[rustfmt::skip]
    fn ways(&self, operation: Operation) -> Result<Vec<Box<dyn Fn() + '_>>> {
        let (n, count, blas, Peers { cusolver, cusparse, handles: [solver, eigen, singular, parameters, sparse], .. }) = (self.n as c_int, self.count as c_int, *self.peers.cublas.handle(), self.peers);
        let [a, b, c] = self.items.each_ref().map(|items| self.address::<_, *mut f64>(items));
        let [first, values, u, v] = self.peers.arrays.each_ref().map(|array| self.address::<_, f64>(array));
        let pivots = self.address::<_, c_int>(&self.integers);
        let (infos, work) = (pivots.wrapping_add(self.count * self.n), self.peers.stream.alloc_zeros::<f64>(if matches!(operation, Operation::Eigh | Operation::Svd | Operation::Tridiagonal) { 8 * LEN } else { 1 })?);
        let (left, stored, len) = (cublasSideMode_t::CUBLAS_SIDE_LEFT, cublasDiagType_t::CUBLAS_DIAG_NON_UNIT, work.len() as c_int);
        // SAFETY: the arrays hold `count` items, and the handles live as long as the peers.
        unsafe {
            let lu = move || sys::cublasDgetrfBatched(blas, n, a, n, pivots, infos, count).result().unwrap();
            let solve = move || sys::cublasDgetrsBatched(blas, PLAIN, n, 1, a.cast(), n, pivots, b, n, &mut 0, count).result().unwrap();
            let invert = move || sys::cublasDgetriBatched(blas, n, a.cast(), n, pivots, c, n, infos, count).result().unwrap();
            Ok(match operation {
                Operation::Lu => vec![Box::new(lu)],
                Operation::Solve => vec![Box::new(move || (lu(), solve()).1)],
                Operation::LuSolve => vec![Box::new(solve)],
                Operation::Invert if n > 32 => vec![Box::new(move || (lu(), invert()).1)],
                Operation::Invert => vec![
                    Box::new(move || (lu(), invert()).1),
                    Box::new(move || sys::cublasDmatinvBatched(blas, n, a.cast(), n, c, n, infos, count).result().unwrap()),
                ],
                Operation::Cholesky => vec![Box::new(move || call!(cusolver, cusolverDnDpotrfBatched(*solver, LOWER, n, a, n, infos, count)))],
                Operation::Trsm => vec![Box::new(move || sys::cublasDtrsmBatched(blas, left, LOWER, PLAIN, stored, n, 1, &1.0, a.cast(), n, b, n, count).result().unwrap())],
                Operation::Qr => vec![Box::new(move || sys::cublasDgeqrfBatched(blas, n, n, a, n, b, &mut 0, count).result().unwrap())],
                Operation::LeastSquares => vec![Box::new(move || sys::cublasDgelsBatched(blas, PLAIN, n, n, 1, a, n, b, n, &mut 0, infos, count).result().unwrap())],
                Operation::Eigh => {
                    // With vectors, in f64. It says how much workspace it needs on the device and on the host.
                    let (jobz, double, [order, items], mut bytes) = (1_i32, 1_i32, [n, count.min(EIGEN_CALL as c_int)].map(i64::from), [0_usize; 2]);
                    call!(cusolver, cusolverDnXsyevBatched_bufferSize(*solver, *parameters, jobz, LOWER, order, double, first, order, double, values, double, &raw mut bytes[0], &raw mut bytes[1], items));
                    let (device, host) = (self.peers.stream.alloc_zeros::<u8>(bytes[0].max(1))?, RefCell::new(vec![0_u8; bytes[1]]));
                    let mut ways: Vec<Box<dyn Fn()>> = vec![Box::new(move || {
                        for start in (0..self.count).step_by(EIGEN_CALL) {
                            let (first, values, items) = (first.add(start * self.n * self.n), values.add(start * self.n), items.min((self.count - start) as i64));
                            call!(cusolver, cusolverDnXsyevBatched(*solver, *parameters, jobz, LOWER, order, double, first, order, double, values, double, self.address::<_, u8>(&device), bytes[0], host.borrow_mut().as_mut_ptr(), bytes[1], infos, items))
                        }
                    })];
                    if n <= 32 {
                        ways.push(Box::new(move || call!(cusolver, cusolverDnDsyevjBatched(*solver, jobz, LOWER, n, first, n, values, self.address::<_, f64>(&work), len, infos, *eigen, count))));
                    }
                    ways
                }
                Operation::Tridiagonal if n >= 3 => vec![Box::new(move || {
                    let [below, main, above, x] = [0, 1, 2, 3].map(|column| first.wrapping_add(column * self.n));
                    let mut bytes = 0_usize;
                    call!(cusparse, cusparseDgtsv2StridedBatch_bufferSizeExt(*sparse, n, below, main, above, x, count, 4 * n, &raw mut bytes));
                    assert!(bytes <= 8 * work.len());
                    call!(cusparse, cusparseDgtsv2StridedBatch(*sparse, n, below, main, above, x, count, 4 * n, self.address::<_, f64>(&work)))
                })],
                Operation::Svd if n <= 32 => vec![Box::new(move || {
                    call!(cusolver, cusolverDnDgesvdjBatched(*solver, 1_i32, n, n, first, n, values, u, n, v, n, self.address::<_, f64>(&work), len, infos, *singular, count))
                })],
                // Without the weights, which would take another pass. cuBLAS has no batched syrk.
                Operation::Integrate | Operation::Syrk => vec![Box::new(move || {
                    let (step, across) = (i64::from(n * n), sys::cublasOperation_t::CUBLAS_OP_T);
                    sys::cublasDgemmStridedBatched(blas, PLAIN, across, n, n, n, &1.0, first, n, step, first, n, step, &0.0, u, n, step, count).result().unwrap()
                })],
                Operation::Dot => vec![Box::new(move || {
                    let (step, across) = (i64::from(n * n), sys::cublasOperation_t::CUBLAS_OP_T);
                    sys::cublasDgemvStridedBatched(blas, across, n * n, 1, &1.0, first, n * n, step, first, 1, step, &0.0, u, 1, 1, count).result().unwrap()
                })],
                _ => Vec::new(),
            })
        }
    }
}
