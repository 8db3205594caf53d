//! What the kernels' tests share. Upstream's inputs are often constant, so these use random ones.

use teamblas::Result;

use crate::common::Data;
use crate::kernel::{Kernel, Variant};

/// Makes a test for each variant of each `fn(&Variant) -> Result<()>`.
macro_rules! on_every_variant {
    ($($check:ident),+) => {$(
        mod $check {
            use teamblas::{Cpu, Cuda, Result};

            use crate::kernel::Variant;

            #[test]
            fn base_seq() -> Result<()> {
                super::$check(&Variant::BaseSeq)
            }

            #[test]
            fn rayon() -> Result<()> {
                super::$check(&Variant::Rayon(Cpu::new()))
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu_cuda() -> Result<()> {
                super::$check(&Variant::Cuda(Cuda::new(0)?))
            }
        }
    )+};
}
pub(crate) use on_every_variant;

/// The same values between -1 and 1 on every run.
pub fn random(seed: u64) -> impl FnMut() -> f64 {
    let mut rng = fastrand::Rng::with_seed(seed);
    move || 2.0 * rng.f64() - 1.0
}

/// The kernel's data, with each real `x` replaced by `kept * x + noise * random`.
pub fn perturbed(kernel: &dyn Kernel, kept: f64, noise: f64) -> Result<Data> {
    let (mut data, mut next) = (kernel.data()?, random(1));
    data.reals
        .iter_mut()
        .flat_map(|x| x.as_mut_slice())
        .for_each(|x| *x = kept * *x + noise * next());
    Ok(data)
}

/// The real arrays before and after one repetition.
pub fn run<const N: usize>(
    variant: &Variant,
    kernel: &dyn Kernel,
    data: &mut Data,
) -> Result<[[Vec<f64>; N]; 2]> {
    let reals = |data: &Data| std::array::from_fn(|i| data.reals[i].as_slice().to_vec());
    let before = reals(data);
    variant.run(kernel, data, 1)?;
    Ok([before, reals(data)])
}

/// The same on random reals.
pub fn run_on_random<const N: usize>(
    variant: &Variant,
    kernel: &dyn Kernel,
) -> Result<[[Vec<f64>; N]; 2]> {
    run(variant, kernel, &mut perturbed(kernel, 0.0, 1.0)?)
}

/// To 1e-12 of the largest entry.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64]) {
    let scale = expected.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    assert!(found.len() == expected.len() && scale > 0.0);
    for (i, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= 1e-12 * scale,
            "entry {i}: expected {expected}, found {found}"
        );
    }
}
