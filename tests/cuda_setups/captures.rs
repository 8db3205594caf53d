//! Tests on a GPU, of calls within and beside a capture that the application makes itself.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use cudarc::driver::result::stream::StreamKind;
use cudarc::driver::sys::CUgraphInstantiate_flags;
use cudarc::driver::sys::CUstreamCaptureMode::{self as Mode, *};
use cudarc::driver::{CudaContext, CudaGraph, CudaStream, result};
use teamblas::{
    Argument, Array, Chain, Cuda, CudaOptions, Device, Element, Executor, IndexMap, MixedGemm,
    MixedLayout, Rank, Result, Scan, Status, Sum, TeamKernel, TeamPolicy, ViewMut, axpy,
    determinant, dot, gemm, invert, scale,
};

use crate::c;
use crate::harness::{Group, assert_refused};

pub fn add(mut group: Group<()>) {
    // A capture in the global mode restricts what other threads may do with cudarc, so the tests take turns.
    static TURN: Mutex<()> = Mutex::new(());
    let mut add = |name: String, test: Box<dyn FnOnce() -> Result<()> + Send>| {
        group.add(name, |_| {
            let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
            test()
        })
    };
    macro_rules! in_each_mode {
        ($($test:ident),+) => {$(
            for (name, mode) in [
                ("global", CU_STREAM_CAPTURE_MODE_GLOBAL),
                ("thread_local", CU_STREAM_CAPTURE_MODE_THREAD_LOCAL),
                ("relaxed", CU_STREAM_CAPTURE_MODE_RELAXED),
            ] {
                add(format!("{name}::{}", stringify!($test)), Box::new(move || $test(mode)));
            }
        )+};
    }
    macro_rules! once {
        ($($test:ident),+) => {$(add(stringify!($test).into(), Box::new($test));)+};
    }
    in_each_mode!(
        a_replay_reports_only_its_own_failures,
        a_graph_outlives_all_that_made_it,
        a_capture_goes_on_beside_other_work,
        what_cannot_be_captured_is_refused_and_the_capture_goes_on,
        calls_from_c_can_be_captured
    );
    once!(
        memory_comes_back_after_a_capture_and_after_its_graph,
        an_array_of_the_default_stream_is_dropped_on_a_new_thread,
        queued_kernels_outlast_their_executor,
        a_status_holds_over_many_items_and_many_runs
    );
}

fn new_stream() -> Arc<CudaStream> {
    CudaContext::new(0).unwrap().new_stream().unwrap()
}

fn on(stream: &Arc<CudaStream>) -> Result<Cuda> {
    Cuda::on_stream(stream, CudaOptions::default())
}

fn capture(
    stream: &Arc<CudaStream>,
    mode: Mode,
    calls: impl FnOnce() -> Result<()>,
) -> Result<CudaGraph> {
    stream.begin_capture(mode).unwrap();
    let outcome = calls();
    let graph = stream.end_capture(CUgraphInstantiate_flags(0));
    outcome.map(|()| graph.expect("the capture was spoilt").unwrap())
}

fn failed(status: &Status) -> Result<Vec<usize>> {
    Ok(status.failures()?.iter().map(|failure| failure.item()).collect())
}

/// Takes and overwrites memory, so that a graph would notice if some of its own had been freed.
fn litter(gpu: &Cuda) -> Result<Vec<Array<u8, teamblas::Static<1>, Device>>> {
    gpu.synchronize()?;
    (0..200).map(|i| Array::from_slice(gpu, &vec![0x55; 1 << (i % 20)], [1 << (i % 20)])).collect()
}

fn is_untouched(litter: &[Array<u8, teamblas::Static<1>, Device>]) -> bool {
    litter.iter().all(|array| array.to_vec().unwrap().iter().all(|&byte| byte == 0x55))
}

fn a_replay_reports_only_its_own_failures(mode: Mode) -> Result<()> {
    let stream = new_stream();
    let (gpu, chain) = (on(&stream)?, Chain::<f64>::new());
    chain.output("y", chain.input("x", [1, 1]).invert());
    let kernel = chain.compile(&gpu)?;
    let (mut x, mut y) =
        (Array::zeros(&gpu, (3, [1, 1]))?, Array::<f64, _, _>::zeros(&gpu, (3, [1, 1]))?);
    assert_eq!(failed(&invert(&gpu, x.view_mut())?)?, [0, 1, 2]);

    let mut statuses = Vec::new();
    let graph = capture(&stream, mode, || {
        statuses.push(kernel.run_with_status([x.view().into(), y.view_mut().into()])?);
        statuses.push(invert(&gpu, x.view_mut())?);
        invert(&gpu, y.view_mut()).map(drop)
    })?;
    let later = invert(&gpu, Array::<f64, _, _>::zeros(&gpu, (1000, [1, 1]))?.view_mut())?;
    for (values, expected) in
        [([1.0, 0.0, 2.0], &[1][..]), ([1.0, 2.0, 4.0], &[]), ([0.0, 2.0, 4.0], &[0])]
    {
        x.copy_from_slice(&values)?;
        graph.launch().unwrap();
        for status in &statuses {
            assert_eq!(failed(status)?, expected);
        }
    }
    assert_eq!(later.failures()?.len(), 1000);
    Ok(())
}

