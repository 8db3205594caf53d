//! Criterion benchmarks of teamblas alone, for seeing what a change does. `compare` has the peers.

use criterion::{BenchmarkId, Criterion, Throughput};
use teamblas::{Array, C32, C64, Cpu, Executor, Scalar, gemm};

/// Times `count` row-major products of m x n x k, in multiply-adds per second.
fn product<T: Scalar>(
    criterion: &mut Criterion,
    group: &str,
    exec: &impl Executor,
    [m, n, k]: [usize; 3],
    count: usize,
) {
    let mut group = criterion.benchmark_group(group);
    group.throughput(Throughput::Elements((count * m * n * k) as u64));
    let third = T::ONE / (T::ONE + T::ONE + T::ONE);
    let array = |rows, cols| {
        Array::from_slice(exec, &vec![third; count * rows * cols], (count, [rows, cols])).unwrap()
    };
    // Criterion calls the closure for each sample, and not at all if a filter leaves the case out.
    let mut operands = None;
    group.bench_function(
        BenchmarkId::new(exec.to_string(), format!("{count} of {m}x{n}x{k}")),
        |bencher| {
            let (a, b, c) = operands.get_or_insert_with(|| (array(m, k), array(k, n), array(m, n)));
            bencher.iter(|| {
                gemm(exec, T::ONE, a.view(), b.view(), T::ZERO, c.view_mut()).unwrap();
                exec.synchronize().unwrap();
            });
        },
    );
}

/// GEMM and GEMV in every scalar type, on about `elements` elements.
fn scalars(criterion: &mut Criterion, exec: &impl Executor, elements: usize) {
    for [m, n, k] in [[3; 3], [8; 3], [27; 3], [8, 1, 8], [27, 1, 27]] {
        let count = elements / (m * k + k * n + m * n);
        product::<f32>(criterion, "f32", exec, [m, n, k], count);
        product::<f64>(criterion, "f64", exec, [m, n, k], count);
        product::<C32>(criterion, "c32", exec, [m, n, k], count);
        product::<C64>(criterion, "c64", exec, [m, n, k], count);
    }
}

fn main() {
    let brief = std::time::Duration::from_millis(500);
    let mut criterion =
        Criterion::default().warm_up_time(brief).measurement_time(2 * brief).configure_from_args();
    let one_thread =
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().unwrap();
    let serial = Cpu::new().with_pool(one_thread);
    scalars(&mut criterion, &serial, 1 << 15);

    let everything = Cpu::new().with_pool(rayon::ThreadPoolBuilder::new().build().unwrap());
    for (side, count) in
        [(4, 1), (4, 4000), (4, 16_000), (4, 1 << 20), (27, 50), (27, 200), (27, 20_000), (500, 2)]
    {
        for cpu in [&serial, &everything] {
            product::<f64>(&mut criterion, "threads", cpu, [side; 3], count);
        }
    }

    #[cfg(feature = "cuda")]
    match teamblas::Cuda::new(0) {
        Ok(gpu) => scalars(&mut criterion, &gpu, 1 << 26),
        Err(error) => eprintln!("SKIPPED the GPU benchmarks: {error}"),
    }
    criterion.final_summary();
}
