//! The peers on a GPU: the batched routines of cuBLAS and cuSOLVER, and a triad as the memory ceiling.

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

use crate::problem::{Contestant, Operation, Ours, check, race, seconds};

/// The entries of a batch's matrices: 512 MiB.
const LEN: usize = 64 << 20;
/// A batch repeats this many different items.
const DISTINCT: usize = 1 << 10;
/// The most items of a Jacobi method, which is far from bound by memory.
const JACOBI_ITEMS: usize = 1 << 16;

pub struct Peers {
    stream: Arc<CudaStream>,
    cublas: CudaBlas,
    cusolver: Library,
    /// The handle of cuSOLVER, and its default parameters for eigenvalues and for the SVD.
    handles: [*mut c_void; 3],
    triad: CudaFunction,
    /// A, b, and two for other results.
    arrays: [CudaSlice<f64>; 4],
}

/// Calls a function of cuSOLVER, whose arguments must have exactly the types that it takes.
macro_rules! cusolver {
    ($library:expr, $name:ident($($argument:expr),+)) => {{
        let function = $library.get::<unsafe extern "C" fn($(cusolver!(@type $argument)),+) -> c_int>(stringify!($name)).unwrap();
        assert_eq!(function($($argument),+), 0, stringify!($name));
    }};
    (@type $argument:expr) => { _ };
}

impl Peers {
    pub fn new() -> Result<Self> {
        let context = CudaContext::new(0)?;
        // SAFETY: these buffers are used on one stream.
        unsafe { context.disable_event_tracking() };
        let (stream, mut handles) = (context.new_stream()?, [null_mut::<c_void>(); 3]);
        // SAFETY: the library's initialisers are sound to run, and these are its functions' arguments.
        let cusolver = unsafe {
            let library = Library::new("libcusolver.so.12")?;
            cusolver!(library, cusolverDnCreate(&raw mut handles[0]));
            cusolver!(library, cusolverDnSetStream(handles[0], stream.cu_stream()));
            cusolver!(library, cusolverDnCreateSyevjInfo(&raw mut handles[1]));
            cusolver!(library, cusolverDnCreateGesvdjInfo(&raw mut handles[2]));
            library
        };
        let triad = context
            .load_module(cudarc::nvrtc::compile_ptx(include_str!("../compare/triad.cu"))?)?
            .load_function("triad")?;
        let zeros = || stream.alloc_zeros(LEN);
        Ok(Self {
            cublas: CudaBlas::new(stream.clone())?,
            cusolver,
            handles,
            triad,
            arrays: [zeros()?, zeros()?, zeros()?, zeros()?],
            stream,
        })
    }

    pub fn cell(&self, gpu: &Cuda, operation: Operation, n: usize) -> Result<(f64, Option<f64>)> {
        let most = if matches!(operation, Operation::Eigh | Operation::Svd) {
            JACOBI_ITEMS
        } else {
            usize::MAX
        };
        let (count, data) =
            ((LEN / (n * n)).min(most) / DISTINCT * DISTINCT, operation.data(n, DISTINCT));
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
        Operation::Dot => [1, 0, 0],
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
        let (n, count, blas, Peers { cusolver, handles: [solver, eigen, singular], .. }) = (self.n as c_int, self.count as c_int, *self.peers.cublas.handle(), self.peers);
        let [a, b, c] = self.items.each_ref().map(|items| self.address::<_, *mut f64>(items));
        let [first, values, u, v] = self.peers.arrays.each_ref().map(|array| self.address::<_, f64>(array));
        let pivots = self.address::<_, c_int>(&self.integers);
        let (infos, work) = (pivots.wrapping_add(self.count * self.n), self.peers.stream.alloc_zeros::<f64>(if matches!(operation, Operation::Eigh | Operation::Svd) { 8 * LEN } else { 1 })?);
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
                Operation::Cholesky => vec![Box::new(move || cusolver!(cusolver, cusolverDnDpotrfBatched(*solver, LOWER, n, a, n, infos, count)))],
                Operation::Trsm => vec![Box::new(move || sys::cublasDtrsmBatched(blas, left, LOWER, PLAIN, stored, n, 1, &1.0, a.cast(), n, b, n, count).result().unwrap())],
                Operation::Qr => vec![Box::new(move || sys::cublasDgeqrfBatched(blas, n, n, a, n, b, &mut 0, count).result().unwrap())],
                Operation::LeastSquares => vec![Box::new(move || sys::cublasDgelsBatched(blas, PLAIN, n, n, 1, a, n, b, n, &mut 0, infos, count).result().unwrap())],
                Operation::Eigh if n <= 32 => vec![Box::new(move || {
                    cusolver!(cusolver, cusolverDnDsyevjBatched(*solver, 1_i32, LOWER, n, first, n, values, self.address::<_, f64>(&work), len, infos, *eigen, count))
                })],
                Operation::Svd if n <= 32 => vec![Box::new(move || {
                    cusolver!(cusolver, cusolverDnDgesvdjBatched(*solver, 1_i32, n, n, first, n, values, u, n, v, n, self.address::<_, f64>(&work), len, infos, *singular, count))
                })],
                // Without the weights, which would take another pass.
                Operation::Integrate => vec![Box::new(move || {
                    let (step, across) = (i64::from(n * n), sys::cublasOperation_t::CUBLAS_OP_T);
                    sys::cublasDgemmStridedBatched(blas, PLAIN, across, n, n, n, &1.0, first, n, step, first, n, step, &0.0, u, n, step, count).result().unwrap()
                })],
                Operation::Dot => vec![Box::new(move || {
                    let (step, across) = (i64::from(n * n), sys::cublasOperation_t::CUBLAS_OP_T);
                    sys::cublasDgemvStridedBatched(blas, across, n * n, 1, &1.0, first, n * n, step, first, 1, step, &0.0, u, 1, 1, count).result().unwrap()
                })],
                Operation::Eigh | Operation::Svd => Vec::new(),
            })
        }
    }
}
