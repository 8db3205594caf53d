//! The same steps as separate batch calls, each a pass over memory: `gemm` for a contraction, and a
//! chain of its own for the work at the points.

use teamblas::{Array, Chain, Executor, FusedKernel, Result, Static, View, ViewMut, gemm};

use crate::basis::Basis;
use crate::operators::{Operator, SYMMETRIC};

type Flat<E> = Array<f64, Static<1>, <E as Executor>::Memory>;
type Cubes<'a, E> = View<'a, f64, Static<3>, <E as Executor>::Memory>;
type CubesMut<'a, E> = ViewMut<'a, f64, Static<3>, <E as Executor>::Memory>;
type Matrix<'a, E> = View<'a, f64, Static<2>, <E as Executor>::Memory>;

pub struct Separate<E: Executor> {
    exec: E,
    operator: Operator,
    values: Array<f64, Static<2>, E::Memory>,
    derivative: Array<f64, Static<2>, E::Memory>,
    at_points: FusedKernel<f64, E>,
    /// Each has room for one value, or the last two for three, at every point of every cell.
    buffers: [Flat<E>; 4],
}

impl<E: Executor> Separate<E> {
    pub fn new(exec: &E, operator: Operator, basis: &Basis, cells: usize) -> Result<Self> {
        let (p, q) = (basis.nodes.len(), basis.points.len());
        let chain = Chain::new();
        let factors = chain.input("factors", [operator.components(), q, q, q]);
        if operator == Operator::Mass {
            chain.output("v", chain.input("u", [q; 3]) * factors.index(0, 0));
        } else {
            let gradient = ["x", "y", "z"].map(|name| chain.input(name, [q; 3]));
            for row in SYMMETRIC {
                let [x, y, z] = [0, 1, 2].map(|j| factors.index(0, row[j]) * gradient[j]);
                chain.output("flux", x + y + z);
            }
        }
        let buffer = |fields| Array::zeros(exec, [fields * cells * q.pow(3)]);
        let fields = if operator == Operator::Mass { 0 } else { 3 };
        Ok(Self {
            exec: exec.clone(),
            operator,
            values: Array::from_slice(exec, &basis.values, [q, p])?,
            derivative: Array::from_slice(exec, &basis.derivative, [q, q])?,
            at_points: chain.compile(exec)?,
            buffers: [buffer(1)?, buffer(1)?, buffer(fields)?, buffer(fields)?],
        })
    }

    /// `v = operator(u) + beta * v`, on the nodal values of each cell.
    pub fn apply(
        &mut self,
        u: Cubes<E>,
        factors: View<f64, Static<4>, E::Memory>,
        beta: f64,
        v: CubesMut<E>,
    ) -> Result<()> {
        let Self { exec, buffers: [s, t, gradient, flux], .. } = self;
        let (b, d) = (self.values.view(), self.derivative.view());
        let [cells, p, q] = [u.extent(0), b.extent(1), b.extent(0)].map(Option::unwrap);
        macro_rules! step {
            ($axis:literal, $matrix:expr, $from:ident $old:tt => $to:ident $new:tt) => {
                contract(
                    exec,
                    $axis,
                    $matrix,
                    Self::cubes($from, cells, $old)?,
                    0.0,
                    Self::cubes_mut($to, cells, $new)?,
                )?
            };
        }
        contract(exec, 0, b, u, 0.0, Self::cubes_mut(s, cells, [q, p, p])?)?;
        step!(1, b, s[q, p, p] => t[q, q, p]);
        step!(2, b, t[q, q, p] => s[q, q, q]);
        let (at_points, mut result) =
            (Self::cubes(s, cells, [q; 3])?, Self::cubes_mut(t, cells, [q; 3])?);
        if self.operator == Operator::Mass {
            self.at_points.run([factors.into(), at_points.into(), result.into()])?;
        } else {
            let [mut gradient, mut flux] = [
                gradient.view_mut().reshape((3, cells, [q; 3]))?,
                flux.view_mut().reshape((3, cells, [q; 3]))?,
            ];
            (0..3).try_for_each(|axis| {
                contract(exec, axis, d, at_points, 0.0, gradient.view_mut().item(axis)?)
            })?;
            let (first, others) = flux.view_mut().split_at(0, 1)?;
            let (second, third) = others.split_at(0, 1)?;
            let slope = |axis| gradient.view().item(axis).map(Into::into);
            self.at_points.run([
                factors.into(),
                slope(0)?,
                slope(1)?,
                slope(2)?,
                first.item(0)?.into(),
                second.item(0)?.into(),
                third.item(0)?.into(),
            ])?;
            (0..3).try_for_each(|axis| {
                contract(
                    exec,
                    axis,
                    d.t(),
                    flux.view().item(axis)?,
                    axis.min(1) as f64,
                    result.view_mut(),
                )
            })?;
        }
        step!(2, b.t(), t[q, q, q] => s[q, q, p]);
        step!(1, b.t(), s[q, q, p] => t[q, p, p]);
        contract(exec, 0, b.t(), Self::cubes(t, cells, [q, p, p])?, beta, v)
    }

    fn cubes(buffer: &Flat<E>, cells: usize, shape: [usize; 3]) -> Result<Cubes<'_, E>> {
        buffer.view().slice(0, ..cells * shape.iter().product::<usize>())?.reshape((cells, shape))
    }

    fn cubes_mut(buffer: &mut Flat<E>, cells: usize, shape: [usize; 3]) -> Result<CubesMut<'_, E>> {
        buffer
            .view_mut()
            .slice(0, ..cells * shape.iter().product::<usize>())?
            .reshape((cells, shape))
    }
}

/// One contraction as a batch of products that share `matrix`.
fn contract<E: Executor>(
    exec: &E,
    axis: usize,
    matrix: Matrix<E>,
    from: Cubes<E>,
    beta: f64,
    to: CubesMut<E>,
) -> Result<()> {
    let extents = [0, 1, 2, 3].map(|axis| from.extent(axis).unwrap());
    let (count, inner) = (extents[..=axis].iter().product(), extents[axis + 2..].iter().product());
    let (old, new) = (extents[axis + 1], to.extent(axis + 1).unwrap());
    match axis {
        // Whole cells at a time, rather than single lines.
        2 => {
            let (cells, rows) = (extents[0], count / extents[0]);
            gemm(
                exec,
                1.0,
                from.reshape((cells, [rows, old]))?,
                matrix.t(),
                beta,
                to.reshape((cells, [rows, new]))?,
            )
        }
        _ => gemm(
            exec,
            1.0,
            matrix,
            from.reshape((count, [old, inner]))?,
            beta,
            to.reshape((count, [new, inner]))?,
        ),
    }
}
