//! The comparison on a GPU, against cuBLAS and against the memory ceiling. All three use the same stream and data.

use std::sync::Arc;

use anyhow::Result;
use cudarc::cublas::CudaBlas;
use cudarc::cublas::sys::{self, cublasOperation_t::*};
use cudarc::driver::{CudaFunction, CudaStream, LaunchConfig, PushKernelArg};
use rayon::prelude::*;
use teamblas::{Array, Cuda, CudaOptions, Device, GemmPlan, Static, View, ViewMut, gemm};

use crate::lists::{Form, List, Problem};
use crate::number::Number;
use crate::race::{Runner, median, race, runner};
use crate::report::{Row, Table};

/// Of the largest operand.
const BYTES: usize = 512 << 20;
/// The elements at the end of C on which the contestants must agree.
const SAMPLE: usize = 1 << 14;

pub struct Bench<T: Number> {
    gpu: Cuda,
    cublas: CudaBlas,
    triad: CudaFunction,
    arrays: [Array<T, Static<1>, Device>; 3],
    /// The items of each batch, if it is not to fill the arrays.
    items: Option<usize>,
}

type Operands<'a, T> = (
    View<'a, T, Static<2>, Device>,
    View<'a, T, Static<2>, Device>,
    ViewMut<'a, T, Static<2>, Device>,
);

impl<T: Number> Bench<T> {
    const LEN: usize = BYTES / size_of::<T>();

    pub fn new(items: Option<usize>, own_kernels: bool) -> Result<Self> {
        let gpu = Cuda::with_options(0, CudaOptions::default().cublas(!own_kernels))?;
        let array = |seed| {
            Array::from_slice(&gpu, &T::random(Self::LEN / 64, seed).repeat(64), [Self::LEN])
        };
        let module = gpu
            .stream()
            .context()
            .load_module(cudarc::nvrtc::compile_ptx(include_str!("triad.cu"))?)?;
        Ok(Self {
            cublas: CudaBlas::new(gpu.stream().clone())?,
            triad: module.load_function("triad")?,
            arrays: [array(0)?, array(1)?, array(2)?],
            gpu,
            items,
        })
    }

    pub fn table(&self, list: List, problems: &[Problem]) -> Result<()> {
        let batches = self.items.map_or(String::new(), |items| format!(", {items} items"));
        let unit =
            if self.items.is_some() { "calls per millisecond" } else { "% of the memory ceiling" };
        let mut table = Table::new(
            format!("{list:?} in {} on {}{batches}", T::NAME, self.gpu),
            unit,
            &["cuBLAS"],
        );
        let plan = |problem: &Problem| {
            self.operands(problem).and_then(|(a, b, c)| Ok(GemmPlan::new(&self.gpu, a, b, c)?))
        };
        let plans = problems.par_iter().map(plan).collect::<Result<Vec<_>>>()?;
        let mut ceilings = Vec::new();
        for (problem, plan) in problems.iter().zip(plans) {
            let (row, ceiling) = self.row(problem, if problems.len() > 100 { 3 } else { 7 })?;
            table.add(row, plan.kernel());
            ceilings.push(ceiling);
        }
        table.finish();
        if !ceilings.is_empty() {
            println!("Ceiling: median {:.0} GB/s.", median(ceilings) / 1e9);
        }
        Ok(())
    }

    fn count(&self, problem: &Problem) -> usize {
        (Self::LEN / problem.own_elements().iter().max().unwrap())
            .min(self.items.unwrap_or(usize::MAX))
    }

