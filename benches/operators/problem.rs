//! The data of one space on one executor, and the ways in which a chain applies an operator to it.

use std::time::Instant;

use anyhow::Result;
use teamblas::{Array, Chain, Executor, FusedKernel, IndexMap, Static};

use crate::basis::Basis;
use crate::geometry::Geometry;
use crate::operators::{Operator, diffuse, in_points};
use crate::race::random;
use crate::space::Space;

pub type Vector<E> = Array<f64, Static<1>, <E as Executor>::Memory>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    /// The example's operator, with `scatter_add`.
    Ordered,
    Atomic,
    /// As `Ordered`, with bases that are not marked as mirror-symmetric.
    Unmarked,
    /// Diffusion with no stored factors, and `scatter_add`.
    Recomputed,
}

pub struct Problem<'a, E: Executor> {
    exec: &'a E,
    pub space: &'a Space,
    pub basis: Basis,
    pub map: IndexMap<E::Memory>,
    /// What it took to make the map.
    pub map_seconds: f64,
    pub corners: IndexMap<E::Memory>,
    pub points: Array<f64, Static<2>, E::Memory>,
    pub input: Vector<E>,
}

impl<'a, E: Executor> Problem<'a, E> {
    pub fn new(exec: &'a E, space: &'a Space) -> Result<Self> {
        let (cells, len, start) = (space.cells(), space.points.len(), Instant::now());
        let map = IndexMap::from_indices(exec, &space.indices, (cells, [space.side; 3]), len)?;
        Ok(Self {
            exec,
            space,
            map,
            map_seconds: start.elapsed().as_secs_f64(),
            basis: Basis::new(space.side - 1),
            corners: IndexMap::from_indices(exec, &space.corners(), (cells, [2; 3]), len)?,
            points: Array::from_slice(exec, space.points.as_flattened(), [len, 3])?,
            input: Array::from_slice(exec, &random(len, 0), [len])?,
        })
    }

    /// The shape of the operator's factors, and the steps between points, components and cells if they are row-major.
    pub fn factor_layout(&self, operator: Operator) -> ((usize, [usize; 4]), [usize; 3]) {
        let (q, components) = (self.basis.points.len(), operator.components());
        ((self.space.cells(), [components, q, q, q]), [1, q.pow(3), components * q.pow(3)])
    }

    /// The operator's factors, with these steps and with a symmetric matrix's entries in these places.
    pub fn factors(
        &self,
        operator: Operator,
        steps: [usize; 3],
        places: [[usize; 3]; 3],
    ) -> Result<Vector<E>> {
        let (shape @ (cells, item @ [_, q, ..]), [point, component, cell]) =
            (self.factor_layout(operator).0, steps);
        let chain = Chain::new();
        chain.output(
            "factors",
            Geometry::new(&chain, &self.basis).factors(&chain, operator, places),
        );
        let mut factors = Array::zeros(self.exec, [cells * item.iter().product::<usize>()])?;
        let strides = [cell, component, q * q * point, q * point, point].map(|step| step as isize);
        let view = factors.strided_mut(0, shape, strides)?;
        chain.compile(self.exec)?.run([self.corners.gather(self.points.view()), view.into()])?;
        self.exec.synchronize()?;
        Ok(factors)
    }
}

/// Its parameters are `x`, `y`, and either `factors` or `corners`.
pub fn compile<E: Executor>(
    exec: &E,
    basis: &Basis,
    operator: Operator,
    way: Way,
) -> Result<FusedKernel<f64, E>> {
    let (chain, p, q) = (Chain::new(), basis.nodes.len(), basis.points.len());
    let x = chain.gather("x", [p; 3]);
    let matrices =
        [chain.constant(&basis.values, [q, p]), chain.constant(&basis.derivative, [q, q])];
    let y = match way {
        Way::Ordered | Way::Atomic => operator.record(&chain, basis, x),
        Way::Unmarked => operator.with_matrices(&chain, matrices, x),
        Way::Recomputed => {
            let ([values, derivative], geometry) =
                (matrices.map(|own| own.mirror_symmetric()), Geometry::new(&chain, basis));
            in_points(x, values, |x| diffuse(x, derivative, |gradient| geometry.flux(gradient)))
        }
    };
    if way == Way::Atomic {
        chain.scatter_add_atomic("y", y)
    } else {
        chain.scatter_add("y", y)
    }
    Ok(chain.compile(exec)?)
}
