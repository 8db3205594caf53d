//! What runs in the process that has the stand-ins.

use std::ffi::{c_int, c_long};
use std::ptr::null_mut;

use cudarc::driver::result::stream::StreamKind;
use cudarc::driver::sys::{self, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, result};
use teamblas::{Array, Cuda, CudaOptions, Executor, Result, Sum, ViewMut, gemm, invert, scale};

use crate::c;

pub const FLAG: &str = "--with-stand-ins";
/// The program that says what came of opening a device.
pub const OPEN: &str = "open";

type Check = fn() -> Result<()>;

/// Programs that are tests in themselves.
pub const CHECKS: [(&str, Check); 5] = [
    ("calls_from_c_keep_the_current_context", calls_from_c_keep_the_current_context),
    ("calls_from_rust_keep_the_current_context", calls_from_rust_keep_the_current_context),
    ("everything_is_freed_on_a_new_thread", everything_is_freed_on_a_new_thread),
    (
        "set_stream_keeps_cublas_and_lets_go_of_the_stream",
        set_stream_keeps_cublas_and_lets_go_of_the_stream,
    ),
    ("a_status_is_four_bytes_an_item_and_no_launch", a_status_is_four_bytes_an_item_and_no_launch),
];

pub fn run_if_child() {
    let mut arguments = std::env::args().skip(1);
    if arguments.next().as_deref() != Some(FLAG) {
        return;
    }
    match arguments.next().unwrap().as_str() {
        OPEN => open(),
        name => {
            CHECKS.iter().find(|check| check.0 == name).unwrap().1().unwrap();
            assert_eq!([count(Counter::Faults), count(Counter::Live)], [0, 0]);
            print!("done");
        }
    }
    std::process::exit(0)
}

/// Prints the error, or else the compiler, which heads the key of a kernel on disk.
fn open() {
    let folder = tempfile::tempdir().unwrap();
    match Cuda::with_options(0, CudaOptions::default().cache_dir(Some(folder.path().into()))) {
        Ok(gpu) => {
            scale(&gpu, 2.0, Array::zeros(&gpu, [3]).unwrap().view_mut()).unwrap();
            let file = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
            print!("compiled by {}", String::from_utf8_lossy(&std::fs::read(file).unwrap()[8..]));
        }
        Err(error) => {
            const NO_CUDA: c_int = 3;
            let from_c = c::Context::new(0, null_mut()).err();
            assert_eq!(from_c, Some((NO_CUDA, format!("create_cuda: {error}"))));
            print!("{error:?}");
        }
    }
}

/// Those of `driver.c`.
enum Counter {
    Faults,
    Live,
    Bytes,
    Launches,
    Clearings,
}

fn count(counter: Counter) -> c_long {
    // SAFETY: that is the stand-in's function.
    unsafe {
        let driver = libloading::Library::new("libcuda.so").unwrap();
        driver.get::<extern "C" fn(c_int) -> c_long>("stand_in_count").unwrap()(counter as c_int)
    }
}

/// Runs `calls` with each kind of context current, and gives them a check that the thread is still as it was.
fn from_each_context(calls: impl Fn(&dyn Fn()) -> Result<()>) -> Result<()> {
    let contexts = [0, 1].map(|device| CudaContext::new(device).unwrap());
    [Some(contexts[0].cu_ctx()), Some(contexts[1].cu_ctx()), None].into_iter().try_for_each(|own| {
        // SAFETY: the context is live.
        unsafe { result::ctx::set_current(own.unwrap_or(null_mut())) }.unwrap();
        let check = || {
            let global = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL;
            let mut mode = global;
            // SAFETY: it swaps one value with the thread's.
            unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut mode) }.result().unwrap();
            assert_eq!((result::ctx::get_current().unwrap(), mode), (own, global));
        };
        calls(&check).map(|()| check())
    })
}

/// An address for kernels that do nothing.
const ANYWHERE: u64 = 1 << 20;

