//! Sharing a stream and buffers with an application, graphs, and batches that stay on the host.

use cudarc::driver::sys::{CUcontext, CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, DevicePtr};
use teamblas::{
    Array, C64, Chain, Cpu, Cuda, CudaOptions, Error, IndexMap, Overwrite, Result, Scan, Sum, View,
    ViewMut, axpy, gemm, gemv, invert, lu, scale,
};

use crate::faults::{array, reals};
use crate::harness::{Group, add_tests, assert_refused};

pub fn add(mut group: Group<Cuda>) {
    add_tests!(group:
        interop_an_applications_streams_and_buffers_stay_in_order,
        interop_an_application_can_capture_its_own_stream,
        interop_a_graph_replays_every_kind_of_call,
        interop_a_capture_refuses_what_it_cannot_replay,
        interop_chunks_agree_with_one_call,
        interop_chunks_stop_at_an_error,
    );
}

fn interop_an_applications_streams_and_buffers_stay_in_order(other: &Cuda) -> Result<()> {
    let (context, count) = (CudaContext::new(0).unwrap(), 1 << 22);
    let (theirs, shared) = (context.new_stream().unwrap(), context.new_stream().unwrap());
    for stream in [shared, context.default_stream()] {
        let gpu = Cuda::on_stream(&stream, CudaOptions::default())?;
        let (mut x, mut y) = (
            theirs.clone_htod(&vec![1.0; 2 * count]).unwrap(),
            theirs.alloc_zeros::<f64>(2 * count).unwrap(),
        );
        let step = array(&gpu, &[1, 1, 0, 1], [2, 2]);
        for _ in 0..20 {
            let (input, mut output) =
                (gpu.borrow(&x, (count, [2]))?, gpu.borrow_mut(&mut y, (count, [2]))?);
            gemv(&gpu, 1.0, step.view(), input.view(), 0.0, output.view_mut())?;
            drop((input, output));
            theirs.memcpy_dtod(&y, &mut x).unwrap();
        }
        assert!(theirs.clone_dtoh(&x).unwrap() == [21.0, 1.0].repeat(count));

        assert_refused!(gpu.borrow(&x, [3]), Shape);
        assert_refused!(other.borrow(&x, [2 * count]), WrongDevice, "stream");
        let address = x.device_ptr(&stream).0 as usize;
        // SAFETY: the buffer outlives the work, and the application leaves it alone.
        let mut raw = unsafe {
            assert_refused!(
                View::from_raw(&gpu, (address + 8) as *const C64, [1], [1]),
                Argument,
                "multiple of 16"
            );
            ViewMut::from_raw(&gpu, (address + 24) as *mut f64, [2], [-3])?
        };
        assert_refused!(
            scale(other, 0.0, raw.view_mut()),
            WrongDevice,
            "another stream has borrowed"
        );
        scale(&gpu, -1.0, raw)?;
        assert_eq!(stream.clone_dtoh(&x.slice(..4)).unwrap(), [-21.0, 1.0, 21.0, -1.0]);
    }
    assert_refused!(
        Cuda::on_stream(&context.per_thread_stream(), CudaOptions::default()),
        Argument,
        "per-thread"
    );
    Ok(())
}

/// In a context of its own, since other tests wait for the whole of theirs, which would spoil this capture.
fn interop_an_application_can_capture_its_own_stream(_: &Cuda) -> Result<()> {
    // SAFETY: that is the driver's signature, and cudarc takes over the new context.
    let context = unsafe {
        let (driver, mut raw) =
            (libloading::Library::new("libcuda.so.1").unwrap(), std::ptr::null_mut());
        let create = driver
            .get::<unsafe extern "C" fn(*mut CUcontext, u32, i32) -> i32>("cuCtxCreate_v2")
            .unwrap();
        assert_eq!(create(&mut raw, 0, 0), 0);
        CudaContext::from_raw_context(0, 0, raw).unwrap()
    };
    let stream = context.new_stream().unwrap();
    let gpu = Cuda::on_stream(&stream, CudaOptions::default())?;
    let (a, mut c) = (array(&gpu, &[1; 4], [2, 2]), array(&gpu, &[0; 4], [2, 2]));
    gemm(&gpu, 1.0, a.view(), a.view(), 1.0, c.view_mut())?;
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL).unwrap();
    gemm(&gpu, 1.0, a.view(), a.view(), 1.0, c.view_mut())?;
    let graph = stream.end_capture(CUgraphInstantiate_flags(0)).unwrap().unwrap();
    (0..3).for_each(|_| graph.launch().unwrap());
    assert_eq!(c.to_vec()?, [8.0; 4]);
    assert_refused!(scale(&Cuda::new(0)?, 0.0, c.view_mut()), WrongDevice, "another CUDA context");
    Ok(())
}

