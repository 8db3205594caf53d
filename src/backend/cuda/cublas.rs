//! cuBLAS's batched GEMM, for large items in layouts that it can express.

use std::ffi::{c_int, c_longlong, c_void};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use cudarc::cublas::sys::{
    self, cublasComputeType_t, cublasGemmAlgo_t, cublasHandle_t, cublasOperation_t, cublasStatus_t,
    cudaDataType_t, cudaStream_t,
};

use super::driver::Driver;
use super::graph;
use super::library::{self, Version, functions};
use super::stream::Stream;
use crate::descriptor::{A, B, C, Gemm, Loop};
use crate::error::{Result, error};
use crate::scalar::{C32, C64, Scalar, ScalarKind};

functions!(Functions -> cublasStatus_t, linked from sys {
    fn cublasCreate_v2(handle: *mut cublasHandle_t);
    fn cublasSetStream_v2(handle: cublasHandle_t, stream: cudaStream_t);
    fn cublasGemmStridedBatchedEx(
        handle: cublasHandle_t, of_a: cublasOperation_t, of_b: cublasOperation_t, m: c_int, n: c_int, k: c_int,
        alpha: *const c_void, a: *const c_void, a_type: cudaDataType_t, lda: c_int, a_step: c_longlong,
        b: *const c_void, b_type: cudaDataType_t, ldb: c_int, b_step: c_longlong,
        beta: *const c_void, c: *mut c_void, c_type: cudaDataType_t, ldc: c_int, c_step: c_longlong,
        count: c_int, compute: cublasComputeType_t, algorithm: cublasGemmAlgo_t,
    );
    fn cublasGemmBatchedEx(
        handle: cublasHandle_t, of_a: cublasOperation_t, of_b: cublasOperation_t, m: c_int, n: c_int, k: c_int,
        alpha: *const c_void, a: *const *const c_void, a_type: cudaDataType_t, lda: c_int,
        b: *const *const c_void, b_type: cudaDataType_t, ldb: c_int,
        beta: *const c_void, c: *const *mut c_void, c_type: cudaDataType_t, ldc: c_int,
        count: c_int, compute: cublasComputeType_t, algorithm: cublasGemmAlgo_t,
    );
});

/// The newest cuBLAS that the driver can run.
static FUNCTIONS: LazyLock<Option<Functions>> = LazyLock::new(|| {
    if library::are_linked() {
        return Some(Functions::LINKED);
    }
    let Version(newest, _) = Driver::get().ok()?.version;
    let name = |major| match cfg!(windows) {
        true => format!("cublas64_{major}.dll"),
        false => format!("libcublas.so.{major}"),
    };
    let names = (11..=newest).rev().map(name).chain(["libcublas.so".into()]);
    // This function came with cuBLAS 11, and older versions take other arguments.
    let is_recent =
        |library: &&_| library::first_missing(library, &["cublasSetWorkspace_v2"]).is_none();
    names
        .filter_map(|name| library::open(name).ok())
        .filter(is_recent)
        .find_map(|library| Functions::load(library).ok())
});

/// A handle, with the stream that it was last given.
#[derive(Clone, Copy)]
struct Raw(cublasHandle_t, Option<cudaStream_t>);

// SAFETY: a handle may be used from any thread, and it is only reached through a mutex.
unsafe impl Send for Raw {}

/// Handles that no executor has, each with the number of its context. None is ever destroyed, because that waits
/// for the whole device and so spoils any capture under way. Their memory on the device goes with their context.
fn idle() -> MutexGuard<'static, Vec<(u64, Raw)>> {
    static IDLE: Mutex<Vec<(u64, Raw)>> = Mutex::new(Vec::new());
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A cuBLAS handle, for any stream of one context.
pub(super) struct Handle {
    functions: Functions,
    raw: Mutex<Raw>,
    context: u64,
}

impl Handle {
    pub(super) fn new(stream: &Stream) -> Option<Arc<Self>> {
        let (functions, _entered) = ((*FUNCTIONS)?, stream.enter().ok()?);
        let context = Driver::get().ok()?.id_of(stream.context()).ok()?;
        let used = idle().extract_if(.., |(own, _)| *own == context).next();
        let raw = used.map(|(_, raw)| raw).or_else(|| {
            let mut raw = std::ptr::null_mut();
            // SAFETY: the context is current, and this writes one handle.
            unsafe { (functions.cublasCreate_v2)(&mut raw) }.result().ok().map(|()| Raw(raw, None))
        })?;
        Some(Arc::new(Self { functions, raw: Mutex::new(raw), context }))
    }

