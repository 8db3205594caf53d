//! The CPU peers. Each offers every way that it has of doing a job, and is credited with its best.

use std::ffi::{c_int, c_uint, c_void};
use std::slice::{from_raw_parts, from_raw_parts_mut};

use anyhow::{Context, Result, ensure};
use faer::{Accum, MatMut, MatRef, Par};
use libloading::Library;
use nano_gemm::Plan;

use crate::number::Number;

/// A type that every peer has.
pub trait Real: Number + faer::traits::ComplexField {
    /// For any strides, and for a column-major A and C.
    const NANO_PLANS: [NanoPlanner<Self>; 2];
}

type NanoPlanner<T> = fn(usize, usize, usize) -> Plan<T>;

impl Real for f32 {
    const NANO_PLANS: [NanoPlanner<f32>; 2] = [Plan::new_f32, Plan::new_colmajor_lhs_and_dst_f32];
}

impl Real for f64 {
    const NANO_PLANS: [NanoPlanner<f64>; 2] = [Plan::new_f64, Plan::new_colmajor_lhs_and_dst_f64];
}

pub const NAMES: [&str; 6] = ["LIBXSMM", "faer", "nano-gemm", "OpenBLAS", "plain loop", "MKL JIT"];

/// CBLAS's options. That for a transposed operand follows `PLAIN`.
const COLUMN_MAJOR: c_int = 102;
const PLAIN: c_int = 111;

/// A batch of products. Whoever makes one vouches that its pointers stay valid for its strides.
#[derive(Clone, Copy)]
pub struct Job<T> {
    pub sizes: [usize; 3],
    pub count: usize,
    pub first: [*mut T; 3],
    /// The item, row and column strides of A, B and C.
    pub strides: [[isize; 3]; 3],
    pub alpha: T,
    /// 0 or 1.
    pub beta: T,
}

pub type Way<'a> = Box<dyn Fn() + 'a>;

impl<T: Real> Job<T> {
    /// The job and its transpose, if their C runs down columns. Items that share A can also be
    /// multiplied eight at a time, or all at once, as one wide product.
    fn forms(self) -> Vec<Self> {
        let ([m, n, k], [a, b, c]) = (self.sizes, self.first);
        let strides = [1, 0, 2].map(|x| self.strides[x]).map(|[item, row, col]| [item, col, row]);
        let transposed = Self { sizes: [n, m, k], first: [b, a, c], strides, ..self };
        let mut forms = vec![self, transposed];
        forms.retain(|form| form.sizes[0] == 1 || form.strides[2][1] <= form.strides[2][2]);
        if self.strides[0][0] == 0 {
            for group in
                [8, self.count].into_iter().filter(|&group| self.count.is_multiple_of(group))
            {
                let strides =
                    self.strides.map(|[item, row, col]| [item * group as isize, row, col]);
                forms.push(Self {
                    sizes: [m, n * group, k],
                    count: self.count / group,
                    strides,
                    ..self
                });
            }
        }
        forms
    }

    #[inline(always)]
    fn each_item(&self, mut product: impl FnMut([*mut T; 3], [*mut T; 3])) {
        let (mut item, steps) = (self.first, self.strides.map(|strides| strides[0]));
        for _ in 0..self.count {
            let next = [0, 1, 2].map(|x| item[x].wrapping_offset(steps[x]));
            product(item, next);
            item = next;
        }
    }

    fn sides(&self, operand: usize) -> [usize; 2] {
        let [m, n, k] = self.sizes;
        [[m, k], [k, n], [m, n]][operand]
    }

    /// Whether BLAS must be told that an operand is transposed, and its leading dimension.
    fn as_blas(&self, operand: usize) -> Option<(bool, c_int)> {
        let ([rows, cols], [_, row, col]) = (self.sides(operand), self.strides[operand]);
        match (row == 1 || rows == 1, col == 1 || cols == 1) {
            (true, _) => Some((false, if cols == 1 { rows as c_int } else { col as c_int })),
            (_, true) => Some((true, row as c_int)),
            _ => None,
        }
    }

    /// CBLAS's options for A and B, and the three leading dimensions.
    fn as_cblas(&self) -> Option<([c_int; 2], [c_int; 3])> {
        let [(ta, lda), (tb, ldb), (tc, ldc)] =
            [self.as_blas(0)?, self.as_blas(1)?, self.as_blas(2)?];
        (!tc).then(|| ([ta, tb].map(|transposed| PLAIN + c_int::from(transposed)), [lda, ldb, ldc]))
    }
}

