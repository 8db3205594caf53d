//! The same work as plain loops with constant sizes and derivatives by hand, built for the processor's widest vectors.

use std::array::from_fn;

use multiversion::multiversion;

use crate::hyperelastic::{LAMBDA, MU};
use crate::plasticity::{BULK, FIRST, GAIN, RATE, SHEAR, SLOPE, TOLERANCE};
use crate::return_map::{READ, WRITTEN};

type Matrix = [[f64; 3]; 3];
/// A vector at each node or point of a cell.
type Field = [[f64; 3]; 27];

/// Multiplies each line of entries that are `STRIDE` apart by a matrix.
#[inline(always)]
fn contract<const STRIDE: usize>(matrix: &Matrix, x: &Field) -> Field {
    let mut y = [[0.0; 3]; 27];
    for outer in (0..27).step_by(3 * STRIDE) {
        for (i, row) in matrix.iter().enumerate() {
            for first in outer..outer + STRIDE {
                for c in 0..3 {
                    y[first + i * STRIDE][c] =
                        dot(*row, [x[first][c], x[first + STRIDE][c], x[first + 2 * STRIDE][c]]);
                }
            }
        }
    }
    y
}

#[inline(always)]
fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
fn matrix(entry: impl Fn(usize, usize) -> f64) -> Matrix {
    let mut matrix = [[0.0; 3]; 3];
    for (i, row) in matrix.iter_mut().enumerate() {
        *row = [entry(i, 0), entry(i, 1), entry(i, 2)];
    }
    matrix
}

#[inline(always)]
fn transpose(a: &Matrix) -> Matrix {
    matrix(|i, j| a[j][i])
}

/// `a` times the transpose of `b`.
#[inline(always)]
fn product(a: &Matrix, b: &Matrix) -> Matrix {
    matrix(|i, j| dot(a[i], b[j]))
}

#[inline(always)]
fn slopes([values, derivative]: &[Matrix; 2], nodes: &[u32], vector: &[f64]) -> [Field; 3] {
    let u = from_fn(|node| vector.as_chunks().0[nodes[node] as usize]);
    let u = contract::<1>(values, &contract::<3>(values, &contract::<9>(values, &u)));
    [contract::<9>(derivative, &u), contract::<3>(derivative, &u), contract::<1>(derivative, &u)]
}

#[inline(always)]
fn stress(f: &Matrix, change: Option<Matrix>) -> Matrix {
    let at = |i: usize, j: usize| f[i % 3][j % 3];
    let cofactors =
        matrix(|i, j| at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1));
    let determinant = dot(f[0], cofactors[0]);
    assert!(determinant > 0.0, "the cell is inverted");
    let (factor, reciprocal) = (LAMBDA * determinant.ln() - MU, 1.0 / determinant);
    let inverse = matrix(|i, j| cofactors[i][j] * reciprocal);
    let Some(df) = change else {
        return matrix(|i, j| factor.mul_add(inverse[i][j], MU * f[i][j]));
    };
    let turned = product(&inverse, &df);
    let (volume, twice) = (
        LAMBDA * (turned[0][0] + turned[1][1] + turned[2][2]),
        product(&turned, &transpose(&inverse)),
    );
    matrix(|i, j| (-factor).mul_add(twice[i][j], volume.mul_add(inverse[i][j], MU * df[i][j])))
}

/// The residual at `u`, or with a `direction` the Jacobian's action on that.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2+fma"))]
pub fn neo_hookean(
    basis: [&[f64]; 2],
    indices: &[u32],
    geometry: &[f64],
    u: &[f64],
    direction: Option<&[f64]>,
    y: &mut [f64],
) {
    let basis = basis.map(|own| matrix(|i, j| own[3 * i + j]));
    let [values, derivative] = basis.each_ref().map(transpose);
    y.fill(0.0);
    for (nodes, geometry) in indices.chunks(27).zip(geometry.as_chunks::<10>().0.chunks(27)) {
        let (mut flux, mut changes) = (slopes(&basis, nodes, u), None);
        if let Some(x) = direction {
            changes = Some(slopes(&basis, nodes, x));
        }
        for (point, geometry) in geometry.iter().enumerate() {
            let inverse = matrix(|i, j| geometry[3 * i + j]);
            let (turned, mut change) = (transpose(&inverse), None);
            let slope = product(&matrix(|i, j| flux[j][point][i]), &turned);
            if let Some(changes) = &changes {
                change = Some(product(&matrix(|i, j| changes[j][point][i]), &turned));
            }
            let found =
                product(&inverse, &stress(&matrix(|i, j| slope[i][j] + f64::from(i == j)), change));
            (0..9).for_each(|e| flux[e / 3][point][e % 3] = found[e / 3][e % 3] * geometry[9]);
        }
        let [a, b, c] = [
            contract::<9>(&derivative, &flux[0]),
            contract::<3>(&derivative, &flux[1]),
            contract::<1>(&derivative, &flux[2]),
        ];
        let sum = from_fn(|point| from_fn(|i| a[point][i] + b[point][i] + c[point][i]));
        let sum = contract::<9>(&values, &contract::<3>(&values, &contract::<1>(&values, &sum)));
        for (&node, own) in nodes.iter().zip(sum) {
            y[3 * node as usize..][..3].iter_mut().zip(own).for_each(|(sum, term)| *sum += term);
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2+fma"))]
pub fn return_map(given: &[f64], found: &mut [f64]) {
    for (given, found) in given.as_chunks::<READ>().0.iter().zip(found.as_chunks_mut::<WRITTEN>().0)
    {
        return_point(given, found);
    }
}

#[inline(always)]
fn return_point(given: &[f64; READ], found: &mut [f64; WRITTEN]) {
    let (unit, volume) = ([1.0, 1.0, 1.0, 0.0, 0.0, 0.0], given[0] + given[1] + given[2]);
    let trial: [f64; 6] =
        from_fn(|i| 2.0 * SHEAR * (given[i] - given[6 + i] - unit[i] * volume * (1.0 / 3.0)));
    let size = (1.5 * trial.iter().map(|x| x * x).sum::<f64>()).sqrt();
    let (mut growth, mut stiffness) = (0.0, f64::INFINITY);
    for round in 0.. {
        let (a, decay) = (given[12] + growth, GAIN * (-RATE * (given[12] + growth)).exp());
        let excess = size - 3.0 * SHEAR * growth - (FIRST + SLOPE * a + GAIN - decay);
        if round == 0 && excess <= 0.0 {
            break;
        }
        stiffness = 3.0 * SHEAR + SLOPE + RATE * decay;
        if excess.abs() <= TOLERANCE {
            break;
        }
        assert!(round < 25, "the stress did not return to the yield surface");
        growth += excess / stiffness;
    }
    let (mut ratio, mut along) = (0.0, 0.0);
    if stiffness.is_finite() {
        ratio = growth / size;
        along = 9.0 * SHEAR * SHEAR * (ratio - 1.0 / stiffness) / (size * size);
    }
    let shear = 2.0 * SHEAR * (1.0 - 3.0 * SHEAR * ratio);
    for i in 0..6 {
        found[i] = trial[i] * (1.0 - 3.0 * SHEAR * ratio) + BULK * volume * unit[i];
        found[6 + i] = given[6 + i] + 1.5 * ratio * trial[i];
        for j in 0..6 {
            found[13 + 6 * i + j] = (along * trial[i])
                .mul_add(trial[j], (BULK - shear * (1.0 / 3.0)) * unit[i] * unit[j]);
        }
        found[13 + 7 * i] += shear;
    }
    found[12] = given[12] + growth;
}
