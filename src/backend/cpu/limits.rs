//! The CPU backend's thresholds, each with the benchmark that checks it. The sizes of the register
//! tiles are in the kernel tables.

/// Items with more rows or columns than this go to faer, unless the other side is short enough to
/// cut them into small items. `compare sizes`.
pub(super) const SMALL_SIDE: usize = 128;

/// Items deeper than this go to faer, since a panel of A would leave the L1 and L2. `compare sizes`.
pub(super) const SMALL_DEPTH: usize = 512;

/// The pieces that a long side is cut into: whole numbers of nearly every tile. `compare fem`.
pub(super) const PIECE_ROWS: usize = 128;
pub(super) const PIECE_COLS: usize = 120;

/// A tile of this many vectors and columns runs about as fast as any larger one. `compare every`.
pub(super) const BUSY_SUMS: usize = 16;
pub(super) const BUSY_COLS: usize = 5;

/// The stack space for column-major copies of A. An A that needs more goes to faer.
pub(super) const SCRATCH_BYTES: usize = 64 << 10;

/// Items of several tiles are taken about this many bytes at a time, so that they stay in the L1
/// from one tile to the next. `compare gemm`.
pub(super) const CHUNK_BYTES: usize = 16 << 10;

/// The same for vectors that run across items, where short runs would starve the memory system.
/// `compare fem`.
pub(super) const CHUNK_BYTES_ACROSS: usize = 128 << 10;

/// From memory, no more of A is copied at a time, since B and C stand still meanwhile. `compare fem`.
pub(super) const STREAMED_COPY_BYTES: usize = 2 << 10;

/// A run of real products that is this much work gets machine code for its own shape. `compare every`.
pub(super) const GENERATED_CYCLES: usize = 4096;

/// A batch of no more bytes than this is taken to be in the cache, and is not prefetched. `compare gemm`.
pub(super) const CACHED_BYTES: usize = 512 << 10;

/// Zen 4 streams a GEMM's items faster with no help if they are this close together. `compare gemm fem`, from memory.
pub(super) const ZEN4_STREAMED_BYTES: usize = 2 << 10;

/// A shorter run of items does not repay working out permutations. `compare gemm`.
#[cfg(target_arch = "x86_64")]
pub(super) const PERMUTED_ITEMS: usize = 64;

/// The least distance at which the next items are prefetched. `compare gemm`, from memory.
pub(super) const PREFETCH_BYTES: usize = 1 << 10;

/// Generated code prefetches the inputs of a GEMM even from the L2, if an item of each is within this. `compare every`.
pub(super) const FETCHED_ITEM_BYTES: usize = 2 << 10;

/// How far ahead of its loads a GEMV prefetches A. `compare gemv`.
pub(super) const GEMV_PREFETCH_BYTES: usize = 2 << 10;

/// Prefetches are spaced so that each moves on by at most this much, if the k loop has turns enough: one line.
pub(super) const PACE_BYTES: usize = 64;

/// faer is given blocks of C with sides in this range: the largest that make `LARGE_BLOCKS` in all.
/// They must not depend on the thread count, or the bits would. `operations threads`.
pub(super) const LARGE_BLOCK_SIDES: [usize; 3] = [384, 192, 96];
pub(super) const LARGE_BLOCKS: usize = 64;

/// Less work than this runs on the calling thread. `operations threads`.
pub(super) const PARALLEL_CYCLES: usize = 150_000;

/// A task is at least this much work, and beyond that a thread gets about `TASKS_PER_THREAD`.
pub(super) const TASK_CYCLES: usize = 25_000;
pub(super) const TASKS_PER_THREAD: usize = 16;

/// The same as `PARALLEL_CYCLES` within a team. An item of this much work that is nearly alone in its
/// batch is cut into pieces of `SHARED_COLS` columns, so that threads can share it.
pub(super) const TEAM_CYCLES: usize = 50_000;
pub(super) const SHARED_COLS: usize = 24;

/// A chain takes as many vectors of items at a time as keep its scratch within this, up to `BLOCK_LANES` items. If one
/// vector of them needs more, it goes by planes where it can, and past `BLOCK_BYTES_MOST` one item at a time. `levels`
/// and `operators`.
pub(super) const BLOCK_BYTES: usize = 16 << 10;
pub(super) const BLOCK_LANES: usize = 128;
/// A light chain, which reduces single numbers, takes up to this many. `teamblas-suite -k REDUCE_STRUCT`.
pub(super) const LIGHT_LANES: usize = 1024;
/// Items of another type are converted one at a time if they have this many entries, and otherwise across the lanes.
pub(super) const STAGED_ENTRIES: usize = 16;
pub(super) const BLOCK_BYTES_MOST: usize = 768 << 10;

/// Starting a block costs about this many instructions for each argument.
pub(super) const BLOCK_OVERHEAD: usize = 24;

/// Gathering or scattering a number costs about this many instructions, and adding one to a sparse matrix about this
/// many cycles.
pub(super) const INDEXED_COST: usize = 4;
pub(super) const ASSEMBLY_CYCLES: usize = 8;

/// A scatter in order gives each thread this many chunks of items. `operators`.
pub(super) const CHUNKS_PER_THREAD: usize = 2;

/// One turn of a chain's loops computes at most this many entries of a value. `levels`.
pub(super) const UNROLLED_ENTRIES: usize = 12;

/// A loop of no more variables than this takes two vectors of items at once. One of more has enough to do meanwhile.
/// `materials`.
pub(super) const PAIRED_VARIABLES: usize = 4;

/// A chain prefetches the next block, or this far ahead if that is further. So does a pass over a whole vector. `levels`.
pub(super) const CHAIN_PREFETCH_BYTES: usize = 8 << 10;

/// An entrywise chain takes this many entries at a time, if its arguments have runs of at least
/// `ENTRYWISE_RUN` entries. `teamblas-suite -k Lcals Stream`.
pub(super) const PIECE: usize = 1024;
pub(super) const ENTRYWISE_RUN: usize = 24;

/// Solvers take one item in each lane while a vector of items, with its workspace, is within this.
/// `solvers`.
pub(super) const INTERLEAVED_BYTES: usize = 600 << 10;

/// The same for the Jacobi methods, which have no GEMM to give a lone item its vectors. `solvers`.
pub(super) const INTERLEAVED_JACOBI_BYTES: usize = 2 << 20;

/// Solves for one right-hand side work on a copy of it on the stack, up to this order. They take items together
/// while the matrices have no more than so many entries in all. `solvers lu-solve trsm`.
pub(super) const SUBSTITUTED_ORDER: usize = 256;
pub(super) const SUBSTITUTED_ENTRIES: usize = 8 << 10;

/// Up to this order, AVX-512's eight lanes do such solves faster with an item in each.
pub(super) const AVX512_INTERLEAVED_ORDER: usize = 4;

/// Norms, and dot products that are not contiguous, have their vectors along an item of more entries than this. `solvers`.
pub(super) const INTERLEAVED_SUM: usize = 16;

/// A solver's product on one item goes to the GEMM kernels from this many multiplications.
pub(super) const PLANNED_PRODUCT: usize = 512;

/// With no more rows than this to choose from, lanes exchange rows by blending. `solvers`.
pub(super) const BLENDED_ROWS: usize = 6;

/// A thread keeps this much of a solver's workspace from one call to the next.
pub(super) const KEPT_BYTES: usize = 1 << 20;
