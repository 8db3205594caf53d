//! Draws the Markdown tables that the other benchmarks print, as bar charts one above the other.

use std::io::{read_to_string, stdin};
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use plotters::coord::Shift;
use plotters::prelude::*;

/// Draws the tables on standard input, which another benchmark has printed.
#[derive(Parser)]
struct Options {
    /// The SVG file to write. Without it nothing is drawn
    file: Option<PathBuf>,
    /// Draw the ratios in brackets, on a logarithmic scale, in place of the figures before them
    #[arg(long)]
    ratios: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// The columns that are not drawn, after the first. A degree is part of a row's name.
const OTHERS: [&str; 6] = ["degree", "unknowns", "map, ms", "ratio", "mean", "kernel"];

/// The pixels of a chart, and the letters that fit along it.
const SIZE: (u32, u32) = (1150, 280);
const NAME_LETTERS: usize = 170;

const COLOURS: [RGBColor; 7] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(0, 158, 115),
    RGBColor(150, 150, 150),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];

/// A group of bars for each row, with one bar for each column.
struct Chart<'a> {
    title: String,
    columns: Vec<&'a str>,
    rows: Vec<(String, Vec<Option<f64>>)>,
}

impl<'a> Chart<'a> {
    /// The height of a ratio is its logarithm. Rows with nothing to draw are left out, and a long table makes several charts.
    fn all_of(title: &str, table: &'a str, ratios: bool) -> Option<Vec<Self>> {
        let mut lines =
            table.lines().map(|line| Vec::from_iter(line.split('|').skip(1).map(str::trim)));
        let header = lines.next()?;
        let drawn = Vec::from_iter(
            (1..header.len().checked_sub(1)?).filter(|&at| !OTHERS.contains(&header[at])),
        );
        let height = |cell: &str| match ratios {
            true => cell.split(['(', ')']).nth(1)?.parse().ok().map(f64::log2),
            false => cell.split(' ').next()?.parse().ok(),
        };
        let row = |cells: Vec<&str>| {
            let name = cells.get(..1 + usize::from(header.get(1) == Some(&"degree")))?.join(" ");
            let heights = Vec::from_iter(drawn.iter().map(|&at| height(cells.get(at)?)));
            heights.iter().any(Option::is_some).then_some((name, heights))
        };
        // A title ends by saying what its table's figures are, and in brackets what its ratios are.
        let title = match ratios {
            true => format!("{}: speed over the best peer", title.split(": ").next()?),
            false => title
                .rsplit_once(" (")
                .filter(|_| title.ends_with(')'))
                .map_or(title, |both| both.0)
                .into(),
        };
        let (columns, rows) = (
            Vec::from_iter(drawn.iter().map(|&at| header[at])),
            Vec::from_iter(lines.filter_map(row)),
        );
        let longest = rows.iter().map(|row| row.0.len()).max()?;
        let each = rows.len().div_ceil(rows.len().div_ceil(NAME_LETTERS.div_ceil(longest.max(1))));
        let chart = |rows: &[_]| Self {
            title: title.clone(),
            columns: columns.clone(),
            rows: rows.to_vec(),
        };
        Some(rows.chunks(each).map(chart).collect())
    }

    fn draw(&self, area: &DrawingArea<SVGBackend, Shift>, ratios: bool) -> Result<()> {
        let heights = || self.rows.iter().flat_map(|row| row.1.iter().flatten().copied());
        let (least, most) = (heights().fold(0.0, f64::min), heights().fold(0.0, f64::max));
        let mut chart = ChartBuilder::on(area)
            .caption(&self.title, ("sans-serif", 18))
            .margin(10)
            .x_label_area_size(25)
            .y_label_area_size(45)
            .build_cartesian_2d(
                -0.5..1.1 * self.rows.len() as f64 - 0.5,
                1.05 * least..1.05 * most,
            )?;
        let row_at = |x: f64| self.rows.get(x as usize).filter(|_| x.fract() == 0.0);
        let name = |&x: &f64| row_at(x).map_or(String::new(), |row| row.0.clone());
        let figure =
            |&y: &f64| format!("{}", if ratios { (10.0 * y.exp2()).round() / 10.0 } else { y });
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().max_light_lines(0).y_label_formatter(&figure);
        mesh.x_labels(2 * self.rows.len() + 1)
            .x_label_formatter(&name)
            .x_label_style(("sans-serif", 11))
            .draw()?;

        let width = 0.8 / self.columns.len() as f64;
        for (i, (&column, colour)) in self.columns.iter().zip(COLOURS).enumerate() {
            let bars = self.rows.iter().enumerate().filter_map(|(x, row)| {
                let left = x as f64 - 0.4 + i as f64 * width;
                Some(Rectangle::new([(left, 0.0), (left + width, row.1[i]?)], colour.filled()))
            });
            let swatch =
                move |(x, y)| Rectangle::new([(x + 8, y - 5), (x + 18, y + 5)], colour.filled());
            chart.draw_series(bars)?.label(column).legend(swatch);
        }
        Ok(chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .margin(5)
            .draw()?)
    }
}

fn main() -> Result<()> {
    let Options { file: Some(file), ratios, .. } = Options::parse() else { return Ok(()) };
    let text = read_to_string(stdin())?;
    // A table's title is the paragraph before it.
    let paragraphs = Vec::from_iter(text.split("\n\n").map(str::trim));
    let tables = paragraphs.windows(2).filter_map(|both| Chart::all_of(both[0], both[1], ratios));
    let charts = Vec::from_iter(tables.flatten());
    anyhow::ensure!(!charts.is_empty(), "expected a table on standard input");

    let page = SVGBackend::new(&file, (SIZE.0, SIZE.1 * charts.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    charts
        .iter()
        .zip(page.split_evenly((charts.len(), 1)))
        .try_for_each(|(chart, area)| chart.draw(&area, ratios))?;
    Ok(page.present()?)
}