fn interop_a_graph_replays_every_kind_of_call(_: &Cuda) -> Result<()> {
    // It is new, so that its kernels load and cuBLAS starts during the capture.
    let gpu = Cuda::new(0)?;
    let (mut input, mut inverses, mut status) =
        (array(&gpu, &[0; 3], (3, [1, 1])), array(&gpu, &[0; 3], (3, [1, 1])), None);
    let (mut totals, mut large) = (array(&gpu, &[0; 2], [2]), Array::zeros(&gpu, [200, 200])?);
    let mut sums = array(&gpu, &[0; 3], [3]);
    let graph = gpu.capture(|| {
        let mut copy = Array::zeros(&gpu, (3, [1, 1]))?;
        axpy(&gpu, 1.0, input.view(), copy.view_mut())?;
        status = Some(invert(&gpu, copy.view_mut())?);
        gemm(&gpu, 1.0, copy.view(), array(&gpu, &[8], []).view(), 0.0, inverses.view_mut())?;
        gpu.scan(Sum, Scan::Inclusive, input.view(), sums.view_mut())?;

        let (chain, map) = (Chain::<f64>::new(), IndexMap::new(&gpu, &[0, 1, 0], (3, [1, 1]), 2)?);
        chain.scatter_add("totals", chain.input("x", [1, 1]));
        chain.compile(&gpu)?.run([input.view().into(), map.scatter(totals.view_mut())])?;
        let ones = array(&gpu, &[1; 40_000], [200, 200]);
        gemm(&gpu, 1.0, ones.view(), ones.view(), 1.0, large.view_mut())
    })?;
    assert_eq!(totals.to_vec()?, [0.0; 2]);

    let (status, elsewhere) = (status.unwrap(), gpu.new_stream()?);
    input.copy_from_slice(&[1.0, 0.0, 2.0])?;
    graph.launch()?;
    assert_eq!(Vec::from_iter(status.failures()?.iter().map(|failure| failure.item())), [1]);
    input.copy_from_slice(&[1.0, 2.0, 4.0])?;
    scale(&elsewhere, 2.0, input.view_mut())?;
    drop((input, gpu));
    std::thread::scope(|scope| scope.spawn(|| graph.launch()).join().unwrap())?;
    status.check()?;
    assert_eq!(
        [inverses.to_vec()?, sums.to_vec()?, totals.to_vec()?],
        [reals(&[4, 2, 1]), reals(&[2, 6, 14]), reals(&[13, 4])]
    );
    assert!(large.to_vec()? == [400.0; 40_000]);
    Ok(())
}

