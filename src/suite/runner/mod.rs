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
use crate::kernel::Variant;
use crate::kernels::ALL;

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
    }
}

/// Returns whether every checksum passed.
pub fn run(options: &Options) -> Result<bool> {
    let mut out = std::io::stdout();
    if options.print_kernels || options.print_variants {
        let kernels = ALL.iter().map(|entry| entry.name).filter(|_| options.print_kernels);
        kernels
            .chain(Variant::NAMES.into_iter().filter(|_| options.print_variants))
            .try_for_each(|name| writeln!(out, "{name}"))?;
        return Ok(true);
    }
    let (cases, variants) = (plan::cases(options)?, plan::variants(options)?);
    plan::check_memory(&cases, &variants)?;
    if options.dryrun {
        return Ok(writeln!(out, "{}", report::plan(&cases, &variants)).map(|()| true)?);
    }
    report::prepare(options)?;
    // This thread is one of the pool's, so no repetition waits to enter it.
    rayon::ThreadPoolBuilder::new()
        .num_threads(options.threads.unwrap_or(0).into())
        .use_current_thread()
        .build_global()?;

    let mut outcomes = measure(&cases, &variants, options.npasses.get())?;
    outcomes.chunks_mut(variants.len()).for_each(judge);
    report::write(options, &outcomes)?;
    writeln!(out, "{}", report::table(&outcomes, variants.len(), options.published))?;
    if options.sweep {
        writeln!(out, "\n{}", sweep::write(options, &outcomes)?)?;
    }
    Ok(outcomes.iter().all(|outcome| outcome.has_passed))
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
    let progress = ProgressBar::new(passes.saturating_mul(outcomes.len()) as u64).with_style(style);
    for _ in 0..passes {
        for (outcome, variant) in outcomes.iter_mut().zip(variants.iter().cycle()) {
            let Case { entry, kernel, reps, .. } = outcome.case;
            let name = format!("{} {}", entry.name, variant.name());
            progress.set_message(name.clone());
            let mut data = kernel.data().context(name.clone())?;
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
        outcome.has_passed = outcome
            .checksums
            .iter()
            .all(|checksum| (checksum - reference).abs() <= allowed && reference.is_finite());
    }
}

#[test]
fn a_wrong_or_missing_number_in_any_pass_fails() {
    let verdicts = |size, checksums: [[f64; 2]; 2]| {
        let case = Case { entry: &ALL[0], kernel: (ALL[0].sized)(size), reps: 1, factor: None };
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
