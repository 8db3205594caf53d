//! The comparison on a GPU, against cuBLAS and against the memory ceiling.

use std::sync::Arc;

use anyhow::Result;
use cudarc::cublas::CudaBlas;
use cudarc::cublas::sys::{self, cublasOperation_t::*};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, LaunchConfig, PushKernelArg,
};
use teamblas::{Array, Cuda, Device, Executor, GemmPlan, Static};

use crate::lists::{Form, List, Problem};
use crate::race::{Runner, check_agreement, race, random};
use crate::report::{Row, Table};

/// The elements of the largest operand: 512 MiB.
const LEN: usize = 64 << 20;
/// The elements at the end of C on which the contestants must agree.
const SAMPLE: usize = 1 << 16;

pub struct Bench {
    gpu: Cuda,
    ours: [Array<f64, Static<1>, Device>; 3],
    theirs: Theirs,
}

/// cuBLAS and the ceiling kernel, on their own copies of the data.
struct Theirs {
    stream: Arc<CudaStream>,
    cublas: CudaBlas,
    triad: CudaFunction,
    arrays: [CudaSlice<f64>; 3],
}

impl Bench {
    pub fn new() -> Result<Self> {
        let (gpu, context) = (Cuda::new(0)?, CudaContext::new(0)?);
        // SAFETY: these buffers are used on one stream.
        unsafe { context.disable_event_tracking() };
        let stream = context.new_stream()?;
        let data = [0, 1, 2].map(|seed| random(LEN, seed));
        let ours = |x: usize| Array::from_slice(&gpu, &data[x], [LEN]);
        let theirs = Theirs {
            cublas: CudaBlas::new(stream.clone())?,
            triad: context
                .load_module(cudarc::nvrtc::compile_ptx(include_str!("triad.cu"))?)?
                .load_function("triad")?,
            arrays: [
                stream.clone_htod(&data[0])?,
                stream.clone_htod(&data[1])?,
                stream.clone_htod(&data[2])?,
            ],
            stream,
        };
        Ok(Self { ours: [ours(0)?, ours(1)?, ours(2)?], gpu, theirs })
    }

    pub fn table(&mut self, list: List, problems: &[Problem]) -> Result<Table> {
        let mut table =
            Table::new(format!("{list:?} on {}", self.gpu), "% of the memory ceiling", &["cuBLAS"]);
        let mut ceilings = Vec::new();
        for problem in problems {
            let (row, kernel, ceiling) = self.row(problem)?;
            table.add(row, &kernel);
            ceilings.push(ceiling);
        }
        let table = table.finish();
        if !ceilings.is_empty() {
            println!("Ceiling: median {:.0} GB/s.", crate::race::median(ceilings) / 1e9);
        }
        Ok(table)
    }

    /// Also returns the kernel, and the ceiling in bytes per second.
    fn row(&mut self, problem: &Problem) -> Result<(Row, String, f64)> {
        let Self { gpu, ours: [a, b, c], theirs } = self;
        let own = problem.own_elements();
        let count = LEN / own.iter().max().unwrap();
        let (sides, strides, (alpha, beta)) =
            (problem.sides(), problem.strides(count), problem.alpha_and_beta());
        let (a, b) = (
            a.strided(0, (count, sides[0]), strides[0])?,
            b.strided(0, (count, sides[1]), strides[1])?,
        );
        let mut c = c.strided_mut(0, (count, sides[2]), strides[2])?;
        let plan = GemmPlan::new(gpu, a, b, c.view_mut())?;

        let ways = theirs.cublas_ways(problem, count);
        if !ways.is_empty() {
            plan.run(alpha, a, b, 0.0, c.view_mut())?;
            let stored = if strides[2][1] == 1 { c.view().t() } else { c.view() };
            let start = count * own[2] - SAMPLE;
            let (mut sample, one) =
                (Array::zeros(gpu, [SAMPLE])?, Array::from_slice(gpu, &[1.0], [])?);
            teamblas::gemv(
                gpu,
                1.0,
                stored.reshape([count * own[2]])?.slice(0, start..)?,
                one.view(),
                0.0,
                sample.view_mut(),
            )?;
            for way in &ways {
                way(0.0);
                let found =
                    theirs.stream.clone_dtoh(&theirs.arrays[2].slice(start..start + SAMPLE))?;
                theirs.stream.synchronize()?;
                check_agreement("cuBLAS", &found, &sample.to_vec()?)?;
            }
        }

        let ours = |repeats| {
            (0..repeats).for_each(|_| plan.run(alpha, a, b, beta, c.view_mut()).unwrap());
            gpu.synchronize().unwrap();
        };
        let mut runners: Vec<Runner> = vec![theirs.runner(|| theirs.triad()), Box::new(ours)];
        runners.extend(ways.iter().map(|way| theirs.runner(move || way(beta))));
        let seconds = race(&mut runners, 7);

        let ceiling = (3 * 8 * LEN) as f64 / seconds[0];
        let bytes = 8 * count * (own[0] + own[1] + own[2] * if beta == 0.0 { 1 } else { 2 });
        let share = |seconds: &f64| 100.0 * bytes as f64 / seconds / ceiling;
        let rates = vec![Some(share(&seconds[1])), seconds[2..].iter().map(share).reduce(f64::max)];
        Ok((Row { problem: problem.to_string(), rates }, plan.kernel().into(), ceiling))
    }
}

