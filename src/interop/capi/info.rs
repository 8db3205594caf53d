//! LAPACK's `info`, and its pivots that count from 1, in the memory of either executor.

use crate::error::{Result, ensure};
use crate::{
    Cpu, Executor, Memory, RangePolicy, Scalar, Static, Status, View, ViewMut, parallel_for,
};

/// A batch of vectors with no gaps within an item.
pub(super) type Integers<'a, T, M> = ViewMut<'a, T, Static<1>, M>;

/// What a factorisation left.
pub(super) struct Factors<'a, T, M: Memory> {
    pub(super) status: Status,
    /// A failed item's `info` is read off these, since LAPACK has no status for numbers that are not finite.
    pub(super) diagonals: View<'a, T, Static<1>, M>,
    /// Whether an entry of a diagonal must be positive, and not just other than 0.
    pub(super) is_cholesky: bool,
}

pub(super) trait Conventions: Executor {
    /// Adds 1 to the pivots, and writes `info`.
    fn report<T: Scalar>(
        &self,
        factors: Factors<T, Self::Memory>,
        pivots: Integers<u32, Self::Memory>,
        info: Integers<i32, Self::Memory>,
    ) -> Result<()>;

    /// Checks `ipiv` and takes 1 from it, and writes `info`.
    fn count_from_zero(
        &self,
        ipiv: View<i32, Static<1>, Self::Memory>,
        pivots: Integers<u32, Self::Memory>,
        info: Integers<i32, Self::Memory>,
    ) -> Result<()>;
}

/// Threads take enough items to repay waking them.
fn each_item<T>(info: &Integers<T, crate::Host>) -> RangePolicy {
    RangePolicy::new(0..info.len()).chunk(1 << 14)
}

fn entries<'a, T>(mut item: Integers<'a, T, crate::Host>) -> &'a mut [T] {
    // SAFETY: an item has no gaps, and its view is given up for the slice.
    unsafe {
        std::slice::from_raw_parts_mut(
            if item.is_empty() { std::ptr::dangling_mut() } else { item.as_mut_ptr() },
            item.len(),
        )
    }
}

impl Conventions for Cpu {
    fn report<T: Scalar>(
        &self,
        factors: Factors<T, Self::Memory>,
        pivots: Integers<u32, Self::Memory>,
        mut info: Integers<i32, Self::Memory>,
    ) -> Result<()> {
        parallel_for(self, each_item(&info), (pivots, info.view_mut()), |_, (pivots, info)| {
            entries(pivots).iter_mut().for_each(|pivot| *pivot += 1);
            entries(info)[0] = 0;
        })?;
        let is_sound =
            |entry: &T| if factors.is_cholesky { entry.widen().re > 0.0 } else { !entry.is_zero() };
        factors.status.each_failure(|failure| {
            let fault = factors
                .diagonals
                .item(failure.item())?
                .to_vec()?
                .iter()
                .position(|entry| !is_sound(entry));
            info.set([failure.item(), 0], fault.map_or(0, |k| k as i32 + 1))
        })
    }

    fn count_from_zero(
        &self,
        ipiv: View<i32, Static<1>>,
        mut pivots: Integers<u32, Self::Memory>,
        info: Integers<i32, Self::Memory>,
    ) -> Result<()> {
        let (n, first_bad) =
            (ipiv.extent(1).unwrap_or(0), std::sync::atomic::AtomicUsize::new(usize::MAX));
        parallel_for(self, each_item(&info), (ipiv, pivots.view_mut()), |item, (ipiv, pivots)| {
            for (k, pivot) in entries(pivots).iter_mut().enumerate() {
                *pivot = (ipiv.get([k]).unwrap_or(0) as u32).wrapping_sub(1);
                if *pivot as usize >= n {
                    first_bad.fetch_min(item, std::sync::atomic::Ordering::Relaxed);
                }
            }
        })?;
        let item = first_bad.into_inner();
        ensure!(
            item == usize::MAX,
            Argument,
            "ipiv: expected pivots from 1 to {n}, found {:?} in item {item}",
            ipiv.item(item)?.to_vec()?
        );
        parallel_for(self, each_item(&info), info, |_, info| entries(info)[0] = 0)
    }
}

#[cfg(feature = "cuda")]
mod on_device {
    use super::*;
    use crate::{Argument, Cuda, Device, TeamKernel, TeamPolicy};

    /// # Safety
    /// The arguments must be those that `function` describes.
    unsafe fn launch<const N: usize>(
        gpu: &Cuda,
        function: &str,
        [count, len]: [usize; 2],
        arguments: [Argument<Device>; N],
    ) -> Result<()> {
        let (source, policy) = (
            include_str!("info.cu"),
            TeamPolicy::new(count).team_size(len.next_power_of_two().min(32)),
        );
        // SAFETY: passed on from the caller, and each team stays within its own item.
        unsafe { TeamKernel::new(gpu, source, function).launch(policy, arguments) }
    }

    impl Conventions for Cuda {
        fn report<T: Scalar>(
            &self,
            factors: Factors<T, Device>,
            pivots: Integers<u32, Device>,
            info: Integers<i32, Device>,
        ) -> Result<()> {
            let sizes = [info.len(), pivots.extent(1).unwrap_or(0)];
            // SAFETY: the stand-in for a run that did nothing is empty, and the rest are the function's.
            unsafe {
                let none = View::<u32, _, _>::from_raw(self, std::ptr::null(), [0], [1])?;
                let [codes, run] =
                    factors.status.device_codes()?.unwrap_or([Argument::span(none), 0_u64.into()]);
                let is_cholesky = i32::from(factors.is_cholesky).into();
                launch(
                    self,
                    "report_info",
                    sizes,
                    [codes, run, factors.diagonals.into(), is_cholesky, pivots.into(), info.into()],
                )
            }
        }

        fn count_from_zero(
            &self,
            ipiv: View<i32, Static<1>, Device>,
            pivots: Integers<u32, Device>,
            info: Integers<i32, Device>,
        ) -> Result<()> {
            let sizes = [info.len(), pivots.extent(1).unwrap_or(0)];
            // SAFETY: these are the function's arguments.
            unsafe {
                launch(self, "count_from_zero", sizes, [ipiv.into(), pivots.into(), info.into()])
            }
        }
    }
}