pub struct Peers {
    xsmm: Library,
    openblas: Library,
    /// If `$MKL` names `libmkl_rt.so`.
    mkl: Option<Library>,
    /// Whether to run those that cannot be held to an instruction set.
    is_unlimited: bool,
}

impl Peers {
    pub fn load(is_unlimited: bool) -> Result<Self> {
        let open = |variable| {
            let path = std::env::var(variable).with_context(|| {
                format!("{variable} must name the library; scripts/compare.sh sets it")
            })?;
            // SAFETY: the libraries' initialisers are sound to run.
            unsafe { Library::new(&path) }.with_context(|| format!("cannot load {path}"))
        };
        let mkl =
            (is_unlimited && std::env::var_os("MKL").is_some()).then(|| open("MKL")).transpose()?;
        Ok(Self { xsmm: open("LIBXSMM")?, openblas: open("OPENBLAS")?, mkl, is_unlimited })
    }

    /// The ways of each peer, in the order of [`NAMES`].
    pub fn ways<T: Real>(&self, job: Job<T>) -> Result<[Vec<Way<'_>>; 6]> {
        let mut ways: [Vec<Way>; 6] = Default::default();
        for form in job.forms() {
            for prefetch in [false, true] {
                ways[0].extend(self.xsmm(form, prefetch)?);
            }
            ways[1].extend(self.is_unlimited.then(|| faer(form)));
            ways[2].extend(self.is_unlimited.then(|| nano_gemm(form)));
            ways[3].extend(self.openblas(form)?);
            ways[5].extend(self.mkl(form)?);
        }
        ways[4].extend(plain_loop(job));
        Ok(ways)
    }

    /// A kernel dispatched once. It takes no transposed A, strided rows or alpha, so such operands
    /// are copied: by its own transpose kernel where that serves.
    fn xsmm<T: Real>(&self, job: Job<T>, prefetch: bool) -> Result<Option<Way<'_>>> {
        type Int<'a> = &'a c_int;
        type Kernel<T> = unsafe extern "C" fn(*mut T, *mut T, *mut T, *mut T, *mut T, *mut T);
        type Dispatch<T> = unsafe extern "C" fn(
            c_int,
            c_int,
            c_int,
            Int,
            Int,
            Int,
            &T,
            &T,
            Int,
            Int,
        ) -> Option<Kernel<T>>;
        type Transpose<T> = unsafe extern "C" fn(*mut T, Int, *mut T, Int);
        type Describe =
            unsafe extern "C" fn(&mut [u64; 32], c_uint, c_int, c_int, c_int) -> *const c_void;
        type DispatchTranspose<T> = unsafe extern "C" fn(*const c_void) -> Option<Transpose<T>>;
        const TRANSPOSED_B: c_int = 2;
        const PREFETCH_A_AND_B: c_int = 6;

