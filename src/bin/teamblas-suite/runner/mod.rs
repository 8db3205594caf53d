//! The runner: plans, measures, judges and reports.

mod options;
mod plan;
mod published;
mod report;
mod sweep;

use std::io::Write;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

pub use self::options::Options;
use self::plan::Case;
use crate::kernel::{Entry, Variant};
use crate::kernels::ALL;
use crate::ranks;

/// One variant of one case, over all passes.
pub struct Outcome<'a> {
    case: &'a Case,
    variant: &'static str,
    /// The mean for one repetition.
    seconds: f64,
    checksums: Vec<f64>,
    has_passed: bool,
}

impl Outcome<'_> {
    fn size(&self) -> usize {
        self.case.kernel.counts().size
    }

    fn gflops(&self) -> f64 {
        self.case.kernel.counts().flops as f64 / self.seconds / 1e9
    }

    fn gibs(&self) -> f64 {
        self.case.kernel.counts().bytes_moved as f64 / self.seconds / f64::from(1 << 30)
    }

    fn verdict(&self) -> &'static str {
        if self.has_passed { "PASSED" } else { "FAILED" }
    }

    fn published(&self) -> Option<&'static published::Row> {
        published::find(self.case.entry.name, self.size(), self.case.reps)
            .filter(|_| !self.case.is_changed)
    }
}

/// The exit status of a run that is refused or breaks off.
const BROKEN: u8 = 2;

/// Every rank runs every kernel, and the first reports. Returns the exit status.
pub fn run(options: &Options) -> u8 {
    let Some(planned) = on_all_ranks(prepare(options)) else { return BROKEN };
    let Some((cases, variants)) = planned else { return 0 };
    let mut outcomes = match measure(&cases, &variants, options.npasses.get()) {
        Ok(outcomes) => outcomes,
        Err(error) => {
            // It is written in one piece, so that mpirun's own messages cannot land within it.
            let line = format!("error: {error:#}\n");
            eprint!("{line}");
            ranks::abandon(BROKEN);
            return BROKEN;
        }
    };
    outcomes.chunks_mut(variants.len()).for_each(judge);
    let reported = on_all_ranks(if ranks::is_first() {
        write(options, &outcomes, variants.len())
    } else {
        Ok(())
    });
    reported.map_or(BROKEN, |()| outcomes.iter().any(|outcome| !outcome.has_passed).into())
}

/// `None` if it failed on any rank. The lowest of those says why.
fn on_all_ranks<T>(outcome: Result<T>) -> Option<T> {
    let first = ranks::first_of(outcome.is_err());
    if let Err(error) = &outcome
        && first == Some(ranks::world().rank)
    {
        eprintln!("error: {error:#}");
    }
    outcome.ok().filter(|_| first.is_none())
}

fn print(text: &str) -> Result<()> {
    if ranks::is_first() {
        writeln!(std::io::stdout(), "{text}")?;
    }
    Ok(())
}