/// The executor is new, so its kernels load and cuBLAS starts during the capture.
fn a_graph_outlives_all_that_made_it(mode: Mode) -> Result<()> {
    const LONG: usize = 100_000;
    let stream = new_stream();
    let (gpu, keeper) = (on(&stream)?, on(&stream)?);
    let zeros = |len| Array::<f64, _, _>::zeros(&keeper, [len]);
    let [mut inner, mut volume, mut totals, mut sums, mut square, mut mixed] =
        [zeros(1)?, zeros(1)?, zeros(2)?, zeros(LONG)?, zeros(40_000)?, zeros(5)?];
    let elsewhere = Array::from_slice(&Cuda::new(0)?, &vec![1.0; LONG], [LONG])?;

    let graph = capture(&stream, mode, || {
        let mut twos = Array::zeros(&gpu, [LONG])?;
        axpy(&gpu, 2.0, elsewhere.view(), twos.view_mut())?;
        dot(&gpu, twos.view(), twos.view(), inner.view_mut().reshape([])?)?;
        gpu.scan(Sum, Scan::Inclusive, twos.view(), sums.view_mut())?;
        let part = |len| twos.view().slice(0, ..len);

        // Too large for shared memory, so it is factored in a workspace.
        let diagonal =
            Vec::from_iter((0..40_000).map(|i| if i == 0 { 3.0 } else { f64::from(i % 201 == 0) }));
        let diagonal = Array::from_slice(&gpu, &diagonal, [200, 200])?;
        determinant(&gpu, diagonal.view(), volume.view_mut().reshape([])?).map(drop)?;
        let a = part(40_000)?.reshape([200, 200])?;
        gemm(&gpu, 1.0, a, a, 0.0, square.view_mut().reshape([200, 200])?)?;

        let (chain, map) = (Chain::<f64>::new(), IndexMap::new(&gpu, &[0, 1, 0], (3, [1, 1]), 2)?);
        chain.scatter_add("totals", chain.input("x", [1, 1]).invert());
        let x = part(3)?.reshape((3, [1, 1]))?;
        chain
            .compile(&gpu)?
            .run_with_status([x.into(), map.scatter(totals.view_mut())])
            .map(drop)?;

        let layout = MixedLayout::matrices([[1, 1], [2, 2]])?;
        MixedGemm::new(&gpu, &layout, &layout, &layout)?.run(
            1.0,
            part(5)?,
            part(5)?,
            0.0,
            mixed.view_mut(),
        )?;
        Ok(())
    })?;
    drop((gpu, elsewhere));
    let litter = litter(&keeper)?;
    (0..3).for_each(|_| graph.launch().unwrap());

    assert_eq!([inner.to_vec()?, volume.to_vec()?], [[4.0 * LONG as f64], [3.0]]);
    assert_eq!([totals.to_vec()?, mixed.to_vec()?], [&[3.0, 1.5][..], &[4.0, 8.0, 8.0, 8.0, 8.0]]);
    assert!(sums.to_vec()?.into_iter().eq((1..=LONG).map(|i| 2.0 * i as f64)));
    assert!(square.to_vec()? == [800.0; 40_000] && is_untouched(&litter));
    Ok(())
}

/// The whole life of another executor.
fn other_work() -> Result<()> {
    let gpu = Cuda::new(0)?;
    let (a, mut c) =
        (Array::from_slice(&gpu, &[1.0; 40_000], [200, 200])?, Array::zeros(&gpu, [200, 200])?);
    gemm(&gpu.new_stream()?, 1.0, a.view(), a.view(), 0.0, c.view_mut())?;
    gpu.capture(|| scale(&gpu, 2.0, c.view_mut()))?.launch()?;
    assert!(c.to_vec()? == [400.0; 40_000]);
    let mut x = [2.0; 4];
    gpu.for_each_chunk(1, ViewMut::new(&mut x, (4, [1, 1]))?, |_, x| invert(&gpu, x)?.check())?;
    assert!(x == [0.5; 4] && gpu.free_memory()? > 0);
    gpu.synchronize()
}

