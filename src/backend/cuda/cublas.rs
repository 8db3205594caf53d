//! cuBLAS's strided-batched GEMM, for large items in layouts that it can express.

use std::ffi::c_void;
use std::sync::{Arc, Mutex, PoisonError};

use cudarc::cublas::sys::{self, cublasComputeType_t, cublasOperation_t, cudaDataType_t};
use cudarc::driver::CudaStream;

use super::driver::{Doing, library_loads};
use super::graph;
use crate::backend::problem::{A, B, C};
use crate::backend::{Gemm, Loop};
use crate::error::{Result, error};
use crate::scalar::{C32, C64, Scalar, ScalarKind};

/// A cuBLAS handle that queues on one stream, or on the graph that stands in for it.
pub(super) struct Handle {
    /// With the stream that it was last given.
    raw: Mutex<(sys::cublasHandle_t, sys::cudaStream_t)>,
    stream: Arc<CudaStream>,
}

// SAFETY: a handle may be used from any thread, and the mutex lets one use it at a time.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    pub(super) fn new(stream: &Arc<CudaStream>) -> Option<Arc<Self>> {
        library_loads!(cudarc::cublas::sys).then_some(())?;
        stream.context().bind_to_thread().ok()?;
        let raw = cudarc::cublas::result::create_handle().ok()?;
        Some(Arc::new(Self {
            raw: Mutex::new((raw, std::ptr::null_mut())),
            stream: stream.clone(),
        }))
    }

    /// # Safety
    /// The pointers must be valid on the device for the problem that `call` was made from.
    pub(super) unsafe fn gemm(
        self: &Arc<Self>,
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

        self.stream.context().bind_to_thread().doing("calling cuBLAS")?;
        let (raw, current) = &mut *self.raw.lock().unwrap_or_else(PoisonError::into_inner);
        let stream = graph::stream_for(&self.stream, self);
        if *current != stream.cu_stream().cast() {
            // SAFETY: the handle is live and locked, and the stream outlasts the call.
            let status = unsafe { sys::cublasSetStream_v2(*raw, stream.cu_stream().cast()) };
            status
                .result()
                .map_err(|_| error!(Cuda, "CUDA: {status:?} from setting cuBLAS's stream"))?;
            *current = stream.cu_stream().cast();
        }
        // SAFETY: the handle is live and locked, and the caller vouches for the pointers.
        #[rustfmt::skip]
        let status = unsafe {
            sys::cublasGemmStridedBatchedEx(
                *raw, a.operation, b.operation, m, n, k,
                alpha, first[A].cast(), data, a.leading, a.stride,
                first[B].cast(), data, b.leading, b.stride,
                beta, first[C].cast(), data, c.leading, c.stride,
                count, compute, sys::cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
            )
        };
        status.result().map_err(|_| error!(Cuda, "CUDA: {status:?} from cuBLAS's GEMM"))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let raw = self.raw.get_mut().unwrap_or_else(PoisonError::into_inner).0.expose_provenance();
        let stream = self.stream.clone();
        graph::after_captures(move || {
            let _ = stream.context().bind_to_thread();
            // SAFETY: the handle is live and is not used again.
            unsafe { sys::cublasDestroy_v2(std::ptr::with_exposed_provenance_mut(raw)) };
        });
    }
}

/// A problem in cuBLAS's terms.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    scalar: ScalarKind,
    sizes: [i32; 3],
    operands: [Operand; 3],
    count: i32,
}

#[derive(Clone, Copy, Debug)]
struct Operand {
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
            (items.steps[x] >= 0).then_some(Operand {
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
        })
    }
}