        if job.sizes[1] > 512 {
            return Ok(None);
        }
        let [m, n, k] = job.sizes.map(|size| size as c_int);
        let copies: [Vec<T>; 3] = [m * k, k * n, m * n].map(|len| vec![T::ZERO; len as usize + 16]);
        let aligned = |copy: Vec<T>| {
            copy.leak().as_mut_ptr_range().start.map_addr(|at| at.next_multiple_of(64))
        };
        let copies = copies.map(aligned);
        // SAFETY: these are the signatures of LIBXSMM 1.17, each kernel is given the operands that
        // it was dispatched for, and the copies are never freed.
        unsafe {
            let dispatch =
                self.xsmm.get::<Dispatch<T>>(format!("libxsmm_{}mmdispatch", T::PREFIX))?;
            let prefetch = if prefetch { PREFETCH_A_AND_B } else { 0 };
            let kernel = |lda, ldb, ldc, flags| {
                dispatch(m, n, k, &lda, &ldb, &ldc, &T::ONE, &job.beta, &flags, &prefetch)
            };
            let [Some((transposed_a, lda)), Some((transposed_b, ldb)), Some((false, ldc))] =
                [0, 1, 2].map(|x| job.as_blas(x))
            else {
                return Ok(kernel(m, k, m, 0).map(|kernel| {
                    on_copies(job, copies, move |[a, b, c]| kernel(a, b, c, a, b, c))
                }));
            };
            let flags = if transposed_b { TRANSPOSED_B } else { 0 };
            let Some(kernel) = kernel(if transposed_a { m } else { lda }, ldb, ldc, flags) else {
                return Ok(None);
            };
            if !transposed_a {
                return Ok(Some(Box::new(move || {
                    job.each_item(|[a, b, c], [d, e, f]| kernel(a, b, c, d, e, f))
                })));
            }
            let mut blob = [0; 32];
            let descriptor = self.xsmm.get::<Describe>("libxsmm_trans_descriptor_init")?(
                &mut blob,
                size_of::<T>() as c_uint,
                k,
                m,
                m,
            );
            let transpose =
                self.xsmm.get::<DispatchTranspose<T>>("libxsmm_dispatch_trans")?(descriptor);
            let transpose = transpose.context("LIBXSMM has no transpose kernel")?;
            Ok(Some(Box::new(move || {
                job.each_item(|[a, b, c], [d, e, f]| {
                    transpose(a, &lda, copies[0], &m);
                    kernel(copies[0], b, c, d, e, f);
                })
            })))
        }
    }

    /// A kernel generated once, which is never freed.
    fn mkl<T: Real>(&self, job: Job<T>) -> Result<Option<Way<'_>>> {
        type Int = c_int;
        #[rustfmt::skip]
        type Create<T> = unsafe extern "C" fn(&mut *mut c_void, Int, Int, Int, Int, Int, Int, T, Int, Int, T, Int) -> Int;
        type Kernel<T> = unsafe extern "C" fn(*mut c_void, *mut T, *mut T, *mut T);
        const ERROR: Int = 2;

        let (Some(mkl), Some(([ta, tb], [lda, ldb, ldc]))) = (&self.mkl, job.as_cblas()) else {
            return Ok(None);
        };
        let ([m, n, k], mut handle) = (job.sizes.map(|size| size as Int), std::ptr::null_mut());
        // SAFETY: these are MKL's signatures, and the job's maker vouches for its operands.
        unsafe {
            let create = mkl.get::<Create<T>>(format!("mkl_cblas_jit_create_{}gemm", T::PREFIX))?;
            let status = create(
                &mut handle,
                COLUMN_MAJOR,
                ta,
                tb,
                m,
                n,
                k,
                job.alpha,
                lda,
                ldb,
                job.beta,
                ldc,
            );
            ensure!(status != ERROR, "MKL has no kernel for {m}x{n}x{k}");
            let name = format!("mkl_jit_get_{}gemm_ptr", T::PREFIX);
            let kernel = mkl.get::<unsafe extern "C" fn(*mut c_void) -> Kernel<T>>(name)?(handle);
            Ok(Some(Box::new(move || job.each_item(|[a, b, c], _| kernel(handle, a, b, c)))))
        }
    }

    fn openblas<T: Real>(&self, job: Job<T>) -> Result<Option<Way<'_>>> {
        type Int = c_int;
        #[rustfmt::skip]
        type Gemm<T> = unsafe extern "C" fn(Int, Int, Int, Int, Int, Int, T, *mut T, Int, *mut T, Int, T, *mut T, Int);
        type Gemv<T> =
            unsafe extern "C" fn(Int, Int, Int, Int, T, *mut T, Int, *mut T, Int, T, *mut T, Int);

        let Some(([ta, tb], [lda, ldb, ldc])) = job.as_cblas() else { return Ok(None) };
        let (Job { alpha, beta, .. }, [m, n, k]) = (job, job.sizes.map(|size| size as Int));
        let (rows, cols) = if ta == PLAIN { (m, k) } else { (k, m) };
        // SAFETY: these are the CBLAS signatures, and the job's maker vouches for its operands.
        unsafe {
            let (gemm, gemv) = (
                *self.openblas.get::<Gemm<T>>(format!("cblas_{}gemm", T::PREFIX))?,
                *self.openblas.get::<Gemv<T>>(format!("cblas_{}gemv", T::PREFIX))?,
            );
            Ok(Some(Box::new(move || match n {
                1 => job.each_item(|[a, x, y], _| {
                    gemv(COLUMN_MAJOR, ta, rows, cols, alpha, a, lda, x, 1, beta, y, 1)
                }),
                _ => job.each_item(|[a, b, c], _| {
                    gemm(COLUMN_MAJOR, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
                }),
            })))
        }
    }
}

