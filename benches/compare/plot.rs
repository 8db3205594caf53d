//! Tables as bar charts, one above the other.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use crate::report::Table;

const COLOURS: [RGBColor; 7] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(0, 158, 115),
    RGBColor(150, 150, 150),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];

pub fn draw(path: &Path, tables: &[Table]) -> Result<()> {
    // Each group of bars is as wide as its label.
    let needed = |table: &Table| {
        table.rows.len() * table.rows.iter().map(|row| 7 * row.problem.len()).max().unwrap_or(0)
    };
    let width = tables.iter().map(needed).fold(1300, usize::max) as u32 + 100;
    let page = SVGBackend::new(path, (width, 320 * tables.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    for (table, area) in tables.iter().zip(page.split_evenly((tables.len(), 1))) {
        let most = table
            .rows
            .iter()
            .flat_map(|row| row.rates.iter().flatten())
            .fold(0.0, |most, &rate| rate.max(most));
        let mut chart = ChartBuilder::on(&area)
            .caption(&table.title, ("sans-serif", 18))
            .margin(10)
            .x_label_area_size(25)
            .y_label_area_size(50)
            .build_cartesian_2d(-0.5..table.rows.len() as f64 - 0.5, 0.0..1.25 * most)?;
        let name =
            |&x: &f64| table.rows.get(x as usize).map_or(String::new(), |row| row.problem.clone());
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().max_light_lines(0).y_desc(table.unit);
        mesh.x_labels(table.rows.len() + 1)
            .x_label_formatter(&name)
            .x_label_style(("sans-serif", 11))
            .draw()?;

        let width = 0.8 / table.contestants.len() as f64;
        for (i, (&contestant, colour)) in table.contestants.iter().zip(COLOURS).enumerate() {
            let bars = table.rows.iter().enumerate().filter_map(|(x, row)| {
                let left = x as f64 - 0.4 + i as f64 * width;
                Some(Rectangle::new([(left, 0.0), (left + width, row.rates[i]?)], colour.filled()))
            });
            let swatch =
                move |(x, y)| Rectangle::new([(x, y - 5), (x + 10, y + 5)], colour.filled());
            chart.draw_series(bars)?.label(contestant).legend(swatch);
        }
        chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).draw()?;
    }
    Ok(page.present()?)
}