impl Theirs {
    fn runner<'a>(&'a self, launch: impl Fn() + 'a) -> Runner<'a> {
        Box::new(move |repeats| {
            (0..repeats).for_each(|_| launch());
            self.stream.synchronize().unwrap();
        })
    }

    fn triad(&self) {
        let config = LaunchConfig {
            grid_dim: (LEN as u32 / 2 / 256, 1, 1),
            block_dim: (256, 1, 1),
            shared_mem_bytes: 0,
        };
        let [a, b, c] = &self.arrays;
        // SAFETY: the grid covers the three arrays exactly.
        unsafe { self.stream.launch_builder(&self.triad).arg(a).arg(b).arg(c).launch(config) }
            .unwrap();
    }

    /// Strided-batched GEMM and GEMV, and for a shared A one wide GEMM. Each takes beta.
    fn cublas_ways(&self, problem: &Problem, count: usize) -> Vec<Box<dyn Fn(f64) + '_>> {
        let [mut a, mut b, c] =
            self.arrays.each_ref().map(|array| array.device_ptr(&self.stream).0 as *mut f64);
        let ([mut m, mut n, k], count) = (problem.sizes.map(|size| size as i32), count as i32);
        let [mut sa, mut sb, sc] = problem.own_elements().map(|stride| stride as i64);
        if problem.form == Form::RowsTransposedB {
            (a, b, sa, sb, m, n) = (b, a, sb, sa, n, m);
        }
        let (op, rows, cols) = match problem.form {
            Form::BatchFastest => return Vec::new(),
            Form::TransposedA | Form::AddTransposedA | Form::RowsTransposedB => (CUBLAS_OP_T, k, m),
            _ => (CUBLAS_OP_N, m, k),
        };
        let handle = *self.cublas.handle();
        // SAFETY: `count` items fit in the arrays, and the handle lives as long as `self`.
        #[rustfmt::skip]
        let gemm = move |n, count, beta: f64| unsafe {
            sys::cublasDgemmStridedBatched(
                handle, op, CUBLAS_OP_N, m, n, k, &1.0, a, rows, sa, b, k, sb, &beta, c, m, sc, count,
            ).result().unwrap()
        };
        // SAFETY: as above.
        #[rustfmt::skip]
        let gemv = move |beta: f64| unsafe {
            sys::cublasDgemvStridedBatched(
                handle, op, rows, cols, &1.0, a, rows, sa, b, 1, sb, &beta, c, 1, sc, count,
            ).result().unwrap()
        };
        let mut ways: Vec<Box<dyn Fn(f64)>> = vec![Box::new(move |beta| gemm(n, count, beta))];
        if n == 1 {
            ways.push(Box::new(gemv));
        }
        if problem.form == Form::SharedA {
            ways.push(Box::new(move |beta| gemm(n * count, 1, beta)));
        }
        ways
    }
}
