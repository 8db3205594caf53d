//! What the options ask to be run, checked before anything is allocated.

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use teamblas::{Cpu, Cuda};

use super::{Options, published, sweep};
use crate::kernel::{Entry, Kernel, MAX_SIZE, Variant};
use crate::kernels::ALL;

/// One kernel at one size.
pub struct Case {
    pub entry: &'static Entry,
    pub kernel: Box<dyn Kernel>,
    pub reps: usize,
    /// Its place in a sweep.
    pub factor: Option<usize>,
}

/// Those of `all` that one of their `names` has chosen, or all if nothing is chosen, less the excluded.
fn select<'a, T, const N: usize>(
    what: &str,
    all: &'a [T],
    names: impl Fn(&T) -> [&'static str; N],
    [chosen, excluded]: [&[String]; 2],
) -> Result<Vec<&'a T>> {
    let known = || all.iter().flat_map(&names);
    for word in chosen.iter().chain(excluded) {
        let likeness = |name: &&str| {
            strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &word.to_lowercase())
        };
        let nearest =
            known().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default();
        ensure!(
            nearest.eq_ignore_ascii_case(word),
            "there is no {what} {word:?}; the nearest is {nearest}"
        );
    }
    let is_in = |words: &[String], one| {
        words.iter().any(|word| names(one).iter().any(|name| name.eq_ignore_ascii_case(word)))
    };
    let left: Vec<_> = all
        .iter()
        .filter(|one| (chosen.is_empty() || is_in(chosen, one)) && !is_in(excluded, one))
        .collect();
    ensure!(!left.is_empty(), "every {what} is excluded");
    Ok(left)
}

pub fn variants(options: &Options) -> Result<Vec<Variant>> {
    let mut variants = Vec::new();
    for &name in select(
        "variant",
        &Variant::NAMES,
        |&name| [name],
        [&options.variants, &options.exclude_variants],
    )? {
        match name {
            "Base_Seq" => variants.push(Variant::BaseSeq),
            "Rayon" => variants.push(Variant::Rayon(Cpu::new())),
            _ => match Cuda::new(0) {
                Err(error) if options.variants.is_empty() && !variants.is_empty() => {
                    eprintln!("not running {name}: {error}")
                }
                gpu => {
                    variants.push(Variant::Cuda(gpu.with_context(|| format!("cannot run {name}"))?))
                }
            },
        }
    }
    Ok(variants)
}

/// The least target size at which upstream allocates `bytes`, or one past the largest.
pub fn size_that_allocates(entry: &Entry, bytes: usize) -> usize {
    let (mut low, mut high) = (1, MAX_SIZE + 1);
    while low < high {
        let middle = low.midpoint(high);
        if (entry.sized)(middle).counts().bytes_allocated < bytes {
            low = middle + 1
        } else {
            high = middle
        }
    }
    low
}

/// Each target size of a kernel, with its place in a sweep.
fn sizes(options: &Options, entry: &Entry) -> Vec<(usize, Option<usize>)> {
    if options.sweep {
        return sweep::factors(entry)
            .map(|factor| (size_that_allocates(entry, factor * sweep::BYTES), Some(factor)))
            .collect();
    }
    if options.published {
        return Vec::from_iter(published::timed(entry.name).map(|row| (row.target_size, None)));
    }
    let size = match options.memory_allocated {
        Some(bytes) => size_that_allocates(entry, bytes as usize),
        None => options.size.unwrap_or(options.sizefact.unwrap_or(1.0) * entry.default_size as f64)
            as usize,
    };
    vec![(size.max(1), None)]
}

pub fn cases(options: &Options) -> Result<Vec<Case>> {
    let names = |entry: &Entry| [entry.name, entry.parts().0, entry.parts().1];
    let mut cases = Vec::new();
    for entry in
        select("kernel or group", ALL, names, [&options.kernels, &options.exclude_kernels])?
    {
        let reps = options
            .checkrun
            .map_or((options.repfact * entry.default_reps as f64) as usize, usize::from)
            .max(1);
        for (size, factor) in sizes(options, entry) {
            ensure!(
                size <= MAX_SIZE,
                "{}: that size is past the limit of {MAX_SIZE}, and too large for memory or for 32-bit indices",
                entry.name
            );
            cases.push(Case { entry, kernel: (entry.sized)(size), reps, factor });
        }
    }
    ensure!(!cases.is_empty(), "LLNL published no time for those kernels");
    Ok(cases)
}

/// Every variant makes its data on the host, and none takes more than half as much again as upstream.
pub fn check_memory(cases: &[Case], variants: &[Variant]) -> Result<()> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let host = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory)
        .min(system.available_memory());
    let mut places = vec![("host", host)];
    for variant in variants {
        if let Variant::Cuda(gpu) = variant {
            places.push(("GPU", gpu.free_memory()? as u64));
        }
    }
    for (Case { entry, kernel, .. }, (place, free)) in
        cases.iter().flat_map(|case| places.iter().map(move |&place| (case, place)))
    {
        let (size, needed) = (kernel.counts().size, kernel.counts().bytes_allocated as u64 * 3 / 2);
        let amounts = format_args!(
            "may need {} of memory, and the {place} has {} free",
            HumanBytes(needed),
            HumanBytes(free)
        );
        ensure!(needed <= free, "{} of size {size} {amounts}", entry.name);
    }
    Ok(())
}
