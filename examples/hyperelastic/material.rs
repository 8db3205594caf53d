//! The materials. Each is only its energy for a unit of volume, as a function of the deformation gradient F.

use clap::ValueEnum;
use teamblas::Item;

/// Lamé's constants, which both materials have at small strains.
pub const MU: f64 = 1.0;
pub const LAMBDA: f64 = 1.5;

/// The exponent of each of Ogden's terms, and its part of the shear modulus.
const OGDEN: [(f64, f64); 2] = [(1.3, 0.9), (5.0, 0.1)];

#[derive(Clone, Copy, ValueEnum)]
pub enum Material {
    NeoHookean,
    Ogden,
}

impl Material {
    pub fn energy(self, f: Item<f64>) -> Item<f64> {
        let j = f.determinant();
        j.greater(0.0).require("the cell is inverted");
        let ln_j = j.ln();
        0.5 * LAMBDA * ln_j * ln_j
            + match self {
                Self::NeoHookean => 0.5 * MU * (f.dot(f) - 3.0) - MU * ln_j,
                Self::Ogden => f.t().matmul(f).map_eigenvalues(ogden).trace(),
            }
    }
}

/// The energy of one principal stretch, given its square.
fn ogden(square: Item<f64>) -> Item<f64> {
    let ln_stretch = 0.5 * square.ln();
    let [a, b] = OGDEN.map(|(alpha, part)| {
        2.0 * part * MU / alpha * ((alpha * ln_stretch).exp_m1() / alpha - ln_stretch)
    });
    a + b
}
