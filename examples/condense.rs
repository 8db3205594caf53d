//! Static condensation: eliminates the interior unknowns of high-order elements, solves for the rest, and
//! checks the answer against the system that was not condensed.
//!
//! The problem is -Δu + u = x y on the unit square with no flux, on rectangles of unequal sizes.

#[path = "common/backend.rs"]
mod backend;
#[path = "common/basis.rs"]
#[allow(dead_code)]
mod basis;

use anyhow::{Result, ensure};
use basis::{Basis, tabulate};
use clap::Parser;
use teamblas::Triangle::Lower;
use teamblas::{
    Array, Cpu, Executor, Memory, Static, View, cholesky, cholesky_solve, gemm, gemv, integrate,
};

/// Condenses the interior unknowns of quadrilaterals.
#[derive(Parser)]
struct Options {
    #[arg(long, default_value = "5", value_parser = clap::value_parser!(u8).range(1..=8))]
    order: u8,
    /// The cells along each edge. The check solves a dense system
    #[arg(long, default_value = "5", value_parser = clap::value_parser!(u8).range(1..=8))]
    side: u8,
    #[arg(long, value_enum, default_value = "auto")]
    backend: backend::Backend,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let space = Space::new(options.order.into(), options.side.into());
    let difference = match options.backend.gpu()? {
        Some(gpu) => compare(&gpu, &space)?,
        None => compare(&Cpu::new(), &space)?,
    };
    println!("max_difference: {difference:.1e}");
    ensure!(difference < 1e-10, "the two systems disagree");
    Ok(())
}

/// The largest difference between the two solutions.
fn compare(exec: &impl Executor, space: &Space) -> Result<f64> {
    println!("backend: {exec}");
    let (mut matrices, mut loads) = space.element_systems(exec)?;
    let whole = solve_assembled(
        exec,
        &space.unknowns(space.nodes.len()),
        &matrices.to_vec()?,
        &loads.to_vec()?,
    )?;

    // Each element's system, split into its boundary (b) and its interior (i).
    let (cells, nodes, edge) = (space.side.pow(2), space.nodes.len(), 4 * space.order);
    let (top, bottom) = matrices.view_mut().split_at(1, edge)?;
    let ((mut bb, bi), (mut ib, mut ii)) = (top.split_at(2, edge)?, bottom.split_at(2, edge)?);
    let (mut load_b, mut load_i) = loads.view_mut().split_at(1, edge)?;

    // bb -= bi * ii⁻¹ * ib, and the same for the load.
    cholesky(exec, Lower, ii.view_mut())?.check()?;
    cholesky_solve(exec, Lower, ii.view(), ib.view_mut())?.check()?;
    cholesky_solve(exec, Lower, ii.view(), load_i.view_mut())?.check()?;
    gemm(exec, -1.0, bi.view(), ib.view(), 1.0, bb.view_mut())?;
    gemv(exec, -1.0, bi.view(), load_i.view(), 1.0, load_b.view_mut())?;

    let (entries, right) = (matrices.to_vec()?, loads.to_vec()?);
    let condensed = View::new(&entries, (cells, [nodes, nodes]))?
        .slice(1, ..edge)?
        .slice(2, ..edge)?
        .to_vec()?;
    let right = View::new(&right, (cells, [nodes]))?.slice(1, ..edge)?.to_vec()?;
    let boundary = solve_assembled(exec, &space.unknowns(edge), &condensed, &right)?;

    // The interior follows from the boundary: ii⁻¹ * (load - ib * boundary).
    let on_edges = Array::from_slice(exec, &boundary, (cells, [edge]))?;
    let ib = matrices.view().slice(1, edge..)?.slice(2, ..edge)?;
    gemv(exec, -1.0, ib, on_edges.view(), 1.0, loads.view_mut().slice(1, edge..)?)?;
    let interior = loads.to_vec()?;
    let found = boundary
        .chunks(edge)
        .zip(interior.chunks(nodes))
        .flat_map(|(b, i)| b.iter().chain(&i[edge..]));
    Ok(found.zip(whole).map(|(x, y)| (x - y).abs()).max_by(f64::total_cmp).unwrap_or(0.0))
}

/// Sums element systems into a dense one and solves it. Returns the solution element by element.
fn solve_assembled(
    exec: &impl Executor,
    unknowns: &[Vec<usize>],
    matrices: &[f64],
    loads: &[f64],
) -> Result<Vec<f64>> {
    let (len, nodes) =
        (unknowns.iter().flatten().max().map_or(0, |last| last + 1), unknowns[0].len());
    println!("solving for {len} unknowns");
    let (mut matrix, mut load) = (vec![0.0; len * len], vec![0.0; len]);
    for (row, entries) in matrices.chunks(nodes).enumerate() {
        let own = &unknowns[row / nodes];
        load[own[row % nodes]] += loads[row];
        own.iter()
            .zip(entries)
            .for_each(|(column, entry)| matrix[own[row % nodes] * len + column] += entry);
    }
    let (mut matrix, mut load) =
        (Array::from_slice(exec, &matrix, [len, len])?, Array::from_slice(exec, &load, [len])?);
    cholesky(exec, Lower, matrix.view_mut())?.check()?;
    cholesky_solve(exec, Lower, matrix.view(), load.view_mut())?.check()?;
    let solution = load.to_vec()?;
    Ok(unknowns.iter().flatten().map(|&unknown| solution[unknown]).collect())
}

