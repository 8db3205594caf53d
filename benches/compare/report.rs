//! Tables of rates, printed as Markdown while they fill.

use crate::race::median;

pub struct Table {
    rows: Vec<Row>,
}

pub struct Row {
    pub problem: String,
    /// One for teamblas and then for each peer, if it can take the problem. More is better.
    pub rates: Vec<Option<f64>>,
}

impl Row {
    fn lead(&self) -> Option<f64> {
        Some(self.rates[0]? / self.rates[1..].iter().flatten().copied().reduce(f64::max)?)
    }
}

impl Table {
    pub fn new(title: String, unit: &str, peers: &[&str]) -> Self {
        let contestants = [&["teamblas"], peers].concat();
        println!("\n{title}, in {unit}\n");
        let names: String = contestants.iter().map(|name| format!(" {name:>10} |")).collect();
        println!("| {:22} |{names} ratio | kernel |", "m x n x k");
        println!("| {:-<22} |{} ----: | --- |", "", " ---------: |".repeat(contestants.len()));
        Self { rows: Vec::new() }
    }

    pub fn add(&mut self, row: Row, kernel: &str) {
        let cell = |value: Option<f64>, digits| {
            value.map_or("-".into(), |value| format!("{value:.digits$}"))
        };
        let rates: String =
            row.rates.iter().map(|&rate| format!(" {:>10} |", cell(rate, 1))).collect();
        println!("| {:22} |{rates} {:>5} | {kernel} |", row.problem, cell(row.lead(), 2));
        self.rows.push(row);
    }

    pub fn finish(self) {
        let leads: Vec<_> = self.rows.iter().filter_map(Row::lead).collect();
        let ours: Vec<_> = self.rows.iter().filter_map(|row| row.rates[0]).collect();
        let least = |values: &[f64]| values.iter().copied().fold(f64::INFINITY, f64::min);
        if !leads.is_empty() {
            let mean = (leads.iter().map(|lead| lead.ln()).sum::<f64>() / leads.len() as f64).exp();
            println!(
                "\nRatio to the best peer: geometric mean {mean:.2}, least {:.2}.",
                least(&leads)
            );
            println!("teamblas: least {:.1}, median {:.1}.", least(&ours), median(ours));
        }
    }
}