    /// Queues on `stream`, or on the graph that stands in for it.
    ///
    /// # Safety
    /// The stream must be of the handle's context, and the pointers valid on the device for the problem that
    /// `call` was made from.
    pub(super) unsafe fn gemm(
        self: &Arc<Self>,
        stream: &Arc<Stream>,
        call: &Call,
        first: [*mut u8; 3],
        alpha: C64,
        beta: C64,
    ) -> Result<()> {
        use {cublasComputeType_t::*, cudaDataType_t::*};
        let (data, compute) = match call.scalar {
            ScalarKind::F32 => (CUDA_R_32F, CUBLAS_COMPUTE_32F),
            ScalarKind::F64 => (CUDA_R_64F, CUBLAS_COMPUTE_64F),
            ScalarKind::C32 => (CUDA_C_32F, CUBLAS_COMPUTE_32F),
            ScalarKind::C64 => (CUDA_C_64F, CUBLAS_COMPUTE_64F),
        };
        // A real number is read from the start of a complex one. cuBLAS aligns those to their size.
        #[repr(C, align(16))]
        struct Aligned<T>([T; 2]);
        let (double, single) = (Aligned([alpha, beta]), Aligned([alpha, beta].map(C32::narrow)));
        let [alpha, beta]: [*const c_void; 2] = [0, 1].map(|i| match compute {
            CUBLAS_COMPUTE_64F => (&raw const double.0[i]).cast(),
            _ => (&raw const single.0[i]).cast(),
        });
        let Call { sizes: [m, n, k], operands: [a, b, c], count, .. } = *call;

        let entered = stream.enter()?;
        let stream = graph::stream_for(stream, self, &entered)?.cast();
        let Raw(raw, current) = &mut *self.raw.lock().unwrap_or_else(PoisonError::into_inner);
        if *current != Some(stream) {
            // SAFETY: the handle is live and locked, and the stream outlasts the call.
            let status = unsafe { (self.functions.cublasSetStream_v2)(*raw, stream) };
            status
                .result()
                .map_err(|_| error!(Cuda, "CUDA: {status:?} from setting cuBLAS's stream"))?;
            *current = Some(stream);
        }
        // SAFETY: the handle is live and locked, and the pointers are valid on the device for this call.
        #[rustfmt::skip]
        let status = unsafe {
            match call.is_listed {
                false => (self.functions.cublasGemmStridedBatchedEx)(
                    *raw, a.operation, b.operation, m, n, k,
                    alpha, first[A].cast(), data, a.leading, a.stride,
                    first[B].cast(), data, b.leading, b.stride,
                    beta, first[C].cast(), data, c.leading, c.stride,
                    count, compute, cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
                ),
                true => (self.functions.cublasGemmBatchedEx)(
                    *raw, a.operation, b.operation, m, n, k,
                    alpha, first[A].cast(), data, a.leading, first[B].cast(), data, b.leading,
                    beta, first[C].cast(), data, c.leading,
                    count, compute, cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
                ),
            }
        };
        status.result().map_err(|_| error!(Cuda, "CUDA: {status:?} from cuBLAS's GEMM"))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let Raw(raw, _) = *self.raw.get_mut().unwrap_or_else(PoisonError::into_inner);
        idle().push((self.context, Raw(raw, None)));
    }
}

/// A problem in cuBLAS's terms.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    scalar: ScalarKind,
    sizes: [i32; 3],
    operands: [CublasMatrix; 3],
    count: i32,
    is_listed: bool,
}

#[derive(Clone, Copy, Debug)]
struct CublasMatrix {
    operation: cublasOperation_t,
    leading: i32,
    stride: i64,
}

impl Call {
    /// `None` if cuBLAS cannot express the problem.
    pub(super) fn new(problem: &Gemm) -> Option<Self> {
        let Gemm { scalar, rows, mut cols, depth, mut items, outer, conjugated, .. } = *problem;
        // Items that share A are faster as one wide product, except in c64 if each fills whole tiles.
        // `compare shared --types c64`.
        let is_whole = scalar == ScalarKind::C64 && cols.len >= 64 && cols.len.is_multiple_of(16);
        if let Some(wide) = items.merge(cols)
            && wide.steps[A] == 0
            && i32::try_from(wide.len).is_ok()
            && !is_whole
        {
            (cols, items) = (wide, Loop::ONCE);
        }
        let operand = |x: usize, rows: Loop, cols: Loop, conjugated: bool| {
            // The distance between lines that run along `fast`, if they are contiguous and apart.
            let leading = |fast: Loop, slow: Loop| {
                let distance = if slow.len == 1 { fast.len as isize } else { slow.steps[x] };
                let fits = (fast.len == 1 || fast.steps[x] == 1) && distance >= fast.len as isize;
                i32::try_from(distance).ok().filter(|_| fits)
            };
            let (operation, leading) = match (leading(rows, cols), conjugated) {
                (Some(leading), false) => (cublasOperation_t::CUBLAS_OP_N, leading),
                _ if x == C => return None,
                (_, false) => (cublasOperation_t::CUBLAS_OP_T, leading(cols, rows)?),
                (_, true) => (cublasOperation_t::CUBLAS_OP_C, leading(cols, rows)?),
            };
            (items.steps[x] >= 0).then_some(CublasMatrix {
                operation,
                leading,
                stride: items.steps[x] as i64,
            })
        };
        let int = |side: Loop| i32::try_from(side.len).ok();
        (outer.len == 1).then_some(Self {
            scalar,
            sizes: [int(rows)?, int(cols)?, int(depth)?],
            operands: [
                operand(A, rows, depth, conjugated[A])?,
                operand(B, depth, cols, conjugated[B])?,
                operand(C, rows, cols, false)?,
            ],
            count: int(items)?,
            is_listed: problem.is_listed,
        })
    }
}
