//! Sums by key. Each leaf of consecutive values has sums of its own, and those are added pairwise. The leaves depend only on
//! the lengths, so the threads have no say in the bits.

use std::ops::Range;
use std::sync::OnceLock;

use super::Strand;
use crate::argument::AnyView;
use crate::backend::cpu::Cpu;
use crate::backend::{FailureLog, Status};
use crate::descriptor::Cause;
use crate::error::Result;
use crate::reducer::{Sum, tree};
use crate::scalar::{Element, Scalar};
use crate::view::{Host, host_vec};

/// A leaf has at least so many values, and so many for each sum.
const LEAF: usize = 1 << 15;
const LEAF_PER_SUM: usize = 64;
/// Neighbouring values go to different copies of a leaf's sums, so that equal keys need not wait for each other. There is
/// one copy of more than `COPIED_SUMS`.
const COPIES: usize = 8;
const COPIED_SUMS: usize = 1 << 12;

impl Cpu {
    /// # Safety
    /// The views must be live vectors of these types, the first two of one length, and nothing else using the last.
    pub(crate) unsafe fn add_by_key<T: Scalar, K: Element + TryInto<usize>>(
        &self,
        [keys, values, sums]: [AnyView<Host>; 3],
    ) -> Result<Status> {
        let (keys, [values, sums]) = (Strand::<K>::of(keys), [values, sums].map(Strand::<T>::of));
        if keys.len == 0 {
            return Ok(Status::FINE);
        }
        let (leaf, log) =
            (LEAF.max(sums.len.saturating_mul(LEAF_PER_SUM)), FailureLog::new(keys.len));
        let leaves = Vec::from_iter((0..keys.len.div_ceil(leaf)).map(|_| OnceLock::new()));
        self.share_out(leaves.len(), leaf.saturating_mul(2), |numbers| {
            for number in numbers {
                let own = number * leaf..keys.len.min((number + 1).saturating_mul(leaf));
                // SAFETY: the leaf is within the keys and the values.
                let found = unsafe {
                    match (keys.with_stride(1), values.with_stride(1)) {
                        _ if sums.len > COPIED_SUMS => {
                            of_leaf::<_, _, 1>(own, keys, values, sums.len, &log)
                        }
                        (Some(keys), Some(values)) => {
                            of_leaf::<_, _, COPIES>(own, keys, values, sums.len, &log)
                        }
                        _ => of_leaf::<_, _, COPIES>(own, keys, values, sums.len, &log),
                    }
                };
                _ = leaves[number].set(found);
            }
        });
        let leaves = leaves.into_iter().map(|leaf| leaf.into_inner().expect("every leaf ran"));
        let leaves = leaves.collect::<Result<Vec<_>>>()?;
        self.share_out(sums.len, 2 * leaves.len(), |keys| {
            for key in keys {
                let total = tree(0..leaves.len(), &Sum, &mut |leaf| leaves[leaf][key]);
                // SAFETY: the key is within the sums, and one thread has it.
                unsafe { sums.set(key, sums.get(key) + total) };
            }
        });
        Ok(log.into_status())
    }
}

/// # Safety
/// The keys and the values must be live, and have these entries.
#[inline(always)]
unsafe fn of_leaf<T: Scalar, K: Element + TryInto<usize>, const N: usize>(
    entries: Range<usize>,
    keys: Strand<K>,
    values: Strand<T>,
    len: usize,
    log: &FailureLog,
) -> Result<Vec<T>> {
    let mut copies = host_vec(len)?;
    copies.resize(len, [-T::ZERO; N]);
    let whole = entries.end - entries.len() % COPIES;
    // SAFETY: every index is within `entries`, which the live keys and values both have.
    unsafe {
        for start in (entries.start..whole).step_by(COPIES) {
            keys.fetch_ahead(start);
            values.fetch_ahead(start);
            for k in 0..COPIES {
                add(&mut copies, k % N, keys.get(start + k), values.get(start + k), start + k, log);
            }
        }
        (whole..entries.end).for_each(|i| add(&mut copies, 0, keys.get(i), values.get(i), i, log));
    }
    let mut sums = host_vec(len)?;
    sums.extend(copies.iter().map(|own| tree(0..N, &Sum, &mut |copy| own[copy])));
    Ok(sums)
}

#[inline(always)]
fn add<T: Scalar, const N: usize>(
    copies: &mut [[T; N]],
    copy: usize,
    key: impl TryInto<usize>,
    value: T,
    item: usize,
    log: &FailureLog,
) {
    #[cold]
    #[inline(never)]
    fn refuse(log: &FailureLog, item: usize) {
        log.record(item, Cause::OutOfRange.code_with_message(0));
    }
    match key.try_into().ok().and_then(|key| copies.get_mut(key)) {
        Some(sum) => sum[copy] = sum[copy] + value,
        None => refuse(log, item),
    }
}
