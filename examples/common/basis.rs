//! A Lagrange basis and a Gauss rule on the interval from 0 to 1.

use std::f64::consts::PI;

pub struct Basis {
    /// Chebyshev points, which include both ends.
    pub nodes: Vec<f64>,
    /// One more than there are nodes.
    pub points: Vec<f64>,
    pub weights: Vec<f64>,
    /// By point and node.
    pub values: Vec<f64>,
    /// From values at the points to slopes at the points.
    pub derivative: Vec<f64>,
}

impl Basis {
    pub fn new(order: usize) -> Self {
        let nodes: Vec<_> =
            (0..=order).map(|i| (1.0 - (PI * i as f64 / order as f64).cos()) / 2.0).collect();
        let (points, weights): (Vec<_>, _) = (0..order + 2).map(|i| gauss(order + 2, i)).unzip();
        let (values, derivative) = (tabulate(&nodes, &points).0, tabulate(&points, &points).1);
        Self { nodes, points, weights, values, derivative }
    }
}

/// The values and slopes of the Lagrange polynomials of `nodes`, by point and node.
pub fn tabulate(nodes: &[f64], points: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let at = |x: f64, own: f64| {
        let others = nodes.iter().filter(|&&other| other != own);
        others.fold((1.0, 0.0), |(value, slope), other| {
            (value * (x - other) / (own - other), (slope * (x - other) + value) / (own - other))
        })
    };
    points.iter().flat_map(|&x| nodes.iter().map(move |&own| at(x, own))).unzip()
}

/// Point `i` of `n` and its weight, by Newton's method on the Legendre polynomial.
fn gauss(n: usize, i: usize) -> (f64, f64) {
    let (mut x, mut slope) = ((PI * (i as f64 + 0.75) / (n as f64 + 0.5)).cos(), 0.0);
    for _ in 0..8 {
        let (lower, value) = (1..n)
            .map(|k| k as f64)
            .fold((1.0, x), |(a, b), k| (b, ((2.0 * k + 1.0) * x * b - k * a) / (k + 1.0)));
        slope = n as f64 * (x * value - lower) / (x * x - 1.0);
        x -= value / slope;
    }
    ((1.0 - x) / 2.0, 1.0 / ((1.0 - x * x) * slope * slope))
}
