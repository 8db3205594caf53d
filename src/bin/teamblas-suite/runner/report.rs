//! The tables on the terminal, and the CSV files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use comfy_table::{CellAlignment, Table, presets};
use indicatif::HumanBytes;

use super::plan::Case;
use super::{Options, Outcome, published};
use crate::kernel::Variant;

/// A table of two columns of names, and then numbers.
pub fn aligned(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN).set_header(header).add_rows(rows);
    table
        .column_iter_mut()
        .skip(2)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.to_string()
}

pub fn plan(cases: &[Case], variants: &[Variant]) -> String {
    let variants = Vec::from_iter(variants.iter().map(Variant::name)).join(" ");
    let row = |Case { entry, kernel, reps, .. }: &Case| {
        let (size, bytes) =
            (kernel.counts().size, HumanBytes(kernel.counts().bytes_allocated as u64));
        vec![
            entry.name.into(),
            variants.clone(),
            size.to_string(),
            reps.to_string(),
            bytes.to_string(),
        ]
    };
    aligned(&["Kernel", "Variants", "Size", "Reps", "Memory"], cases.iter().map(row))
}

/// The speed-up is over the first of a case's variants, or over LLNL's H100.
pub fn table(outcomes: &[Outcome], variants: usize, against_llnl: bool) -> String {
    let base = |i: usize| match against_llnl {
        true => published::timed(outcomes[i].case.entry.name)?.h100_seconds,
        false => Some(outcomes[i - i % variants].seconds),
    };
    let speed_up = |i: usize| base(i).unwrap_or(f64::NAN) / outcomes[i].seconds;
    let row = |(i, it): (usize, &Outcome)| {
        let numbers =
            [1e6 * it.seconds, it.gflops(), it.gibs(), speed_up(i)].map(|x| format!("{x:.2}"));
        [it.case.entry.name.into(), it.variant.into(), it.size().to_string()]
            .into_iter()
            .chain(numbers)
            .chain([it.verdict().into()])
            .collect()
    };
    let header =
        ["Kernel", "Variant", "Size", "µs per rep", "GFLOP/s", "GiB/s", "Speed-up", "Checksum"];
    let mut text = aligned(&header, outcomes.iter().enumerate().map(row))
        + "\n\nRates are upstream's nominal counts over our time.";
    let other = if against_llnl { "LLNL's best variant on its H100" } else { outcomes[0].variant };
    for first in usize::from(!against_llnl)..variants {
        let is_counted = |&i: &usize| {
            !(against_llnl && published::NOT_COMPARABLE.contains(&outcomes[i].case.entry.name))
        };
        let logs = Vec::from_iter(
            (first..outcomes.len()).step_by(variants).filter(is_counted).map(|i| speed_up(i).ln()),
        );
        if logs.is_empty() {
            continue;
        }
        let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
        text +=
            &format!("\n{} over {other}: {mean:.2} as a geometric mean.", outcomes[first].variant);
    }
    if against_llnl {
        text += "\nOur algorithms differ from upstream's. The mean leaves out HALO_PACKING_FUSED and MULTI_REDUCE, whose \
                 published times are far above upstream's best. docs/suite.md compares both on one machine.";
    }
    if variants == 1 && outcomes.iter().any(|outcome| outcome.published().is_none()) {
        text += "\nOne variant ran, so a checksum that upstream has not published was only checked to be finite.";
    }
    text
}

pub fn run_data_path(options: &Options, suffix: &str) -> PathBuf {
    options.outdir.join(format!("{}{suffix}-kernel-run-data.csv", options.outfile))
}

pub fn save(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

pub fn save_csv(
    path: &Path,
    header: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header)?;
    rows.into_iter().try_for_each(|row| writer.write_record(row))?;
    save(path, writer.into_inner()?)
}

/// Finds out before the run whether its reports can be written, and leaves any old ones as they are.
pub fn prepare(options: &Options) -> Result<()> {
    let path = run_data_path(options, "");
    let (is_new, open) =
        (!path.exists(), || fs::File::options().append(true).create(true).open(&path));
    let probed = fs::create_dir_all(&options.outdir)
        .and_then(|()| open())
        .and_then(|_| if is_new { fs::remove_file(&path) } else { Ok(()) });
    probed.with_context(|| format!("cannot write {}", path.display()))
}

/// In upstream's layout: a title, and fields that are padded with spaces.
pub fn run_data<'a>(outcomes: impl Iterator<Item = &'a Outcome<'a>>) -> String {
    let line = |[kernel, variant, tuning, size, verdict, time, bytes, flops]: [&str; 8]| {
        format!(
            "{kernel:28} , {variant:9} , {tuning:8} , {size:>12} , {verdict:8} , {time:>24} , {bytes:>29} , {flops:>30}\n"
        )
    };
    let row = |it: &Outcome| {
        let [time, bytes, flops] = [it.seconds, it.gibs(), it.gflops()].map(|x| format!("{x:.5e}"));
        line([
            it.case.entry.name,
            it.variant,
            "default",
            &it.size().to_string(),
            it.verdict(),
            &time,
            &bytes,
            &flops,
        ])
    };
    let header = line([
        "Kernel",
        "Variant",
        "Tuning",
        "Problem size",
        "Checksum",
        "Mean time per rep (sec.)",
        "Mean Bandwidth (GiB per sec.)",
        "Mean flops (gigaFLOP per sec.)",
    ]);
    let title = match cfg!(feature = "mpi") {
        true => format!("Kernels run on {} MPI ranks\n", crate::ranks::world().count),
        false => "Kernels run without MPI\n".into(),
    };
    [title, header].into_iter().chain(outcomes.map(row)).collect()
}

pub fn write(options: &Options, outcomes: &[Outcome]) -> Result<()> {
    save(&run_data_path(options, ""), run_data(outcomes.iter()))?;
    let row = |it: &Outcome| {
        let (size, reps, checksum) =
            (it.size().to_string(), it.case.reps.to_string(), format!("{:.16e}", it.checksums[0]));
        vec![
            it.case.entry.name.into(),
            it.variant.into(),
            size,
            reps,
            checksum,
            it.verdict().into(),
        ]
    };
    let header = ["kernel", "variant", "actual_size", "reps", "checksum", "result"];
    save_csv(&options.outdir.join("checksums.csv"), &header, outcomes.iter().map(row))
}
