//! Assembles the element matrices of linear elasticity on bent hexahedra, and applies them.
//!
//! Batch calls make the integrals, one chain turns those into stiffness, and another applies it.

#[path = "common/backend.rs"]
mod backend;

use anyhow::{Result, ensure};
use backend::Backend;
use clap::Parser;
use teamblas::{
    Array, Chain, Cpu, Executor, IndexMap, Static, gemm, integrate, invert_with_determinant,
};

/// Lamé's constants.
const LAMBDA: f64 = 1.5;
const MU: f64 = 1.0;

#[derive(Parser)]
struct Options {
    /// The cells along each side of the unit cube
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u8).range(1..=64))]
    side: u8,
    #[arg(long, value_enum, default_value = "auto")]
    backend: Backend,
}

/// The unit cube, with its inner nodes pushed aside. The bits of a corner's number are its steps along x, y and z.
fn mesh(side: usize) -> (Vec<[f64; 3]>, Vec<usize>) {
    let n = side + 1;
    let place = |node: usize| [node % n, node / n % n, node / n / n];
    let point = |node| {
        let x = place(node).map(|i| i as f64 / side as f64);
        x.map(|own| own + 2.0 * x.iter().map(|x| x * (1.0 - x)).product::<f64>())
    };
    let corners = |first: usize| {
        (0..8).map(move |corner| first + corner % 2 + n * (corner / 2 % 2 + n * (corner / 4)))
    };
    (
        (0..n.pow(3)).map(point).collect(),
        (0..n.pow(3)).filter(|&node| !place(node).contains(&side)).flat_map(corners).collect(),
    )
}

/// Of the trilinear functions on [-1, 1]³, by Gauss point, corner and direction. The points' weights are 1.
fn reference_gradients() -> Vec<f64> {
    let sign = |bits: usize, axis: usize| [-1.0, 1.0][bits >> axis & 1];
    let entry = |at: usize| {
        let (point, corner, direction) = (at / 24, at / 3 % 8, at % 3);
        let factor = |axis| {
            if axis == direction {
                sign(corner, axis)
            } else {
                1.0 + sign(corner, axis) * sign(point, axis) / 3_f64.sqrt()
            }
        };
        (0..3).map(factor).product::<f64>() / 8.0
    };
    (0..8 * 8 * 3).map(entry).collect()
}

/// A 24 x 24 matrix for each cell, whose rows and columns are (corner, direction).
fn assemble<E: Executor>(
    exec: &E,
    points: &[[f64; 3]],
    cell_nodes: &[usize],
) -> Result<Array<f64, Static<2>, E::Memory>> {
    let cells = cell_nodes.len() / 8;
    let corners = Array::from_slice(
        exec,
        &Vec::from_iter(cell_nodes.iter().flat_map(|&node| points[node])),
        (cells, [8, 3]),
    )?;
    let reference = Array::from_slice(exec, &reference_gradients(), (8, [8, 3]))?;
    let reference = reference.view().broadcast(0, cells)?;

    let (mut jacobians, mut volumes) =
        (Array::zeros(exec, (cells, 8, [3, 3]))?, Array::zeros(exec, (cells, 8, []))?);
    gemm(exec, 1.0, corners.view().t().broadcast(1, 8)?, reference, 0.0, jacobians.view_mut())?;
    invert_with_determinant(exec, jacobians.view_mut(), volumes.view_mut())?.check()?;
    let mut gradients = Array::zeros(exec, (cells, 8, [8, 3]))?;
    gemm(exec, 1.0, reference, jacobians.view(), 0.0, gradients.view_mut())?;

    // M[(a, i), (b, j)] is the integral of (dN_a / dx_i) (dN_b / dx_j).
    let (by_point, mut matrices) =
        (gradients.view().reshape((cells, [8, 24]))?.t(), Array::zeros(exec, (cells, [24, 24]))?);
    integrate(
        exec,
        1.0,
        by_point,
        volumes.view().reshape((cells, [8]))?,
        by_point,
        0.0,
        matrices.view_mut(),
    )?;

    // K[a, i, b, j] = λ M[a, i, b, j] + μ M[a, j, b, i] + μ δ[i, j] M[a, k, b, k]
    let chain = Chain::new();
    let delta = chain.constant(&[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0], [3, 1, 3]);
    chain.update("matrices", [24, 24], |m| {
        let m = m.reshape([8, 3, 8, 3]);
        let trace = (m * delta).sum(3).sum(1).reshape([8, 1, 8, 1]);
        (m * LAMBDA + (m.permute([0, 3, 2, 1]) + trace * delta) * MU).reshape([24, 24])
    });
    chain.compile(exec)?.run([matrices.view_mut().into()])?;
    Ok(matrices)
}