/// Runs `product` on column-major copies of each item, with alpha folded into A.
fn on_copies<'a, T: Real>(
    job: Job<T>,
    copies: [*mut T; 3],
    product: impl Fn([*mut T; 3]) + 'a,
) -> Way<'a> {
    let offsets = [0, 1, 2].map(|x| {
        let ([rows, cols], [_, row, col]) = (job.sides(x), job.strides[x]);
        (0..rows * cols)
            .map(|e| (e % rows) as isize * row + (e / rows) as isize * col)
            .collect::<Vec<_>>()
    });
    // SAFETY: the offsets lie within an item, and each copy holds one.
    Box::new(move || unsafe {
        job.each_item(|item, _| {
            for (x, factor) in [job.alpha, T::ONE, T::ONE].into_iter().enumerate() {
                offsets[x]
                    .iter()
                    .enumerate()
                    .for_each(|(e, &at)| *copies[x].add(e) = factor * *item[x].offset(at));
            }
            product(copies);
            offsets[2]
                .iter()
                .enumerate()
                .for_each(|(e, &at)| *item[2].offset(at) = *copies[2].add(e));
        })
    })
}

/// What a user would write for a packed square A of side up to 4, times such a matrix or a vector.
fn plain_loop<'a, T: Real>(job: Job<T>) -> Option<Way<'a>> {
    fn of_side<'a, T: Real, const M: usize>(job: Job<T>) -> Option<Way<'a>> {
        let (side, len) = (M as isize, (M * job.sizes[1]) as isize);
        let are_packed =
            job.strides[0][0] == side * side && job.strides[1..] == [[len, 1, side]; 2];
        let run = match (job.sizes[1], job.strides[0][1] == 1) {
            _ if !are_packed || job.sizes[2] != M || job.beta != T::ZERO => return None,
            (1, true) => run::<T, M, 1, true>,
            (1, false) => run::<T, M, 1, false>,
            (n, true) if n == M => run::<T, M, M, true>,
            _ => return None,
        };
        let [a, b, c] = job.first;
        let (len, count) = (len as usize * job.count, job.count);
        // SAFETY: the job's maker vouches for its operands, which are packed.
        Some(Box::new(move || unsafe {
            run(
                from_raw_parts(a, M * M * count),
                from_raw_parts(b, len),
                from_raw_parts_mut(c, len),
            )
        }))
    }

    fn run<T: Real, const M: usize, const N: usize, const BY_COLUMNS: bool>(
        a: &[T],
        b: &[T],
        c: &mut [T],
    ) {
        let inputs = a.chunks_exact(M * M).zip(b.chunks_exact(M * N));
        for ((a, b), c) in inputs.zip(c.chunks_exact_mut(M * N)) {
            for j in 0..N {
                for i in 0..M {
                    let term =
                        |l: usize| a[if BY_COLUMNS { i + M * l } else { M * i + l }] * b[l + M * j];
                    c[i + M * j] = (1..M).fold(term(0), |sum, l| sum + term(l));
                }
            }
        }
    }

    [of_side::<T, 2>, of_side::<T, 3>, of_side::<T, 4>].get(job.sizes[0].wrapping_sub(2))?(job)
}

fn faer<'a, T: Real>(job: Job<T>) -> Way<'a> {
    let ([m, n, k], [sa, sb, sc]) = (job.sizes, job.strides);
    let accumulate = if job.beta == T::ZERO { Accum::Replace } else { Accum::Add };
    // SAFETY: the job's maker vouches for its operands.
    Box::new(move || unsafe {
        job.each_item(|[a, b, c], _| {
            let (a, b) = (
                MatRef::from_raw_parts(a, m, k, sa[1], sa[2]),
                MatRef::from_raw_parts(b, k, n, sb[1], sb[2]),
            );
            let c = MatMut::from_raw_parts_mut(c, m, n, sc[1], sc[2]);
            faer::linalg::matmul::matmul(c, accumulate, a, b, job.alpha, Par::Seq);
        })
    })
}

/// With a kept plan. Its alpha and beta have each other's meanings.
fn nano_gemm<'a, T: Real>(job: Job<T>) -> Way<'a> {
    let ([m, n, k], [sa, sb, sc]) = (job.sizes, job.strides);
    let plan = T::NANO_PLANS[usize::from((sa[1], sc[1]) == (1, 1))](m, n, k);
    // SAFETY: the plan is for these sizes and strides, and the job's maker vouches for its operands.
    Box::new(move || unsafe {
        job.each_item(|[a, b, c], _| {
            #[rustfmt::skip]
            plan.execute_unchecked(
                m, n, k, c, sc[1], sc[2], a, sa[1], sa[2], b, sb[1], sb[2], job.beta, job.alpha, false, false,
            );
        })
    })
}
