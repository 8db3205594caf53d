//! What only the CUDA backend promises.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{
    Argument, Array, C32, C64, Cuda, CudaOptions, ErrorKind, Executor, GemmPlan, Reference, Result,
    TeamKernel, TeamPolicy, gemm, gemv,
};

use crate::case::Case;
use crate::faults::array;
use crate::harness::{Group, add_tests, assert_refused};
use crate::number::Number;
use crate::placement::Layout::*;
use crate::sweeps::varied;

pub fn add(mut group: Group<Cuda>) {
    group.add("f32::every_family_of_kernels_is_chosen_and_right", every_family::<f32>);
    group.add("f64::every_family_of_kernels_is_chosen_and_right", every_family::<f64>);
    group.add("c32::every_family_of_kernels_is_chosen_and_right", every_family::<C32>);
    group.add("c64::every_family_of_kernels_is_chosen_and_right", every_family::<C64>);
    group.add("f32::every_alignment_is_right", every_alignment::<f32>);
    group.add("f64::every_alignment_is_right", every_alignment::<f64>);
    add_tests!(group:
        a_kernel_waits_for_the_one_before,
        results_repeat_bit_for_bit,
        offsets_pass_32_bits,
        streams_wait_for_each_other,
        threads_share_an_executor_and_a_plan,
        a_damaged_kernel_cache_costs_only_a_recompile,
        a_full_device_is_an_error,
    );
}

/// There is never a device of this number, so this fails on every machine, in one way or another.
pub fn says_what_is_missing(_: &()) -> Result<()> {
    let error = Cuda::new(usize::MAX).unwrap_err();
    let subject = match error.kind() {
        ErrorKind::NoDriver => "driver",
        ErrorKind::NoDevice => "no device",
        _ => panic!("{error:?}"),
    };
    assert!(error.to_string().contains(subject), "{error}");
    Ok(())
}

/// Also the set that compute-sanitizer runs, so it takes each branch within a family too.
fn every_family<T: Number>(gpu: &Cuda) -> Result<()> {
    let without_cublas = Cuda::with_options(0, CudaOptions::default().cublas(false))?;
    // cuBLAS conjugates only what it transposes.
    let cublas_if_real = if T::NAME.starts_with('f') { "cublas" } else { "cuda" };
    let cases = [
        (gpu, [3, 4, 5], [2, 150], [Columns; 3], "staged"),
        (gpu, [27, 1, 27], [1, 9], [Rows; 3], "staged"),
        (gpu, [24, 20, 18], [1, 5], [Columns; 3], "tensor cores"),
        (gpu, [37, 35, 33], [1, 9], [Columns; 3], "tensor cores"),
        (gpu, [25, 23, 21], [1, 9], [Rows, Columns, Rows], "staged"),
        (gpu, [49, 51, 47], [1, 3], [Columns; 3], "tensor cores"),
        (gpu, [64, 56, 32], [1, 3], [Rows, Columns, Columns], "tensor cores"),
        (gpu, [40, 1, 32], [1, 9], [Rows, Columns, Columns], "per thread"),
        (gpu, [7, 9, 96], [1, 9], [Rows, Columns, Rows], "per thread"),
        (gpu, [61, 1, 59], [1, 9], [Columns; 3], "staged"),
        (&without_cublas, [25, 27, 23], [1, 9], [SharedColumns, Columns, Columns], "staged"),
        (gpu, [17, 16, 9], [2, 5], [PaddedRows, PaddedColumns, PaddedRows], "staged"),
        (gpu, [5, 6, 7], [1, 70], [BatchFastest, Columns, Columns], "staged"),
        (gpu, [5, 16, 4], [1, 70], [SharedColumns, Columns, Columns], "staged"),
        (&without_cublas, [24, 1, 35], [1, 70], [SharedColumns, Columns, Columns], "staged"),
        (gpu, [3, 3, 8], [1, 70], [Rows, SharedRows, Rows], "staged"),
        (gpu, [5, 6, 7], [1, 200], [BatchFastest; 3], "across"),
        (gpu, [200, 150, 170], [1, 2], [Rows, Columns, Columns], "cublas"),
        (gpu, [90, 7, 85], [1, 9], [SharedColumns, Columns, Columns], "cublas"),
        (gpu, [90, 1, 85], [1, 9], [SharedColumns, Columns, Columns], "cublas"),
        (gpu, [7, 90, 85], [1, 9], [Rows, SharedRows, Rows], cublas_if_real),
        (gpu, [7, 90, 85], [1, 9], [Columns, SharedColumns, Columns], "cublas"),
        (gpu, [200, 150, 170], [2, 2], [PaddedRows; 3], "tiled"),
        (&without_cublas, [200, 150, 170], [1, 2], [Columns; 3], "tiled"),
        (&without_cublas, [300, 1, 310], [1, 2], [Rows; 3], "tiled"),
        (gpu, [5, 6, 0], [2, 50], [Random; 3], "none"),
    ];
    cases.into_par_iter().try_for_each(|(gpu, sizes, batch, layouts, family)| {
        for beta in [C64::ZERO, C64::new(0.5, 2.0)] {
            let case = Case {
                batch,
                beta,
                conjugated: [layouts[0] == Rows, false],
                ..Case::new(sizes, 0, layouts)
            };
            let kernel = case.data::<T>().check(gpu)?;
            assert!(kernel.contains(family), "{case:?} took {kernel}");
        }
        Ok(())
    })
}

