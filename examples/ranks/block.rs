//! One rank's block of the cube's cells, with the unknowns at their nodes. No rank sees any other.

use std::ops::Range;

pub struct Block {
    /// The global index of each unknown: first those that this rank owns, and then its ghosts.
    pub unknowns: Vec<u64>,
    pub owned: usize,
    /// For each node of each cell, its place among those, or -1 on the cube's boundary.
    pub cell_nodes: Vec<i64>,
}

/// The ranks along each axis, as near to a cube as the factors of their number allow.
fn grid_of(ranks: usize) -> [usize; 3] {
    let divisors = |n: usize| (1..=n).filter(move |d| n.is_multiple_of(*d));
    let grids =
        divisors(ranks).flat_map(|x| divisors(ranks / x).map(move |y| [x, y, ranks / x / y]));
    grids.min_by_key(|grid| grid.iter().sum::<usize>()).expect("1 divides any number")
}

/// The points of a box, with the last axis fastest.
fn points([xs, ys, zs]: [Range<usize>; 3]) -> impl Iterator<Item = [usize; 3]> {
    let lines = xs.flat_map(move |x| ys.clone().map(move |y| [x, y]));
    lines.flat_map(move |[x, y]| zs.clone().map(move |z| [x, y, z]))
}

impl Block {
    /// The cube has `side` cells along each axis. If that is fewer than the ranks along it, some get none.
    pub fn new(side: usize, degree: usize, rank: usize, ranks: usize) -> Self {
        let grid = grid_of(ranks);
        let place = [rank / grid[2] / grid[1], rank / grid[2] % grid[1], rank % grid[2]];
        let cells = [0, 1, 2].map(|r| place[r] * side / grid[r]..(place[r] + 1) * side / grid[r]);
        if cells.iter().any(Range::is_empty) {
            return Self { unknowns: Vec::new(), owned: 0, cell_nodes: Vec::new() };
        }

        // A block owns all its nodes but those on its three upper faces.
        let (nodes, last) =
            (cells.clone().map(|own| own.start * degree..own.end * degree + 1), side * degree);
        let is_ghost = |node: [usize; 3]| (0..3).any(|r| node[r] + 1 == nodes[r].end);
        let within = |node: [usize; 3]| {
            (0..3).fold(0, |at, r| at * nodes[r].len() + node[r] - nodes[r].start)
        };
        let (mut unknowns, mut places) =
            (Vec::new(), vec![-1; nodes.iter().map(Range::len).product()]);
        let [owned, _] = [false, true].map(|are_ghosts| {
            for node in points(nodes.clone()) {
                if is_ghost(node) == are_ghosts && node.iter().all(|&at| at > 0 && at < last) {
                    places[within(node)] = unknowns.len() as i64;
                    unknowns
                        .push(node.iter().fold(0, |index, &at| index * last as u64 + at as u64));
                }
            }
            unknowns.len()
        });
        let nodes_of = |cell: [usize; 3]| points(cell.map(|at| at * degree..(at + 1) * degree + 1));
        let cell_nodes =
            points(cells).flat_map(nodes_of).map(|node| places[within(node)]).collect();
        Self { unknowns, owned, cell_nodes }
    }
}
