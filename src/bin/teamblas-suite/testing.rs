//! What the kernels' tests share. Upstream's inputs are often constant, so these use random ones.

use teamblas::Result;

use crate::common::Data;
use crate::kernel::{Entry, Kernel, Variant};

#[cfg(feature = "mpi")]
#[path = "../../../tests/common/mpirun.rs"]
pub mod mpirun;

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

/// Makes tests that the library's variants of a module's kernels agree with their plain loops.
macro_rules! variants_agree {
    () => {
        #[test]
        fn rayon_agrees_on_random_inputs() -> Result<()> {
            $crate::testing::compare(ENTRIES, &$crate::kernel::Variant::Rayon(Cpu::new()))
        }

        #[test]
        #[ignore = "needs a GPU"]
        fn gpu_agrees_on_random_inputs() -> Result<()> {
            $crate::testing::compare(ENTRIES, &$crate::kernel::Variant::Cuda(Cuda::new(0)?))
        }
    };
}
pub(crate) use variants_agree;

/// Entry by entry, after two repetitions. A kernel that can be a batch is one of three different problems too.
pub fn compare(entries: &[Entry], variant: &Variant) -> Result<()> {
    for (entry, (size, batch)) in entries
        .iter()
        .flat_map(|entry| [(1, 1), (30, 3), (20_011, 1), (20_011, 3)].map(|case| (entry, case)))
    {
        let mut kernel = (entry.sized)(size);
        if batch > 1 && !kernel.set_batch(batch) && size > 30 {
            continue;
        }
        let results = |variant: &Variant| {
            let (mut data, mut rng) = (kernel.data_for(2)?, fastrand::Rng::with_seed(1));
            let reals = data.reals.iter_mut().flat_map(|array| array.as_mut_slice());
            reals.chain(&mut data.scalars).for_each(|x| *x = 2.0 * rng.f64() - 1.0);
            data.ints
                .iter_mut()
                .flat_map(|array| array.as_mut_slice())
                .for_each(|x| *x = rng.i32(..));
            if !data.longs.is_empty() {
                // Only a list of zones may be shorter than its kernel's size says.
                shuffle_and_thin(
                    &mut data,
                    if entry.name.starts_with("Apps") { 0.9 } else { 1.0 },
                )?;
            }
            variant.run(&*kernel, &mut data, 2)?;
            Result::Ok(Vec::from_iter(
                data.reals
                    .iter()
                    .take(data.reals.len() - kernel.workspaces())
                    .map(|array| array.as_slice().to_vec())
                    .chain([data.scalars]),
            ))
        };
        for (array, (found, expected)) in
            results(variant)?.iter().zip(results(&Variant::BaseSeq)?).enumerate()
        {
            let mut sizes = Vec::from_iter(expected.iter().map(|x| x.abs()));
            sizes.sort_by(f64::total_cmp);
            let is_close =
                |(x, y): (&f64, &f64)| (x - y).abs() <= 1e-10 * (y.abs() + sizes[sizes.len() / 2]);
            let wrong = found
                .iter()
                .zip(&expected)
                .position(|pair| !is_close(pair))
                .map(|i| (i, found[i], expected[i]));
            assert!(
                wrong.is_none() && found.len() == expected.len(),
                "{} of size {size}, array {array}: {wrong:?}",
                entry.name
            );
        }
    }
    Ok(())
}

/// Puts the first list of indices in a random order, keeps this share of it, and returns that.
pub fn shuffle_and_thin(data: &mut Data, kept: f64) -> Result<Vec<usize>> {
    let mut list = data.longs[0].to_vec()?;
    fastrand::Rng::with_seed(1).shuffle(&mut list);
    list.truncate((kept * list.len() as f64).ceil() as usize);
    data.longs[0] = crate::common::fill::collect(list.len(), list.iter().copied())?;
    Ok(list.into_iter().map(|index| index as usize).collect())
}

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