/// Twice the strain energy of `u = G x`, for each of these displacement gradients.
fn energies<const N: usize>(
    exec: &impl Executor,
    side: usize,
    gradients: [[[f64; 3]; 3]; N],
) -> Result<[f64; N]> {
    let (points, cell_nodes) = mesh(side);
    let (matrices, len) = (assemble(exec, &points, &cell_nodes)?, points.len());
    let map = IndexMap::new(exec, &cell_nodes, (cell_nodes.len() / 8, [8]), len)?;
    let chain = Chain::<f64>::new();
    let forces = chain.input("matrices", [24, 24]).matmul(chain.gather("u", [8, 3]).reshape([24]));
    chain.scatter_add("forces", forces.reshape([8, 3]));
    let (apply, mut energies) = (chain.compile(exec)?, [0.0; N]);

    for (energy, gradient) in energies.iter_mut().zip(gradients) {
        let u = Vec::from_iter(
            points
                .iter()
                .flat_map(|x| gradient.map(|row| row[0] * x[0] + row[1] * x[1] + row[2] * x[2])),
        );
        let (displacements, mut forces) =
            (Array::from_slice(exec, &u, [len, 3])?, Array::<f64, _, _>::zeros(exec, [len, 3])?);
        apply.run([
            matrices.view().into(),
            map.gather(displacements.view()),
            map.scatter(forces.view_mut()),
        ])?;
        *energy = forces.to_vec()?.iter().zip(&u).map(|(force, u)| force * u).sum();
    }
    Ok(energies)
}

fn check(exec: &impl Executor, side: usize) -> Result<()> {
    println!("backend: {exec}");
    let cases = [
        ("rotation", [[0.0, 1.0, 0.0], [-1.0, 0.0, 2.0], [0.0, -2.0, 0.0]], 0.0),
        ("stretch", [[1.0, 0.0, 0.0], [0.0; 3], [0.0; 3]], LAMBDA + 2.0 * MU),
        ("shear", [[0.0, 0.0, 1.0], [0.0; 3], [0.0; 3]], MU),
        ("swelling", [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], 9.0 * LAMBDA + 6.0 * MU),
    ];
    for ((name, _, exact), found) in
        cases.into_iter().zip(energies(exec, side, cases.map(|case| case.1))?)
    {
        println!("u'Ku for a {name}: {found:.12}, and exactly {exact}");
        ensure!((found - exact).abs() < 1e-9, "that is wrong");
    }
    Ok(())
}

fn main() -> Result<()> {
    let Options { side, backend } = Options::parse();
    match backend.gpu()? {
        Some(gpu) => check(&gpu, side.into()),
        None => check(&Cpu::new(), side.into()),
    }
}

#[test]
fn the_cpu_has_the_exact_energies() -> Result<()> {
    check(&Cpu::new(), 5)
}

#[test]
#[cfg(feature = "cuda")]
#[ignore = "needs a GPU"]
fn gpu_has_the_exact_energies() -> Result<()> {
    check(&teamblas::Cuda::new(0)?, 5)
}