/// How an operand is copied depends on where it starts, and on whether it has gaps.
fn every_alignment<T: Number>(gpu: &Cuda) -> Result<()> {
    fn product<T: Number>(
        exec: &impl Executor,
        n: usize,
        gap: usize,
        start: usize,
    ) -> Result<Vec<T>> {
        let (count, line, mut rng) = (37, n + gap, Rng::with_seed(1));
        let len = start + count * n * line + 40;
        let whole = Vec::from_iter((0..len).map(|_| T::of(f64::from(rng.i8(-9..9)).into())));
        let (a, mut c) =
            (Array::from_slice(exec, &whole, [len])?, Array::from_slice(exec, &whole, [len])?);
        let (shape, strides) = ((count, [n, n]), [(n * line) as isize, 1, line as isize]);
        let [a, b] = [start, start / 2].map(|start| a.strided(start, shape, strides));
        gemm(exec, T::ONE, a?, b?, T::ONE, c.strided_mut(start, shape, strides)?)?;
        c.to_vec()
    }
    let cases = [(1, 0), (3, 0), (4, 0), (4, 4), (4, 1), (25, 0), (28, 0), (28, 4)];
    cases.into_par_iter().try_for_each(|(n, gap)| {
        for start in [0, 1, 2, 3, 4, 15, 31] {
            let expected = product::<T>(&Reference::new(), n, gap, start)?;
            assert!(product::<T>(gpu, n, gap, start)? == expected, "{n} + {gap} from {start}");
        }
        Ok(())
    })
}

/// A kernel may start while the one before it runs. Here that one writes only at its very end.
fn a_kernel_waits_for_the_one_before(gpu: &Cuda) -> Result<()> {
    let kernel = |body: &str| {
        TeamKernel::new(gpu, format!("__device__ void f(auto&, auto x, auto y) {{ {body} }}"), "f")
    };
    let late = kernel("for (int i = 0; i < 20; i++) __nanosleep(1000); y[0] = x[0] + 1;");
    let copies = [kernel("y[0] = x[0];"), kernel("y[0] = __ldg(&x[0]);")];
    let (one, mut x, mut y) = (array(gpu, &[1], [1]), array(gpu, &[0], [1]), array(gpu, &[0], [1]));
    let launch = |kernel: &TeamKernel, from: &Array<_, _, _>, to: &mut Array<_, _, _>| {
        let arguments = [Argument::span(from.view()), Argument::span(to.view_mut())];
        // SAFETY: one thread reads one array, and writes another.
        unsafe { kernel.launch(TeamPolicy::new(1).team_size(1), arguments) }
    };
    for turn in 0..200 {
        launch(&late, &x, &mut y)?;
        match turn % 4 {
            0 => gemm(gpu, 1.0, y.view(), one.view(), 0.0, x.view_mut())?,
            1 => teamblas::dot(gpu, y.view(), one.view(), x.view_mut().reshape([])?)?,
            way => launch(&copies[way - 2], &y, &mut x)?,
        }
    }
    assert_eq!(x.to_vec()?, [200.0]);
    Ok(())
}

fn results_repeat_bit_for_bit(gpu: &Cuda) -> Result<()> {
    for (sizes, count) in [([3, 4, 5], 20_000), ([24, 20, 18], 1000), ([200, 150, 170], 3)] {
        let data = varied(&mut Rng::with_seed(1), sizes, count, [Columns; 3]).data::<f64>();
        let first = data.run(gpu)?;
        for _ in 0..5 {
            assert!(data.run(&gpu.new_stream()?)? == first, "{sizes:?}");
        }
    }
    Ok(())
}

