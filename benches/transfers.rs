//! What graphs and streaming gain on a GPU. Each figure is the best of three.

use std::time::Instant;

use teamblas::{Array, Cuda, Device, Executor, Overwrite, Result, Static, View, ViewMut, gemm};

fn best(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..3).try_fold(f64::MAX, |best, _| {
        let start = Instant::now();
        work().map(|()| best.min(start.elapsed().as_secs_f64()))
    })
}

fn graphs(gpu: &Cuda) -> Result<()> {
    let (a, mut c) = (Array::zeros(gpu, (100, [4, 4]))?, Array::zeros(gpu, (100, [4, 4]))?);
    let mut calls =
        || (0..100).try_for_each(|_| gemm(gpu, 1.0, a.view(), a.view(), 1.0, c.view_mut()));
    let graph = gpu.capture(&mut calls)?;
    let direct = best(|| calls().and_then(|()| gpu.synchronize()))?;
    let replayed = best(|| graph.launch().and_then(|()| gpu.synchronize()))?;
    println!(
        "one of 100 small GEMMs: {:.2} µs called, {:.2} µs replayed",
        1e4 * direct,
        1e4 * replayed
    );
    Ok(())
}

/// `C = A * A` on 16 x 16 items, with 2 GiB each way.
fn streaming(gpu: &Cuda) -> Result<()> {
    let (shape, len) = ((1 << 20, [16, 16]), 1 << 28);
    let (a, mut c) = (vec![1.0; len], vec![1.0; len]);
    let (mut input, mut output) = (Array::zeros(gpu, shape)?, Array::zeros(gpu, shape)?);
    for repeats in [1, 200] {
        let work = |a: View<f64, Static<2>, Device>, mut c: ViewMut<f64, Static<2>, Device>| {
            (0..repeats).try_for_each(|_| gemm(gpu, 1.0, a, a, 0.0, c.view_mut()))
        };
        let compute =
            best(|| work(input.view(), output.view_mut()).and_then(|()| gpu.synchronize()))?;
        let copies =
            best(|| input.copy_from_slice(&a).and_then(|()| output.copy_to_slice(&mut c)))?;
        print!(
            "{repeats} GEMMs: compute {:.0} ms, whole copies {:.0} ms; streamed in chunks of",
            1e3 * compute,
            1e3 * copies
        );
        for mebibytes in [4, 16, 64] {
            let seconds = best(|| {
                let views = (View::new(&a, shape)?, Overwrite(ViewMut::new(&mut c, shape)?));
                gpu.for_each_chunk(mebibytes << 9, views, |_, (a, c)| work(a, c))
            })?;
            print!(" {mebibytes} MiB {:.0} ms,", 1e3 * seconds);
        }
        assert!(c.iter().all(|&entry| entry == 16.0));
        println!(" all right");
    }
    Ok(())
}

fn main() -> Result<()> {
    let gpu = Cuda::new(0)?;
    graphs(&gpu).and_then(|()| streaming(&gpu))
}
