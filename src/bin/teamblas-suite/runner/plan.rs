//! What the options ask to be run, checked before anything is allocated.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;
use teamblas::{Cpu, Cuda};

use super::{Options, published, sweep};
use crate::kernel::{Entry, Kernel, MAX_SIZE, Variant};
use crate::kernels::ALL;
use crate::ranks;

/// One kernel at one size.
pub struct Case {
    pub entry: &'static Entry,
    pub kernel: Box<dyn Kernel>,
    pub reps: usize,
    /// Whether an option has changed the problem, so that upstream's checksums are not its own.
    pub is_changed: bool,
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
            _ => {
                // The ranks of a host take its devices in turn, and all ranks run the same variants.
                let gpu = Cuda::device_count()
                    .and_then(|count| Cuda::new(ranks::host().rank % count.max(1)));
                let lacking = ranks::first_of(gpu.is_err())
                    .filter(|_| options.variants.is_empty() && !variants.is_empty());
                match (gpu, lacking) {
                    (Err(error), Some(rank)) if rank == ranks::world().rank => {
                        eprintln!("not running {name}: {error}")
                    }
                    (_, Some(_)) => {}
                    (gpu, None) => variants
                        .push(Variant::Cuda(gpu.with_context(|| format!("cannot run {name}"))?)),
                }
            }
        }
    }
    Ok(variants)
}

/// The least target size at which upstream allocates `bytes`, or one past the largest. A kernel with no
/// arrays counts 8 bytes for each index.
pub fn size_that_allocates(entry: &Entry, bytes: usize) -> usize {
    if (entry.sized)(MAX_SIZE).counts().bytes_allocated < MAX_SIZE {
        return bytes.div_ceil(8);
    }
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
    let (mut cases, mut single) = (Vec::new(), BTreeSet::new());
    let chosen =
        select("kernel or group", &ALL, names, [&options.kernels, &options.exclude_kernels])?;
    let (entries, missing): (Vec<&Entry>, Vec<&Entry>) =
        chosen.into_iter().partition(|entry| entry.is_available());
    for entry in missing.iter().filter(|_| !options.published) {
        let is_named = options.kernels.iter().any(|word| {
            [entry.name, entry.parts().1].iter().any(|name| name.eq_ignore_ascii_case(word))
        });
        ensure!(
            !is_named && !entries.is_empty(),
            "{} is unavailable: it needs the `mpi` feature",
            entry.name
        );
        ranks::note(format_args!("not running {}: it needs the `mpi` feature", entry.name));
    }
    for entry in entries {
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
            let mut kernel = (entry.sized)(size);
            if options.batch > 1 && !kernel.set_batch(options.batch as usize) {
                single.insert(entry.parts().1);
            }
            let is_changed = kernel.configure(&options.settings());
            cases.push(Case { entry, kernel, reps, is_changed, factor });
        }
    }
    ensure!(!cases.is_empty(), "LLNL published no time for those kernels");
    if !single.is_empty() {
        ranks::note(format_args!(
            "--batch does not apply to {}",
            Vec::from_iter(single).join(", ")
        ));
    }
    Ok(cases)
}

/// Every variant makes its data on the host. The ranks of a host share its memory, and may share a GPU.
pub fn check_memory(cases: &[Case], variants: &[Variant]) -> Result<()> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let host = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory)
        .min(system.available_memory());
    let mut places = vec![("host", host / ranks::host().count as u64)];
    for variant in variants {
        if let Variant::Cuda(gpu) = variant {
            places.push((
                "GPU",
                (gpu.free_memory()? / ranks::host().count.div_ceil(Cuda::device_count()?)) as u64,
            ));
        }
    }
    for (Case { entry, kernel, reps, .. }, (place, free)) in
        cases.iter().flat_map(|case| places.iter().map(move |&place| (case, place)))
    {
        let (size, needed) = (kernel.counts().size, kernel.memory(*reps) as u64);
        let amounts = format_args!(
            "may need {} of memory, and the {place} has {} free",
            HumanBytes(needed),
            HumanBytes(free)
        );
        ensure!(needed <= free, "{} of size {size} {amounts}", entry.name);
    }
    Ok(())
}