fn a_capture_goes_on_beside_other_work(mode: Mode) -> Result<()> {
    let stream = new_stream();
    let (gpu, twin) = (on(&stream)?, on(&stream)?);
    let mut x = Array::from_slice(&gpu, &[1.0], [1, 1])?;
    let mut old = Array::from_slice(&twin, &[1.0], [1, 1])?;
    let status = invert(&twin, old.view_mut())?;
    let graph = capture(&stream, mode, || {
        scale(&gpu, 2.0, x.view_mut())?;
        other_work()?;
        other_work_on_a_new_thread()?;
        drop((old, status, twin));
        on(&CudaContext::new(0).unwrap().default_stream())?.new_stream()?;
        scale(&gpu, 3.0, x.view_mut())
    })?;
    (0..2).for_each(|_| graph.launch().unwrap());
    gpu.capture(|| other_work_on_a_new_thread().and_then(|()| scale(&gpu, 0.5, x.view_mut())))?
        .launch()?;
    assert_eq!(x.to_vec()?, [18.0]);
    Ok(())
}

fn other_work_on_a_new_thread() -> Result<()> {
    std::thread::spawn(other_work).join().unwrap()
}

fn what_cannot_be_captured_is_refused_and_the_capture_goes_on(mode: Mode) -> Result<()> {
    let context = CudaContext::new(0).unwrap();
    // A blocking stream, as `cudaStreamCreate` makes, so its capture also rules out the default stream.
    let raw = result::stream::create(StreamKind::Default).unwrap();
    // SAFETY: the stream is never destroyed.
    let stream = unsafe { context.wrap_borrowed_stream(raw) };
    let (gpu, other, default) = (on(&stream)?, Cuda::new(0)?, on(&context.default_stream())?);
    let (mut x, mut y) =
        (Array::from_slice(&gpu, &[2.0], [1, 1])?, Array::from_slice(&default, &[1.0], [])?);
    let ours = gpu.capture(|| scale(&gpu, 5.0, x.view_mut()))?;
    let graph = capture(&stream, mode, || {
        assert_refused!(invert(&gpu, x.view_mut())?.check(), Capture, "download");
        assert_refused!(x.copy_from_slice(&[1.0]), Capture, "upload");
        assert_refused!(gpu.synchronize(), Capture, "wait");
        assert_refused!(scale(&other, 0.0, x.view_mut()), Capture, "wait");
        assert_refused!(ours.launch(), Capture, "launch");
        assert_refused!(gpu.new_stream(), Capture, "wait");
        let host = &mut [1.0];
        assert_refused!(
            gpu.for_each_chunk(1, ViewMut::new(host, (1, []))?, |_, x| scale(&gpu, 2.0, x)),
            Capture,
            "batch"
        );
        assert_refused!(scale(&default, 0.0, y.view_mut()), Cuda, "CAPTURE_IMPLICIT");
        drop((y, default));
        Ok(())
    })?;
    graph.launch().unwrap();
    assert_eq!(x.to_vec()?, [0.5]);
    Ok(())
}

fn address<T: Element, R: Rank>(array: &Array<T, R, Device>) -> u64 {
    array.view().as_ptr().addr() as u64
}

fn calls_from_c_can_be_captured(mode: Mode) -> Result<()> {
    let stream = new_stream();
    let gpu = on(&stream)?;
    let (ones, sum) = (
        Array::from_slice(&gpu, &vec![1.0; 1 << 16], [1 << 16])?,
        Array::<f64, _, _>::zeros(&gpu, [1 << 16])?,
    );
    let (mut a, mut b) =
        (Array::<f64, _, _>::zeros(&gpu, [8])?, Array::<f64, _, _>::zeros(&gpu, [4])?);
    let integers = |len| Array::<i32, _, _>::zeros(&gpu, [len]);
    let (ipiv, info, solved) = (integers(4)?, integers(2)?, integers(2)?);
    let getrf =
        |context: &c::Context| context.getrf(2, 2, [address(&a), address(&ipiv), address(&info)]);

    // It is captured on a stream that is gone, like the context, before the graph runs.
    let raw = result::stream::create(StreamKind::NonBlocking).unwrap();
    gpu.synchronize()?;
    let context = c::Context::new(0, raw).unwrap();
    getrf(&context).and_then(|()| context.synchronize()).unwrap();
    // SAFETY: the stream is not used once it has been destroyed.
    let captured = unsafe { stream.context().wrap_borrowed_stream(raw) };
    let graph = capture(&captured, mode, || {
        for _ in 0..2 {
            context
                .set_stream(std::ptr::null_mut())
                .and_then(|()| context.set_stream(raw))
                .unwrap();
            context.add_square(256, address(&ones), address(&sum)).unwrap();
        }
        getrf(&context).unwrap();
        context.getrs(2, 2, [address(&a), address(&ipiv), address(&b), address(&solved)]).unwrap();
        assert_eq!(context.synchronize().unwrap_err().0, 4);
        drop((context, c::Context::new(0, raw).unwrap()));
        Ok(())
    })?;
    // SAFETY: nothing else is queued on it.
    unsafe { result::stream::destroy(raw) }.unwrap();
    let litter = litter(&gpu)?;

    for (second, expected) in [([1.0; 4], [0, 2]), ([0.0, 4.0, 2.0, 0.0], [0, 0])] {
        a.copy_from_slice(&[[1.0, 0.0, 0.0, 2.0], second].concat())?;
        b.copy_from_slice(&[8.0; 4])?;
        // SAFETY: the graph and the stream are live.
        unsafe { result::graph::launch(graph.cu_graph_exec(), stream.cu_stream()) }.unwrap();
        assert_eq!(info.to_vec()?, expected);
    }
    assert_eq!((b.to_vec()?, solved.to_vec()?), (vec![8.0, 4.0, 2.0, 4.0], vec![0; 2]));
    assert!(sum.to_vec()? == vec![1024.0; 1 << 16] && is_untouched(&litter));
    Ok(())
}

