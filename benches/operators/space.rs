//! Continuous elements of one degree on a mesh of hexahedra, with about so many unknowns.

use std::collections::HashMap;

use crate::mesh::Mesh;

pub struct Space {
    /// The nodes along an edge of a cell.
    pub side: usize,
    /// The unknown at each node of each cell.
    pub indices: Vec<u32>,
    /// For each unknown, where it lies if the nodes are evenly spaced. That is right for the cells' corners.
    pub points: Vec<[f64; 3]>,
}

/// The three digits of `index` in base `base`, the slowest first.
fn digits(index: usize, base: usize) -> [usize; 3] {
    [index / base / base, index / base % base, index % base]
}

/// The nodes of all cells of a cube with so many `cuts` along each edge, as places in its lattice of nodes.
fn lattice_nodes(cuts: usize, degree: usize) -> impl Iterator<Item = usize> {
    let flat = move |[z, y, x]: [usize; 3]| (z * (cuts * degree + 1) + y) * (cuts * degree + 1) + x;
    let offsets =
        Vec::from_iter((0..(degree + 1).pow(3)).map(|node| flat(digits(node, degree + 1))));
    let corners = (0..cuts.pow(3)).map(move |cell| degree * flat(digits(cell, cuts)));
    corners.flat_map(move |corner| offsets.clone().into_iter().map(move |offset| corner + offset))
}

impl Space {
    /// A slightly bent cube, whose cells and unknowns are both numbered lexicographically.
    pub fn cube(degree: usize, unknowns: f64) -> Self {
        let cuts = ((unknowns.cbrt() - 1.0) / degree as f64).round().max(1.0) as usize;
        let edge = cuts * degree + 1;
        let point = |node: usize| {
            let [x, y, z] = digits(node, edge).map(|i| i as f64 / (edge - 1) as f64);
            [x + y * z / 8.0, y + z * x / 8.0, z + x * y / 8.0]
        };
        Self {
            side: degree + 1,
            indices: lattice_nodes(cuts, degree).map(|node| node as u32).collect(),
            points: (0..edge.pow(3)).map(point).collect(),
        }
    }

    /// The first cells of the mesh, once that has been refined uniformly until it has enough. They keep their order,
    /// and unknowns are numbered as the cells first meet them.
    pub fn refined(mesh: &Mesh, degree: usize, unknowns: f64) -> Self {
        let cuts = (unknowns / mesh.cell_count() as f64).cbrt() / degree as f64;
        let (cuts, side) = (cuts.ceil() as usize, degree + 1);
        let (last, nodes) = (cuts * degree, Vec::from_iter(lattice_nodes(cuts, degree)));
        let (mut space, mut shared) =
            (Self { side, indices: Vec::new(), points: Vec::new() }, HashMap::new());
        for cell in mesh.cell_nodes.chunks(8) {
            // Gmsh goes round each of two opposite faces.
            let corners = [0, 4, 3, 7, 1, 5, 2, 6].map(|corner| cell[corner]);
            let mut known = vec![None; (last + 1).pow(3)];
            for own in nodes.chunks(side.pow(3)) {
                if space.points.len() as f64 >= unknowns {
                    return space;
                }
                for &node in own {
                    let unknown = known[node].get_or_insert_with(|| {
                        let (at, mut add) =
                            (digits(node, last + 1), |weights| space.add(mesh, weights));
                        let mut weights = weights(corners, at, last);
                        if at.iter().all(|i| (1..last).contains(i)) {
                            return add(weights);
                        }
                        // Whatever the cell's orientation, a node on a face has the same weights on the same corners.
                        weights.sort_unstable_by(|a, b| b.cmp(a));
                        let key = [0, 1, 2, 3]
                            .map(|k| Some(weights[k]).filter(|own| own.0 > 0).unwrap_or_default());
                        *shared.entry(key).or_insert_with(|| add(weights))
                    });
                    space.indices.push(*unknown);
                }
            }
        }
        space
    }

    /// A new unknown, at the weighted mean of these points of the mesh.
    fn add(&mut self, mesh: &Mesh, weights: [(u32, u32); 8]) -> u32 {
        let sum = |of: &dyn Fn([f64; 3]) -> f64| {
            weights
                .iter()
                .map(|&(weight, point)| f64::from(weight) * of(mesh.points[point as usize]))
                .sum::<f64>()
        };
        self.points.push([0, 1, 2].map(|axis| sum(&|point| point[axis]) / sum(&|_| 1.0)));
        self.points.len() as u32 - 1
    }

    pub fn cells(&self) -> usize {
        self.indices.len() / self.side.pow(3)
    }

    /// The unknowns at the eight corners of each cell.
    pub fn corners(&self) -> Vec<u32> {
        let nodes = Vec::from_iter((0..8).map(|corner| {
            digits(corner, 2).iter().fold(0, |node, high| node * self.side + high * (self.side - 1))
        }));
        self.indices
            .chunks(self.side.pow(3))
            .flat_map(|cell| nodes.iter().map(|&node| cell[node]))
            .collect()
    }
}

/// Each corner's weight in the lattice node `at`, beside the corner. The lattice goes from 0 to `last`.
fn weights(corners: [usize; 8], at: [usize; 3], last: usize) -> [(u32, u32); 8] {
    std::array::from_fn(|corner| {
        let factors = digits(corner, 2)
            .into_iter()
            .zip(at)
            .map(|(high, i)| if high == 1 { i } else { last - i });
        (factors.product::<usize>() as u32, corners[corner] as u32)
    })
}