/// `None` if the options only ask for a list, which is then printed.
fn prepare(options: &Options) -> Result<Option<(Vec<Case>, Vec<Variant>)>> {
    if options.print_kernels || options.print_variants {
        let line = |entry: &Entry| {
            format!(
                "{}{}",
                entry.name,
                if entry.is_available() { "" } else { " (unavailable: needs the `mpi` feature)" }
            )
        };
        let kernels = ALL.iter().map(line).filter(|_| options.print_kernels);
        let variants =
            Variant::NAMES.into_iter().map(String::from).filter(|_| options.print_variants);
        return print(&Vec::from_iter(kernels.chain(variants)).join("\n")).map(|()| None);
    }
    // The variants come first, since every rank has to take part in choosing them.
    let (variants, cases) = (plan::variants(options)?, plan::cases(options)?);
    plan::check_memory(&cases, &variants)?;
    if options.dryrun {
        return print(&report::plan(&cases, &variants)).map(|()| None);
    }
    if ranks::is_first() {
        report::prepare(options)?;
    }
    // This thread is one of the pool's, so no repetition waits to enter it.
    let share = match ranks::host().count {
        1 => 0,
        ranks => (std::thread::available_parallelism()?.get() / ranks).max(1),
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(options.threads.map_or(share, usize::from))
        .use_current_thread()
        .build_global()?;
    Ok(Some((cases, variants)))
}

fn write(options: &Options, outcomes: &[Outcome], variants: usize) -> Result<()> {
    report::write(options, outcomes)?;
    print(&report::table(outcomes, variants, options.published))?;
    if options.sweep { print(&format!("\n{}", sweep::write(options, outcomes)?)) } else { Ok(()) }
}

/// In order of their cases, and then of their variants.
fn measure<'a>(cases: &'a [Case], variants: &[Variant], passes: usize) -> Result<Vec<Outcome<'a>>> {
    let blank = |case, variant: &Variant| Outcome {
        case,
        variant: variant.name(),
        seconds: 0.0,
        checksums: Vec::new(),
        has_passed: false,
    };
    let mut outcomes: Vec<_> = cases
        .iter()
        .flat_map(|case| variants.iter().map(move |variant| blank(case, variant)))
        .collect();
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?;
    let progress = if ranks::is_first() {
        ProgressBar::new(passes.saturating_mul(outcomes.len()) as u64)
    } else {
        ProgressBar::hidden()
    }
    .with_style(style);
    for _ in 0..passes {
        for (outcome, variant) in outcomes.iter_mut().zip(variants.iter().cycle()) {
            let Case { entry, kernel, reps, .. } = outcome.case;
            let name = format!("{} {}", entry.name, variant.name());
            progress.set_message(name.clone());
            let mut data = kernel.data_for(*reps).context(name.clone())?;
            outcome.seconds +=
                variant.run(&**kernel, &mut data, *reps).context(name)? / passes as f64;
            outcome.checksums.push(kernel.checksum(&data).value());
            progress.inc(1);
        }
    }
    progress.finish_and_clear();
    Ok(outcomes)
}

/// Compares the variants of one case with upstream's checksum if we have it, and else with the first.
fn judge(variants: &mut [Outcome]) {
    let reference = variants[0].published().map_or(variants[0].checksums[0], |row| row.checksum);
    let allowed = variants[0].case.entry.tolerance * if reference == 0.0 { 1.0 } else { reference };
    for outcome in variants {
        let is_right =
            |checksum: &f64| (checksum - reference).abs() <= allowed && reference.is_finite();
        outcome.has_passed = ranks::first_of(!outcome.checksums.iter().all(is_right)).is_none();
    }
}

#[test]
fn a_wrong_or_missing_number_in_any_pass_fails() {
    let verdicts = |size, checksums: [[f64; 2]; 2]| {
        let case = Case {
            entry: &ALL[0],
            kernel: (ALL[0].sized)(size),
            reps: 1,
            is_changed: false,
            factor: None,
        };
        let mut outcomes = checksums.map(|own| Outcome {
            case: &case,
            variant: "",
            seconds: 1.0,
            checksums: own.into(),
            has_passed: false,
        });
        judge(&mut outcomes);
        outcomes.map(|outcome| outcome.verdict())
    };
    assert_eq!(verdicts(7, [[5.0; 2], [5.0, 5.0 + 1e-11]]), ["PASSED"; 2]);
    assert_eq!(verdicts(7, [[5.0; 2], [5.0, 5.0 + 1e-8]]), ["PASSED", "FAILED"]);
    assert_eq!(verdicts(7, [[f64::NAN; 2]; 2]), ["FAILED"; 2]);
    assert_eq!(verdicts(7, [[f64::INFINITY; 2], [5.0; 2]]), ["FAILED"; 2]);
    assert_eq!(verdicts(1000, [[5.0; 2]; 2]), ["FAILED"; 2]);
}