/// Continuous elements of one order on `side` x `side` rectangles.
struct Space {
    order: usize,
    side: usize,
    /// An element's nodes along x and y, with those on its boundary first.
    nodes: Vec<[usize; 2]>,
}

/// Each element's matrix and load.
type Systems<M> = (Array<f64, Static<2>, M>, Array<f64, Static<1>, M>);

fn grid(side: usize) -> impl Iterator<Item = [usize; 2]> + Clone {
    (0..side * side).map(move |e| [e % side, e / side])
}

impl Space {
    fn new(order: usize, side: usize) -> Self {
        let mut nodes: Vec<_> = grid(order + 1).collect();
        nodes.sort_by_key(|node| node.iter().all(|i| i % order != 0));
        Self { order, side, nodes }
    }

    /// Numbers the first `count` nodes of every element, with one number where elements meet.
    fn unknowns(&self, count: usize) -> Vec<Vec<usize>> {
        let mut known = std::collections::HashMap::new();
        let mut number = |cell: [usize; 2], node: [usize; 2]| {
            let next = known.len();
            *known.entry([0, 1].map(|axis| cell[axis] * self.order + node[axis])).or_insert(next)
        };
        grid(self.side)
            .map(|cell| self.nodes[..count].iter().map(|&node| number(cell, node)).collect())
            .collect()
    }

    fn element_systems<M: Memory>(&self, exec: &impl Executor<Memory = M>) -> Result<Systems<M>> {
        let basis = Basis::new(self.order);
        let (slopes, points) = (tabulate(&basis.nodes, &basis.points).1, grid(basis.points.len()));
        let line = |i: usize| (i as f64 / self.side as f64).powf(1.5);
        let (mut functions, mut weights, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        for cell in grid(self.side) {
            let size = cell.map(|i| line(i + 1) - line(i));
            // A function's value and its two slopes are three dimensions of one integral.
            for (node, point) in
                self.nodes.iter().flat_map(|node| points.clone().map(move |point| (node, point)))
            {
                let [x, y] = [0, 1].map(|axis| point[axis] * basis.nodes.len() + node[axis]);
                let (along_x, along_y) = (basis.values[x], basis.values[y]);
                functions.extend([
                    along_x * along_y,
                    slopes[x] / size[0] * along_y,
                    along_x * slopes[y] / size[1],
                ]);
            }
            for point in points.clone() {
                weights.push((0..2).map(|axis| basis.weights[point[axis]] * size[axis]).product());
                sources.push(
                    (0..2)
                        .map(|axis| line(cell[axis]) + basis.points[point[axis]] * size[axis])
                        .product(),
                );
            }
        }
        let (cells, nodes, points) = (self.side.pow(2), self.nodes.len(), points.count());
        let functions = Array::from_slice(exec, &functions, (cells, [nodes, points, 3]))?;
        let (weights, sources) = (
            Array::from_slice(exec, &weights, (cells, [points]))?,
            Array::from_slice(exec, &sources, (cells, [1, points, 1]))?,
        );
        let (mut matrices, mut loads) =
            (Array::zeros(exec, (cells, [nodes, nodes]))?, Array::zeros(exec, (cells, [nodes]))?);
        integrate(
            exec,
            1.0,
            functions.view(),
            weights.view(),
            functions.view(),
            0.0,
            matrices.view_mut(),
        )?;
        integrate(
            exec,
            1.0,
            functions.view().slice(3, ..1)?,
            weights.view(),
            sources.view(),
            0.0,
            loads.view_mut(),
        )?;
        Ok((matrices, loads))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees(exec: &impl Executor) -> Result<()> {
        for (order, side) in [(1, 2), (5, 3)] {
            let space = Space::new(order, side);
            assert!(compare(exec, &space)? < 1e-12);
            // The loads sum to the integral of x y, and the matrices to the area.
            let (matrices, loads) = space.element_systems(exec)?;
            approx::assert_relative_eq!(loads.to_vec()?.iter().sum::<f64>(), 0.25, epsilon = 1e-13);
            approx::assert_relative_eq!(
                matrices.to_vec()?.iter().sum::<f64>(),
                1.0,
                epsilon = 1e-11
            );
        }
        Ok(())
    }

    #[test]
    fn the_condensed_system_agrees() -> Result<()> {
        agrees(&Cpu::new())
    }

    #[test]
    #[cfg(feature = "cuda")]
    #[ignore = "needs a GPU"]
    fn gpu_the_condensed_system_agrees() -> Result<()> {
        agrees(&teamblas::Cuda::new(0)?)
    }
}
