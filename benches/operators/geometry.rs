//! The geometry of a trilinear hexahedron at its quadrature points, from its corners.

use teamblas::{Chain, Item};

use crate::basis::Basis;
use crate::operators::Operator;

pub struct Geometry<'c> {
    /// Row i is the determinant of the Jacobian times the gradient of reference coordinate i.
    cofactors: [[Item<'c, f64>; 3]; 3],
    determinant: Item<'c, f64>,
    weights: Item<'c, f64>,
}

fn dot<'c>(x: [Item<'c, f64>; 3], y: [Item<'c, f64>; 3]) -> Item<'c, f64> {
    x[2].mul_add(y[2], x[1].mul_add(y[1], x[0] * y[0]))
}

impl<'c> Geometry<'c> {
    /// Declares the gather `corners`, out of a field of three coordinates.
    pub fn new(chain: &'c Chain<f64>, basis: &Basis) -> Self {
        let (q, corners) = (basis.points.len(), chain.gather("corners", [2, 2, 2, 3]));
        let linear = chain
            .constant(&Vec::from_iter(basis.points.iter().flat_map(|x| [1.0 - x, *x])), [q, 2]);
        // A column of the Jacobian does not change along its own axis.
        let columns = [0, 1, 2].map(|axis| {
            let edges = corners.slice(axis, 1..) - corners.slice(axis, ..1);
            let column = (0..3)
                .filter(|&other| other != axis)
                .fold(edges, |x, other| x.contract(other, linear));
            [0, 1, 2].map(|direction| column.index(3, direction))
        });
        let cofactors = [0, 1, 2].map(|i| {
            let (a, b) = (columns[(i + 1) % 3], columns[(i + 2) % 3]);
            [0, 1, 2]
                .map(|j| a[(j + 1) % 3].mul_add(b[(j + 2) % 3], -(a[(j + 2) % 3] * b[(j + 1) % 3])))
        });
        let [x, y, z] =
            [[q, 1, 1], [1, q, 1], [1, 1, q]].map(|shape| chain.constant(&basis.weights, shape));
        Self { cofactors, determinant: dot(columns[0], cofactors[0]), weights: x * (y * z) }
    }

    /// What the operator stores for each point. Entry (i, j) of the symmetric matrix goes to `places[i][j]`.
    pub fn factors(
        &self,
        chain: &'c Chain<f64>,
        operator: Operator,
        places: [[usize; 3]; 3],
    ) -> Item<'c, f64> {
        if operator == Operator::Mass {
            return self.weights * self.determinant * chain.constant(&[1.0], [1; 4]);
        }
        let component = chain.constant(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [6, 1, 1, 1]);
        let pairs = (0..3).flat_map(|i| (i..3).map(move |j| (i, j)));
        pairs.fold(component, |others, (i, j)| {
            let own = dot(self.cofactors[i], self.cofactors[j]) * self.weights / self.determinant;
            component.equal(places[i][j] as f64).select(own, others)
        })
    }

    /// The diffusion operator's factors times a gradient, without forming them.
    pub fn flux(&self, gradient: [Item<'c, f64>; 3]) -> [Item<'c, f64>; 3] {
        let scale = self.weights / self.determinant;
        let physical = [0, 1, 2].map(|j| dot(self.cofactors.map(|row| row[j]), gradient) * scale);
        self.cofactors.map(|row| dot(row, physical))
    }
}

/// libCEED's order of a symmetric matrix, whose first axis is our last.
pub const VOIGT: [[usize; 3]; 3] = [[2, 3, 4], [3, 1, 5], [4, 5, 0]];
