//! The same operators as dense element matrices, to check the fused ones against.

use teamblas::{Array, Cpu, Result, View, ViewMut, gemm, gemv};

use crate::basis::tabulate;
use crate::operators::{Operator, SYMMETRIC};
use crate::space::{Space, digits};

pub fn apply(space: &Space, operator: Operator, u: &[f64]) -> Result<Vec<f64>> {
    let (cpu, basis) = (Cpu::new(), &space.basis);
    let (p, q) = (basis.nodes.len(), basis.points.len());
    let (nodes, points, fields) =
        (p.pow(3), q.pow(3), if operator == Operator::Mass { 1 } else { 3 });

    // The value, or the three slopes, of each shape function at each point.
    let (values, slopes) = tabulate(&basis.nodes, &basis.points);
    let entry = |e: usize| {
        let (point, field, node) =
            (digits(e / nodes / fields, q), e / nodes % fields, digits(e % nodes, p));
        let table = |axis| if fields == 3 && axis == field { &slopes } else { &values };
        (0..3).map(|axis| table(axis)[point[axis] * p + node[axis]]).product()
    };
    let shapes = Array::from_vec(
        (0..points * fields * nodes).map(entry).collect(),
        (points, [fields, nodes]),
    )?;
    let (mut weighted, mut matrix) =
        (Array::zeros(&cpu, (points, [fields, nodes]))?, Array::zeros(&cpu, [nodes, nodes])?);

    let (mut v, factors) = (vec![0.0; u.len()], space.factors(operator)?);
    for (indices, factors) in
        space.indices().chunks(nodes).zip(factors.chunks(operator.components() * points))
    {
        let factor = |e: usize| {
            factors[SYMMETRIC[e / fields % fields][e % fields] * points + e / fields / fields]
        };
        let factors = Array::from_vec(
            (0..points * fields * fields).map(factor).collect(),
            (points, [fields, fields]),
        )?;
        gemm(&cpu, 1.0, factors.view(), shapes.view(), 0.0, weighted.view_mut())?;
        let [left, right] =
            [shapes.view(), weighted.view()].map(|view| view.reshape([points * fields, nodes]));
        gemm(&cpu, 1.0, left?.t(), right?, 0.0, matrix.view_mut())?;

        let (x, mut y): (Vec<_>, _) = (indices.iter().map(|&i| u[i]).collect(), vec![0.0; nodes]);
        gemv(
            &cpu,
            1.0,
            matrix.view(),
            View::new(&x, [nodes])?,
            0.0,
            ViewMut::new(&mut y, [nodes])?,
        )?;
        indices.iter().zip(y).for_each(|(&i, y)| v[i] += y);
    }
    Ok(v)
}
