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
        let values = chain.constant(&basis.values, [q, p]).mirror_symmetric();
        let derivative = chain.constant(&basis.derivative, [q, q]).mirror_symmetric();
        self.with_matrices(chain, [values, derivative], u)
    }

    /// The same, given the basis's values at the points, and the derivative from points to points.
    pub fn with_matrices<'c>(
        self,
        chain: &'c Chain<f64>,
        [values, derivative]: [Item<'c, f64>; 2],
        u: Item<'c, f64>,
    ) -> Item<'c, f64> {
        let q = values.shape()[0];
        let factors = chain.input("factors", [self.components(), q, q, q]);
        let flux = |gradient: [Item<'c, f64>; 3]| {
            SYMMETRIC.map(|row| {
                let [x, y, z] = [0, 1, 2].map(|j| factors.index(0, row[j]) * gradient[j]);
                x + y + z
            })
        };
        in_points(u, values, |u| match self {
            Self::Mass => u * factors.index(0, 0),
            Self::Diffusion => diffuse(u, derivative, flux),
        })
    }
}

/// Interpolates nodal values to the points, applies `weak_form` there, and tests that with the basis.
pub fn in_points<'c>(
    u: Item<'c, f64>,
    values: Item<'c, f64>,
    weak_form: impl FnOnce(Item<'c, f64>) -> Item<'c, f64>,
) -> Item<'c, f64> {
    let v = weak_form(u.contract(0, values).contract(1, values).contract(2, values));
    v.contract(2, values.t()).contract(1, values.t()).contract(0, values.t())
}

/// The weak form of `-div(flux(grad u))`, from values at the points to values at the points.
pub fn diffuse<'c>(
    u: Item<'c, f64>,
    derivative: Item<'c, f64>,
    flux: impl FnOnce([Item<'c, f64>; 3]) -> [Item<'c, f64>; 3],
) -> Item<'c, f64> {
    let flux = flux([0, 1, 2].map(|axis| u.contract(axis, derivative)));
    let [x, y, z] = [0, 1, 2].map(|axis| flux[axis].contract(axis, derivative.t()));
    x + y + z
}