fn interop_a_capture_refuses_what_it_cannot_replay(gpu: &Cuda) -> Result<()> {
    let (mut x, other, mut theirs) =
        (array(gpu, &[3], []), gpu.new_stream()?, gpu.stream().alloc_zeros::<f64>(1).unwrap());
    let empty = gpu.capture(|| Result::<()>::Ok(()))?;
    assert_refused!(
        gpu.capture(|| scale(gpu, 2.0, x.view_mut()).and_then(|()| x.to_vec().map(drop))),
        Capture,
        "download"
    );
    assert_refused!(gpu.capture(|| x.copy_from_slice(&[1.0])), Capture, "upload");
    assert_refused!(gpu.capture(|| invert(gpu, x.view_mut())?.check()), Capture, "download");
    assert_refused!(gpu.capture(|| scale(&other, 2.0, x.view_mut())), Capture, "another stream");
    assert_refused!(
        gpu.capture(|| scale(gpu, 2.0, gpu.borrow_mut(&mut theirs, [])?.view_mut())),
        Capture,
        "from_raw"
    );
    assert_refused!(
        gpu.capture(|| gpu.capture(|| Result::<()>::Ok(())).map(drop)),
        Capture,
        "another capture"
    );
    assert_refused!(gpu.capture(|| empty.launch()), Capture, "launch");
    let panics = || gpu.capture(|| -> Result<()> { std::panic::resume_unwind(Box::new(())) });
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(panics)).is_err());

    empty.launch()?;
    scale(gpu, 5.0, x.view_mut())?;
    assert_eq!(x.to_vec()?, [15.0]);
    let (one, mut integer) = (Array::from_slice(gpu, &[1], [])?, Array::zeros(gpu, [])?);
    assert_refused!(
        gemm(gpu, 1, one.view(), one.view(), 0, integer.view_mut()),
        Argument,
        "found i32"
    );
    Ok(())
}

fn interop_chunks_agree_with_one_call(gpu: &Cuda) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    for (count, chunk) in [(1001, 100), (7, usize::MAX), (5, 1), (0, 3), (400_000, 70_000)] {
        let mut random = |len| {
            Vec::from_iter((0..len).map(|_| C64::new(rng.i32(-4..5).into(), rng.i32(-4..5).into())))
        };
        let (a, b, mut c, mut d) =
            (random(count * 16), random(8), random(count * 6), random(count * 9));
        // A is padded, reversed and conjugated, and the batch axis of C is its fast one.
        let (a, b) = (
            View::new(&a, (count, [4, 4]))?.slice(2, 1..)?.step_by(0, -1)?.adjoint(),
            View::new(&b, [4, 2])?,
        );
        let [mut expected_c, mut expected_d] = [c.clone(), d.clone()];
        fn across(c: &mut [C64]) -> Result<ViewMut<'_, C64, teamblas::Static<2>>> {
            ViewMut::new(c, (3, [2, c.len() / 6]))?.permute([2, 0, 1])
        }
        gemm(&Cpu::new(), C64::I, a, b, C64::ONE, across(&mut expected_c)?)?;
        gemm(
            &Cpu::new(),
            C64::ONE,
            a,
            a.t(),
            C64::ZERO,
            ViewMut::new(&mut expected_d, (count, [3, 3]))?,
        )?;

        let (views, mut next) =
            ((a, b, across(&mut c)?, Overwrite(ViewMut::new(&mut d, (count, [3, 3]))?)), 0);
        gpu.for_each_chunk(chunk, views, |items, (a, b, c, d)| {
            assert_eq!(std::mem::replace(&mut next, items.end), items.start);
            gemm(gpu, C64::I, a, b, C64::ONE, c)?;
            gemm(gpu, C64::ONE, a, a.t(), C64::ZERO, d)
        })?;
        assert!(
            next == count && c == expected_c && d == expected_d,
            "{count} in chunks of {chunk}"
        );
    }
    Ok(())
}

fn interop_chunks_stop_at_an_error(gpu: &Cuda) -> Result<()> {
    let (mut a, mut pivots) = (reals(&[1, 2, 3, 4, 5, 6, 0, 8, 9, 10]), [9; 10]);
    let mut run = |chunk, count| {
        let views = (
            ViewMut::new(&mut a, (10, []))?,
            Overwrite(ViewMut::new(&mut pivots[..count], (count, []))?),
        );
        gpu.for_each_chunk::<_, Error>(chunk, views, |_, (mut a, pivots)| {
            scale(gpu, 2.0, a.view_mut())?;
            lu(gpu, a, pivots)?.check()
        })
    };
    assert_refused!(run(0, 10), Policy);
    assert_refused!(run(2, 9), BatchCount, "argument 1");
    assert_refused!(run(2, 10), Numerical);
    assert_eq!(
        (a, pivots),
        (reals(&[2, 4, 6, 8, 10, 12, 0, 8, 9, 10]), [0, 0, 0, 0, 0, 0, 9, 9, 9, 9])
    );
    Ok(())
}
