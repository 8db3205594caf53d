//! The CUDA backend's thresholds. All were set on an H100 with `compare --backend cuda`, on the
//! list that each names.

/// The shared memory that a block of the staged kernel aims for, if its items are small enough.
/// Many such blocks on a multiprocessor overlap each other's copies and arithmetic. `gemm`, `gemv`.
pub(super) const GROUP_BYTES: usize = 16 << 10;

/// A block's own items take at least this many times the bytes of an operand that all share. `fem`.
pub(super) const WORK_PER_SHARED: usize = 5;

/// Packed operands are padded in shared memory once both sides of C reach this. `gemm`.
pub(super) const PADDED_SIDE: usize = 16;
pub(super) const PADDED_TENSOR_SIDE: usize = 56;

/// An item must leave room for this many blocks on a multiprocessor to be staged. `sizes`.
pub(super) const MIN_RESIDENT_BLOCKS: usize = 2;

/// The threads in a block of the staged kernel, unless it has tensor cores and bulk copies. `gemm`.
pub(super) const MIN_THREADS: usize = 128;
pub(super) const MAX_THREADS: usize = 256;

/// The threads in such a block on the tensor cores, beyond which a warp takes several tiles. `large`.
pub(super) const MAX_TENSOR_THREADS: usize = 512;

/// The registers that a thread on the tensor cores needs besides its sums, real and complex. `every`.
pub(super) const SPARE_REGISTERS: [usize; 2] = [48, 64];

/// For narrow items with a shared operand, cuBLAS wins from this many flops for each byte of the other two. `shared`.
pub(super) const CUBLAS_FLOPS_PER_BYTE: usize = 10;

/// Products go to the tensor cores when both sides of C and k reach these. `gemm`, `fem`.
pub(super) const TENSOR_SIDE: usize = 13;
pub(super) const TENSOR_DEPTH: usize = 8;

/// The bytes of sums that one thread may hold, and the longest side of its tile. `sizes`.
pub(super) const THREAD_TILE_BYTES: usize = 256;
pub(super) const THREAD_TILE_SIDE: usize = 8;

/// The longest side of a warp's tile, in blocks of 8 x 8. `every`.
pub(super) const WARP_TILE_SIDE: usize = 7;

/// The across kernel takes items with no side longer than this, in batches of any length.
pub(super) const ACROSS_SIDE: usize = 1024;