/// The last item lies more than 2^31 elements into 8 GiB, at the end of more than 2^16 blocks.
fn offsets_pass_32_bits(gpu: &Cuda) -> Result<()> {
    let count = (1 << 29) + 3;
    let mut c = Array::<f32, _, _>::zeros(gpu, (count, [2, 2]))?;
    let (a, ones) = (
        Array::from_slice(gpu, &[1.0, 2.0, 3.0, 4.0], [2, 2])?,
        Array::from_slice(gpu, &[1.0; 2], [2])?,
    );
    gemm(gpu, 1.0, a.view(), a.view(), 0.0, c.view_mut())?;
    gemm(gpu, 0.0, a.view(), a.view(), 2.0, c.view_mut())?;
    let mut sums = Array::zeros(gpu, (2, [2]))?;
    gemv(gpu, 1.0, c.view().step_by(0, count as isize - 1)?, ones.view(), 0.0, sums.view_mut())?;
    assert_eq!(sums.to_vec()?, [34.0, 74.0, 34.0, 74.0]);
    Ok(())
}

fn streams_wait_for_each_other(gpu: &Cuda) -> Result<()> {
    let (streams, count) = ([gpu.new_stream()?, gpu.new_stream()?, gpu.new_stream()?], 1 << 21);
    let step = array(gpu, &[1, 1, 0, 1], [2, 2]);
    let mut now = array(gpu, &[0, 1].repeat(count), (count, [2]));
    for turn in 0..60 {
        // Each array is made on one stream, written on a second, read on a third and dropped in use.
        let mut next = Array::zeros(&streams[(turn + 2) % 3], (count, [2]))?;
        gemv(&streams[turn % 3], 1.0, step.view(), now.view(), 0.0, next.view_mut())?;
        now = next;
    }
    assert!(now.to_vec()? == [60.0, 1.0].repeat(count));
    Ok(())
}

fn threads_share_an_executor_and_a_plan(gpu: &Cuda) -> Result<()> {
    let (a, mut c) = (array(gpu, &[1; 4], [2, 2]), array(gpu, &[0; 8 * 4], (8, [2, 2])));
    let plan = GemmPlan::new(gpu, a.view(), a.view(), c.view_mut().slice(0, ..1)?)?;
    let mut rest = c.view_mut();
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let (mut mine, others) = rest.split_at(0, 1)?;
            let (a, plan, own) = (a.view(), &plan, gpu.new_stream()?);
            scope.spawn(move || {
                for _ in 0..50 {
                    plan.run(thread.into(), a, a, 1.0, mine.view_mut()).unwrap();
                    gemm(&own, 0.5, a, a, 1.0, mine.view_mut()).unwrap();
                }
            });
            rest = others;
        }
        teamblas::Result::<()>::Ok(())
    })?;
    let expected: Vec<_> = (0..8).flat_map(|thread| [f64::from(100 * thread + 50); 4]).collect();
    assert_eq!(c.to_vec()?, expected);
    Ok(())
}

fn a_damaged_kernel_cache_costs_only_a_recompile(_: &Cuda) -> Result<()> {
    let run = |folder: &Path| {
        let gpu = Cuda::with_options(0, CudaOptions::default().cache_dir(Some(folder.into())))?;
        Case::new([3, 4, 5], 9, [Columns; 3]).data::<f64>().check(&gpu)
    };
    let folder = tempfile::tempdir().unwrap();
    let files = || {
        fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<PathBuf>>()
    };
    (0..4).into_par_iter().try_for_each(|_| run(folder.path()).map(drop))?;
    let [file] = &files()[..] else { panic!("expected one kernel, found {:?}", files()) };
    let whole = fs::read(file).unwrap();
    run(folder.path())?;
    for damaged in [&whole[..0], &whole[..whole.len() / 2], &vec![0x55; whole.len()]] {
        fs::write(file, damaged).unwrap();
        run(folder.path())?;
        assert_eq!(fs::read(file).unwrap().len(), whole.len());
    }
    run(&file.join("a file is in the way")).map(drop)
}

fn a_full_device_is_an_error(gpu: &Cuda) -> Result<()> {
    assert_refused!(Array::<f64, _, _>::zeros(gpu, [1 << 37]), OutOfMemory, "1099511627776 bytes");
    Case::new([3, 4, 5], 9, [Columns; 3]).data::<f64>().check(gpu).map(drop)
}
