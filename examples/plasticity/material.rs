//! Von Mises (J2) plasticity at small strains, with a yield stress that grows as Voce's law says.
//!
//! A symmetric tensor is a vector of six in Mandel's form: its diagonal, and then √2 times each other entry. Products
//! and norms are then those of the vectors.

use teamblas::{Item, root};

/// The moduli of a steel, in MPa.
pub const SHEAR: f64 = 80_000.0;
pub const BULK: f64 = 165_000.0;
/// The yield stress is `FIRST + SLOPE a + GAIN (1 - exp(-RATE a))` after a plastic strain of a.
pub const FIRST: f64 = 450.0;
pub const SLOPE: f64 = 130.0;
pub const GAIN: f64 = 265.0;
pub const RATE: f64 = 17.0;
/// The return to the yield surface ends this near it.
pub const TOLERANCE: f64 = 1e-12 * FIRST;

/// The stress at this strain, and the new plastic strain and its accumulated size, given the old ones.
pub fn respond<'c>(
    strain: Item<'c, f64>,
    [plastic, accumulated]: [Item<'c, f64>; 2],
) -> [Item<'c, f64>; 3] {
    let yield_stress = |a: Item<'c, f64>| FIRST + SLOPE * a + GAIN * (1.0 - (-RATE * a).exp());
    let (unit, volume) =
        (strain.chain().constant(&[1.0; 3], [3]).pad(0, 0, 3), strain.slice(0, ..3).sum(0));
    let trial = 2.0 * SHEAR * (strain - plastic - unit * (volume * (1.0 / 3.0)));
    let (size, pressure) = ((1.5 * trial.dot(trial)).sqrt(), unit * (BULK * volume));
    let flow = || {
        let excess = |growth| size - 3.0 * SHEAR * growth - yield_stress(accumulated + growth);
        let growth = root(
            excess,
            0.0 * size,
            TOLERANCE,
            25,
            "the stress did not return to the yield surface",
        );
        let change = trial * (1.5 * growth / size);
        [trial - 2.0 * SHEAR * change + pressure, plastic + change, accumulated + growth]
    };
    size.greater(yield_stress(accumulated)).when(flow, || [trial + pressure, plastic, accumulated])
}
