//! LLNL's sweep over sizes, and its figure of merit: the rates at the size where each kernel saturates.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use plotters::prelude::*;

use super::{Options, Outcome, report};
use crate::kernel::{Entry, Variant};

/// Each size is the least that allocates a multiple of this.
pub const BYTES: usize = 50_000;

pub fn factors(entry: &Entry) -> impl Iterator<Item = usize> + use<> {
    const ALL: [usize; 14] = [1, 4, 16, 32, 64, 128, 256, 512, 1024, 1500, 3000, 4000, 5000, 6000];
    let is_late =
        !matches!(entry.parts(), ("Apps", name) if name != "FEMSWEEP" && name != "MASS3DEA");
    ALL.into_iter().skip(if is_late { 3 } else { 0 }).take(11)
}

/// After a moving median of five, the first rate within 10% of the last, or the first of three in a row
/// within 10% of the best if that is earlier.
fn saturation(rates: &[f64]) -> usize {
    let median = |i: usize| {
        let mut window = rates[i.saturating_sub(2)..rates.len().min(i + 3)].to_vec();
        window.sort_by(f64::total_cmp);
        window[(window.len() - 1) / 2].midpoint(window[window.len() / 2])
    };
    let smooth: Vec<_> = (0..rates.len()).map(median).collect();
    let (last, best) = (smooth[smooth.len() - 1], smooth.iter().copied().fold(0.0, f64::max));
    let is_near = |rate: f64, level: f64| (rate - level).abs() <= 0.1 * level;
    let starts_plateau = |i: usize| {
        smooth.get(i..i + 3).is_some_and(|run| run.iter().all(|&rate| is_near(rate, best)))
    };
    (0..smooth.len())
        .find(|&i| is_near(smooth[i], last) || starts_plateau(i))
        .unwrap_or(smooth.len() - 1)
}

/// One variant of one kernel, at each size.
struct Curve<'a> {
    points: Vec<&'a Outcome<'a>>,
    saturation: &'a Outcome<'a>,
}

impl<'a> Curve<'a> {
    fn new(points: Vec<&'a Outcome<'a>>) -> Option<Self> {
        let largest = points.last()?;
        // With no flops, upstream's rule would pick the smallest size.
        let saturation = match has_flops(largest) {
            true => points[saturation(&Vec::from_iter(points.iter().map(|point| point.gflops())))],
            false => largest,
        };
        Some(Self { saturation, points })
    }
}

fn has_flops(outcome: &Outcome) -> bool {
    outcome.case.kernel.counts().flops > 0
}

fn plot(path: &Path, curves: &[Curve]) -> Result<()> {
    let (first, mut svg) = (curves[0].saturation, String::new());
    let place = |point: &Outcome| {
        (point.size() as f64, if has_flops(point) { point.gflops() } else { point.gibs() })
    };
    let span = |axis: fn((f64, f64)) -> f64| {
        let all = || curves.iter().flat_map(|curve| &curve.points).map(|point| axis(place(point)));
        (all().fold(f64::INFINITY, f64::min) / 1.5..all().fold(0.0, f64::max) * 1.5).log_scale()
    };
    {
        let area = SVGBackend::with_string(&mut svg, (720, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(first.case.entry.name, ("sans-serif", 20))
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(60)
            .build_cartesian_2d(span(|(x, _)| x), span(|(_, y)| y))?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .x_label_formatter(&|size| format!("{size:.0e}"))
            .x_desc("Problem size (a ring marks saturation)")
            .y_desc(if has_flops(first) { "Nominal GFLOP/s" } else { "Nominal GiB/s" })
            .draw()?;
        for (curve, colour) in curves.iter().zip([BLUE, RED, BLACK]) {
            let line =
                LineSeries::new(curve.points.iter().map(|point| place(point)), colour.filled())
                    .point_size(2);
            chart
                .draw_series(line)?
                .label(curve.saturation.variant)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour));
            chart.draw_series([Circle::new(place(curve.saturation), 7, colour)])?;
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .background_style(WHITE)
            .border_style(BLACK)
            .draw()?;
        area.present()?;
    }
    report::save(path, svg)
}

/// Writes a report for each factor as LLNL's scripts expect, and the figures of merit. Returns their table.
pub fn write(options: &Options, outcomes: &[Outcome]) -> Result<String> {
    for factor in outcomes.iter().filter_map(|outcome| outcome.case.factor).collect::<BTreeSet<_>>()
    {
        let own = outcomes.iter().filter(|outcome| outcome.case.factor == Some(factor));
        report::save(
            &report::run_data_path(options, &format!("_factor_{factor}")),
            report::run_data(own),
        )?;
    }
    let (folder, mut rows) = (options.outdir.join("FOM"), Vec::new());
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot make {}", folder.display()))?;
    for kernel in outcomes.chunk_by(|a, b| a.case.entry.name == b.case.entry.name) {
        let name = kernel[0].case.entry.name;
        let curve = |variant| {
            Curve::new(kernel.iter().filter(|outcome| outcome.variant == variant).collect())
        };
        let curves: Vec<_> = Variant::NAMES.into_iter().filter_map(curve).collect();
        plot(&folder.join(format!("{name}.svg")), &curves)?;
        rows.extend(curves.iter().map(|Curve { saturation: at, .. }| {
            vec![
                name.into(),
                at.variant.into(),
                at.size().to_string(),
                format!("{:.3}", at.gflops()),
                format!("{:.3}", at.gibs()),
            ]
        }));
    }
    let header = ["Kernel", "Variant", "Saturation size", "GFLOP/s", "GiB/s"];
    report::save_csv(&folder.join("combined_fom.csv"), &header, rows.clone())?;
    Ok(report::aligned(&header, rows))
}

#[test]
fn saturation_is_the_earlier_of_the_two_rules() {
    assert_eq!(saturation(&[1.0, 2.0, 4.0, 8.0, 9.5, 10.0, 10.0, 10.0, 10.0]), 4);
    // A plateau in the cache, before the rate falls.
    assert_eq!(saturation(&[1.0, 2.0, 3.0, 20.0, 20.0, 20.0, 20.0, 10.0, 10.0, 10.0, 10.0]), 3);
    // One spike is no plateau.
    assert_eq!(saturation(&[1.0, 1.0, 10.0, 2.0, 3.0, 4.0, 10.0, 10.0, 10.0, 10.0]), 6);
    assert_eq!(saturation(&[3.0]), 0);
}
