//! Continuous elements of one order on a distorted cube of hexahedra.

use teamblas::{Array, Cpu, Result, invert_with_determinant};

use crate::basis::Basis;
use crate::operators::{Operator, SYMMETRIC};

pub struct Space {
    pub basis: Basis,
    /// The cells along each edge.
    side: usize,
}

/// The three digits of `index` in base `base`, the slowest first.
pub fn digits(index: usize, base: usize) -> [usize; 3] {
    [index / base / base, index / base % base, index % base]
}

impl Space {
    pub fn new(order: usize, side: usize) -> Self {
        Self { basis: Basis::new(order), side }
    }

    pub fn cells(&self) -> usize {
        self.side.pow(3)
    }

    fn nodes_per_edge(&self) -> usize {
        self.side * (self.basis.nodes.len() - 1) + 1
    }

    pub fn unknowns(&self) -> usize {
        self.nodes_per_edge().pow(3)
    }

    /// The unknown at each node of each cell.
    pub fn indices(&self) -> Vec<usize> {
        let p = self.basis.nodes.len();
        let unknown = |e: usize| {
            let (cell, node) = (digits(e / p.pow(3), self.side), digits(e % p.pow(3), p));
            (0..3)
                .fold(0, |at, axis| at * self.nodes_per_edge() + cell[axis] * (p - 1) + node[axis])
        };
        (0..self.cells() * p.pow(3)).map(unknown).collect()
    }

    /// The geometric factors of an operator, by cell, component and point.
    pub fn factors(&self, operator: Operator) -> Result<Vec<f64>> {
        let (cpu, q, components) = (Cpu::new(), self.basis.points.len(), operator.components());
        let mut factors = vec![0.0; self.cells() * components * q.pow(3)];
        for (cell, own) in factors.chunks_mut(components * q.pow(3)).enumerate() {
            let place = |point| {
                [0, 1, 2].map(|i| {
                    digits(cell, self.side)[i] as f64 + self.basis.points[digits(point, q)[i]]
                })
            };
            let jacobians = (0..q.pow(3)).flat_map(|point| self.jacobian(place(point))).collect();
            let mut inverses = Array::from_vec(jacobians, (q.pow(3), [3, 3]))?;
            let mut determinants = Array::zeros(&cpu, (q.pow(3), []))?;
            invert_with_determinant(&cpu, inverses.view_mut(), determinants.view_mut())?.check()?;
            for (point, inverse) in inverses.as_slice().chunks(9).enumerate() {
                let (at, determinant) = (digits(point, q), determinants.as_slice()[point]);
                let measure =
                    determinant * at.iter().map(|&i| self.basis.weights[i]).product::<f64>();
                own[point] = measure;
                for (i, j) in
                    (0..9).map(|e| (e / 3, e % 3)).filter(|_| operator == Operator::Diffusion)
                {
                    own[SYMMETRIC[i][j] * q.pow(3) + point] = measure
                        * (0..3).map(|l| inverse[3 * i + l] * inverse[3 * j + l]).sum::<f64>();
                }
            }
        }
        Ok(factors)
    }

    /// That of a map of the unit cube onto itself, which moves x by x (1 - x) (y + y z) / 4 and y and
    /// z likewise. `place` is in cells.
    fn jacobian(&self, place: [f64; 3]) -> [f64; 9] {
        let mut jacobian = [0.0; 9];
        for i in 0..3 {
            let [x, y, z] = [0, 1, 2].map(|d| place[(i + d) % 3] / self.side as f64);
            let slopes =
                [4.0 + (1.0 - 2.0 * x) * (y + y * z), x * (1.0 - x) * (1.0 + z), x * (1.0 - x) * y];
            (0..3).for_each(|d| jacobian[3 * i + (i + d) % 3] = slopes[d] / 4.0 / self.side as f64);
        }
        jacobian
    }
}