    fn operands(&self, problem: &Problem) -> Result<Operands<'_, T>> {
        let count = self.count(problem);
        let (sides, strides, [a, b, c]) = (problem.sides(), problem.strides(count), &self.arrays);
        // SAFETY: the items fit in the array, and whoever uses it does so in the order of one stream.
        let c = unsafe {
            ViewMut::from_raw(
                &self.gpu,
                c.view().as_ptr().cast_mut(),
                (count, sides[2]),
                strides[2],
            )
        }?;
        Ok((
            a.strided(0, (count, sides[0]), strides[0])?,
            b.strided(0, (count, sides[1]), strides[1])?,
            c,
        ))
    }

    fn stream(&self) -> &Arc<CudaStream> {
        self.gpu.stream()
    }

    /// The end of C after `work`, which has to write all of it.
    fn sample(&self, problem: &Problem, work: impl FnOnce()) -> Result<Vec<T>> {
        let end = self.count(problem) * problem.own_elements()[2];
        let mut values = vec![T::ZERO; SAMPLE.min(end)];
        let address = self.arrays[2].view().slice(0, end - values.len()..)?.as_ptr() as u64;
        // SAFETY: that many elements follow the address, and the copy is waited for.
        unsafe {
            cudarc::driver::result::memset_d8_async(
                address,
                0,
                size_of_val(&values[..]),
                self.stream().cu_stream(),
            )?;
            work();
            cudarc::driver::result::memcpy_dtoh_async(
                &mut values,
                address,
                self.stream().cu_stream(),
            )?;
        }
        Ok(self.stream().synchronize().map(|()| values)?)
    }

    /// Also returns the ceiling in bytes per second.
    fn row(&self, problem: &Problem, rounds: usize) -> Result<(Row, f64)> {
        let ((a, b, mut c), [alpha, beta]) =
            (self.operands(problem)?, problem.alpha_and_beta().map(|x| T::of(x, 0.0)));
        let (ways, mut ours) =
            (self.cublas_ways(problem), |beta| gemm(&self.gpu, alpha, a, b, beta, c.view_mut()));
        let expected = self.sample(problem, || ours(T::ZERO).unwrap())?;
        ways.iter().try_for_each(|way| {
            T::check_agreement("cuBLAS", &self.sample(problem, || way(T::ZERO))?, &expected)
        })?;

        let mut runners: Vec<Runner> =
            vec![runner(&self.gpu, || self.triad()), runner(&self.gpu, || ours(beta))];
        runners.extend(ways.iter().map(|way| {
            runner(&self.gpu, move || {
                way(beta);
                Ok(())
            })
        }));
        let seconds = race(&mut runners, rounds);

        let (ceiling, own) = ((3 * BYTES) as f64 / seconds[0], problem.own_elements());
        let bytes = size_of::<T>()
            * self.count(problem)
            * (own[0] + own[1] + own[2] * if beta == T::ZERO { 1 } else { 2 });
        let rate = |seconds: &f64| {
            if self.items.is_some() {
                1e-3 / seconds
            } else {
                100.0 * bytes as f64 / seconds / ceiling
            }
        };
        let rates = vec![Some(rate(&seconds[1])), seconds[2..].iter().map(rate).reduce(f64::max)];
        Ok((Row { problem: problem.to_string(), rates }, ceiling))
    }

    fn triad(&self) -> teamblas::Result<()> {
        let config = LaunchConfig {
            grid_dim: ((BYTES / 16 / 256) as u32, 1, 1),
            block_dim: (256, 1, 1),
            shared_mem_bytes: 0,
        };
        let [a, b, c] = self.arrays.each_ref().map(|array| array.view().as_ptr() as u64);
        // SAFETY: the grid covers the three arrays exactly.
        unsafe { self.stream().launch_builder(&self.triad).arg(&a).arg(&b).arg(&c).launch(config) }
            .unwrap();
        Ok(())
    }

    /// Strided-batched GEMM and GEMV, and for a shared A one wide GEMM. Each takes beta.
    fn cublas_ways(&self, problem: &Problem) -> Vec<Box<dyn Fn(T) + '_>> {
        let [mut a, mut b, c] =
            self.arrays.each_ref().map(|array| array.view().as_ptr().cast_mut());
        let ([mut m, mut n, k], count) =
            (problem.sizes.map(|size| size as i32), self.count(problem) as i32);
        let [mut sa, mut sb, sc] = problem.own_elements().map(|stride| stride as i64);
        let [turns_a, turns_b] = match problem.form {
            Form::BatchFastest => return Vec::new(),
            Form::RowsTransposedB => {
                (a, b, sa, sb, m, n) = (b, a, sb, sa, n, m);
                [true, false]
            }
            form => [0, 1].map(|operand| form.is_row_major(operand)),
        };
        let ([op_a, op_b], (rows, cols)) = (
            [turns_a, turns_b].map(|turns| if turns { CUBLAS_OP_T } else { CUBLAS_OP_N }),
            if turns_a { (k, m) } else { (m, k) },
        );
        let handle = *self.cublas.handle();
        let [lda, ldb, ldc] =
            [rows, if turns_b { n } else { k }, m].map(|len| len + problem.gap() as i32);

        /// cuBLAS aligns a complex number to its size.
        #[repr(align(16))]
        struct Aligned<T>(T);
        // Calls the routine of the scalar type. `$call` has it as `$routine`, and alpha and beta as addresses.
        macro_rules! typed {
            ([$s:ident $d:ident $c:ident $z:ident], $beta:ident, |$routine:ident, $alpha:ident| $call:expr) => {{
                let factors = [Aligned(T::ONE), Aligned($beta)];
                let [$alpha, $beta] = factors.each_ref().map(|factor| &raw const factor.0);
                // SAFETY: `count` items fit in the arrays, and the handle lives as long as `self`.
                let status = unsafe {
                    match T::PREFIX {
                        's' => {
                            let $routine = sys::$s;
                            $call
                        }
                        'd' => {
                            let $routine = sys::$d;
                            $call
                        }
                        'c' => {
                            let $routine = sys::$c;
                            $call
                        }
                        _ => {
                            let $routine = sys::$z;
                            $call
                        }
                    }
                };
                status.result().unwrap()
            }};
        }
        #[rustfmt::skip]
        let gemm = move |n, count, beta: T| typed!(
            [cublasSgemmStridedBatched cublasDgemmStridedBatched cublasCgemmStridedBatched cublasZgemmStridedBatched], beta,
            |call, alpha| call(handle, op_a, op_b, m, n, k, alpha.cast(), a.cast(), lda, sa, b.cast(), ldb, sb, beta.cast(), c.cast(), ldc, sc, count)
        );
        #[rustfmt::skip]
        let gemv = move |beta: T| typed!(
            [cublasSgemvStridedBatched cublasDgemvStridedBatched cublasCgemvStridedBatched cublasZgemvStridedBatched], beta,
            |call, alpha| call(handle, op_a, rows, cols, alpha.cast(), a.cast(), lda, sa, b.cast(), 1, sb, beta.cast(), c.cast(), 1, sc, count)
        );
        let mut ways: Vec<Box<dyn Fn(T)>> = vec![Box::new(move |beta| gemm(n, count, beta))];
        if n == 1 {
            ways.push(Box::new(gemv));
        }
        if problem.form == Form::SharedA {
            ways.push(Box::new(move |beta| gemm(n * count, 1, beta)));
        }
        ways
    }
}
