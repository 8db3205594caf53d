//! The operators on one hexahedron, by sum factorisation. Each is written once, for every backend.

use teamblas::{Chain, Item};

use crate::basis::Basis;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Mass,
    Diffusion,
}

/// Where entry (i, j) of a symmetric 3 x 3 matrix lies among its six.
pub const SYMMETRIC: [[usize; 3]; 3] = [[0, 1, 2], [1, 3, 4], [2, 4, 5]];

impl Operator {
    /// The numbers that it needs at each quadrature point.
    pub fn components(self) -> usize {
        if self == Self::Mass { 1 } else { 6 }
    }

    /// Applies it to the nodal values `u`. This declares one more input: the geometric factors.
    pub fn record<'c>(
        self,
        chain: &'c Chain<f64>,
        basis: &Basis,
        u: Item<'c, f64>,
    ) -> Item<'c, f64> {
        let (p, q) = (basis.nodes.len(), basis.points.len());
        let factors = chain.input("factors", [self.components(), q, q, q]);
        let interpolate = chain.constant(&basis.values, [q, p]);
        let u = u.contract(0, interpolate).contract(1, interpolate).contract(2, interpolate);
        let v = match self {
            Self::Mass => u * factors.index(0, 0),
            Self::Diffusion => diffuse(u, factors, chain.constant(&basis.derivative, [q, q])),
        };
        v.contract(2, interpolate.t()).contract(1, interpolate.t()).contract(0, interpolate.t())
    }
}

/// The weak form of `-div(grad u)`, from values at the points to values at the points.
fn diffuse<'c>(
    u: Item<'c, f64>,
    factors: Item<'c, f64>,
    derivative: Item<'c, f64>,
) -> Item<'c, f64> {
    let gradient = [0, 1, 2].map(|axis| u.contract(axis, derivative));
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let [x, y, z] = [0, 1, 2].map(|j| factors.index(0, SYMMETRIC[axis][j]) * gradient[j]);
        (x + y + z).contract(axis, derivative.t())
    });
    x + y + z
}
