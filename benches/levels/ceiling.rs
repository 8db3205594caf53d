//! A GPU's memory ceiling: a kernel that reads two arrays and writes one, 16 bytes to a thread.

use crate::race::Runner;

const LEN: usize = 1 << 25;
pub const BYTES: f64 = (3 * 16 * LEN) as f64;

#[cfg(feature = "cuda")]
pub fn runner(on_gpu: bool) -> teamblas::Result<Option<Runner<'static>>> {
    use teamblas::{Array, C64, Cuda, Executor, TeamKernel};
    if !on_gpu {
        return Ok(None);
    }
    let gpu = Cuda::new(0)?;
    let kernel = TeamKernel::new(
        &gpu,
        "__device__ void add(auto&, auto a, auto b, auto c) { c() = a() + b(); }",
        "add",
    );
    let array = || Array::<C64, _, _>::zeros(&gpu, (LEN, []));
    let (a, b, mut c) = (array()?, array()?, array()?);
    Ok(Some(Box::new(move |repeats| {
        for _ in 0..repeats {
            // SAFETY: each team is one thread, which writes its own item.
            unsafe { kernel.launch(LEN, [a.view().into(), b.view().into(), c.view_mut().into()]) }
                .unwrap();
        }
        gpu.synchronize().unwrap();
    })))
}

#[cfg(not(feature = "cuda"))]
pub fn runner(_: bool) -> teamblas::Result<Option<Runner<'static>>> {
    Ok(None)
}