fn memory_comes_back_after_a_capture_and_after_its_graph() -> Result<()> {
    const GIB: usize = 1 << 30;
    let stream = new_stream();
    let gpu = on(&stream)?;
    let free = || {
        gpu.synchronize()?;
        stream.context().synchronize().unwrap();
        gpu.free_memory()
    };
    let (before, new) = (free()?, || Array::<f32, _, _>::zeros(&gpu, [GIB / 4]));
    let taken = || free().map(|now| (before.saturating_sub(now) + GIB / 2) / GIB);
    let (unused, mut used) = (new()?, new()?);
    let graph = capture(&stream, CU_STREAM_CAPTURE_MODE_GLOBAL, || {
        drop(unused);
        scale(&gpu, 2.0, used.view_mut())
    })?;
    drop(used);
    graph.launch().unwrap();
    assert_eq!(taken()?, 1);
    drop(graph);
    // The driver tells of a graph's end from a thread of its own.
    let deadline = Instant::now() + Duration::from_secs(60);
    while taken()? > 0 {
        assert!(Instant::now() < deadline, "the graph's memory was not freed");
    }
    Ok(())
}

fn an_array_of_the_default_stream_is_dropped_on_a_new_thread() -> Result<()> {
    let gpu = on(&CudaContext::new(0).unwrap().default_stream())?;
    let array = Array::<f64, _, _>::zeros(&gpu, [1000])?;
    std::thread::spawn(move || drop(array)).join().unwrap();
    assert_eq!(Array::from_slice(&gpu, &[7.0], [])?.to_vec()?, [7.0]);
    Ok(())
}

/// Unloading a kernel must wait for its launches, of which the last is still far from starting here.
fn queued_kernels_outlast_their_executor() -> Result<()> {
    let stream = new_stream();
    let mut x = Array::<f64, _, _>::zeros(&on(&stream)?, [1])?;
    let source = "__device__ void f(auto&, auto x) { for (int i = 0; i < 20; i++) __nanosleep(500000); x[0] += 1; }";
    let kernel = TeamKernel::new(&on(&stream)?, source, "f");
    for _ in 0..20 {
        // SAFETY: one thread updates one number.
        unsafe { kernel.launch(TeamPolicy::new(1).team_size(1), [Argument::span(x.view_mut())]) }?;
    }
    drop(kernel);
    // SAFETY: the stream is live.
    assert_eq!(unsafe { cudarc::driver::sys::cuStreamQuery(stream.cu_stream()) }.result(), Ok(()));
    assert_eq!(x.to_vec()?, [20.0]);
    Ok(())
}

/// A status is downloaded in pieces of 2^18 items, and its buffer tells 8191 runs apart.
fn a_status_holds_over_many_items_and_many_runs() -> Result<()> {
    let (gpu, count) = (Cuda::new(0)?, (1 << 19) + 5);
    let singular = [0, (1 << 18) - 1, 1 << 18, 1 << 19, count - 1];
    let mut values = vec![1.0; count];
    singular.iter().for_each(|&item| values[item] = 0.0);
    assert_eq!(
        failed(&invert(&gpu, Array::from_slice(&gpu, &values, (count, [1, 1]))?.view_mut())?)?,
        singular
    );

    let mut x = Array::zeros(&gpu, (2, [1, 1]))?;
    for _ in 0..9000 {
        x.copy_from_slice(&[1.0, 0.0])?;
        assert_eq!(failed(&invert(&gpu, x.view_mut())?)?, [1]);
    }
    Ok(())
}