fn calls_from_c_keep_the_current_context() -> Result<()> {
    from_each_context(|check| {
        let context = c::Context::new(1, null_mut()).unwrap();
        check();
        let calls: [&dyn Fn() -> c::Outcome; 7] = [
            &|| context.add_square(3, ANYWHERE, ANYWHERE),
            &|| context.add_square(256, ANYWHERE, ANYWHERE),
            &|| context.getrf(5, 3, [ANYWHERE; 3]),
            &|| context.getrs(5, 3, [ANYWHERE; 4]),
            &|| context.synchronize(),
            &|| context.set_stream(null_mut()),
            &|| c::Context::new(2, null_mut()).map(|_| panic!("there are two devices")).or(Ok(())),
        ];
        for call in calls {
            call().unwrap();
            check();
        }
        Ok(())
    })?;
    // A thread with no context is on device 0 for the CUDA runtime, and opening that device leaves it there.
    std::thread::spawn(|| {
        let _context = c::Context::new(0, null_mut()).unwrap();
        let current = result::ctx::get_current().unwrap();
        assert_eq!(current, Some(CudaContext::new(0).unwrap().cu_ctx()));
    })
    .join()
    .unwrap();
    Ok(())
}

fn calls_from_rust_keep_the_current_context() -> Result<()> {
    let stream = CudaContext::new(1).unwrap().new_stream().unwrap();
    let theirs = stream.alloc_zeros::<f64>(4).unwrap();
    from_each_context(|check| {
        let (gpu, shared) = (Cuda::new(1)?, Cuda::on_stream(&stream, CudaOptions::default())?);
        let other = gpu.new_stream()?;
        let (a, mut c) = (Array::from_slice(&gpu, &[1.0; 4], [2, 2])?, Array::zeros(&gpu, [2, 2])?);
        check();
        gemm(&other, 1.0, a.view(), a.view(), 0.0, c.view_mut())?;
        invert(&gpu, c.view_mut())?.check()?;
        check();
        gpu.capture(|| scale(&gpu, 2.0, c.view_mut()))?.launch()?;
        gpu.for_each_chunk(1, ViewMut::new(&mut [1.0; 4], (4, []))?, |_, x| scale(&gpu, 2.0, x))?;
        check();
        shared.reduce(Sum, shared.borrow(&theirs, [4])?.view())?;
        gpu.free_memory()?;
        gpu.synchronize()
    })
}

fn everything_is_freed_on_a_new_thread() -> Result<()> {
    fn drop_elsewhere(value: impl Send) {
        let live = count(Counter::Live);
        let end = move || {
            drop(value);
            assert_eq!(result::ctx::get_current().unwrap(), None);
        };
        std::thread::scope(|scope| scope.spawn(end).join().unwrap());
        assert!(count(Counter::Live) < live);
    }
    let gpu =
        Cuda::on_stream(&CudaContext::new(0).unwrap().default_stream(), CudaOptions::default())?;
    let mut x = Array::<f64, _, _>::zeros(&gpu, [2, 2])?;
    drop_elsewhere(Array::<f64, _, _>::zeros(&gpu, [9])?);
    drop_elsewhere(gpu.capture(|| scale(&gpu, 2.0, x.view_mut()))?);
    let status = invert(&gpu, x.view_mut())?;
    drop(gpu);
    drop_elsewhere(status);
    drop_elsewhere(x);
    Ok(())
}

fn set_stream_keeps_cublas_and_lets_go_of_the_stream() -> Result<()> {
    for _ in 0..2 {
        let context = c::Context::new(0, null_mut()).unwrap();
        for _ in 0..5 {
            let stream = result::stream::create(StreamKind::NonBlocking).unwrap();
            context.set_stream(stream).unwrap();
            context.add_square(256, ANYWHERE, ANYWHERE).unwrap();
            context.getrf(5, 3, [ANYWHERE; 3]).unwrap();
            // SAFETY: no more work is given to it.
            unsafe { result::stream::destroy(stream) }.unwrap();
        }
    }
    // SAFETY: that is the stand-in's function.
    let handles = unsafe {
        let cublas = libloading::Library::new("libcublas.so.13").unwrap();
        cublas.get::<extern "C" fn() -> c_long>("stand_in_handles").unwrap()()
    };
    assert_eq!(handles, 1);
    Ok(())
}

fn a_status_is_four_bytes_an_item_and_no_launch() -> Result<()> {
    let gpu = Cuda::new(0)?;
    let mut a = Array::<f64, _, _>::zeros(&gpu, (1000, [2, 2]))?;
    let counts = || [Counter::Bytes, Counter::Launches, Counter::Clearings].map(count);
    let before = counts();
    (0..100).try_for_each(|_| invert(&gpu, a.view_mut())?.check())?;
    assert_eq!(counts(), [before[0] + 4 * 1001, before[1] + 100, before[2] + 1]);
    Ok(())
}
