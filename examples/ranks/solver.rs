//! Conjugate gradients with one sum over the ranks in each iteration, where the textbook's have two.
//!
//! The size of the next residual is predicted from products that are known before the step is taken. It is computed afresh
//! in the next iteration, so errors do not pile up.

use teamblas::{Array, Chain, Executor, FusedKernel, Result, Sum, dot};

use crate::laplacian::Vector;

/// The products r·r, r·q, q·q and p·q, of the residual r, the direction p and its image q = A p.
pub type Sums = [f64; 4];

pub struct Solver<'a, E: Executor> {
    exec: &'a E,
    load: &'a Vector<E::Memory>,
    /// The entries of a vector that this rank owns. Its ghosts follow them.
    owned: usize,
    products: FusedKernel<f64, E>,
    /// Takes the step along the direction, and then turns that.
    advance: FusedKernel<f64, E>,
}

impl<'a, E: Executor> Solver<'a, E> {
    pub fn new(exec: &'a E, load: &'a Vector<E::Memory>, owned: usize) -> Result<Self> {
        let products = Chain::new();
        let [r, p, q] = ["residual", "direction", "image"].map(|name| products.input(name, []));
        for (name, product) in [("rr", r * r), ("rq", r * q), ("qq", q * q), ("pq", p * q)] {
            products.reduce(name, Sum, product);
        }

        let advance = Chain::new();
        let (step, ratio) = (advance.scalar("step"), advance.scalar("ratio"));
        advance.update("residual", [], |residual| {
            let residual = residual - step * advance.input("image", []);
            advance.update("direction", [], |direction| {
                advance.add_to("u", step * direction);
                residual + ratio * direction
            });
            residual
        });
        Ok(Self {
            exec,
            load,
            owned,
            products: products.compile(exec)?,
            advance: advance.compile(exec)?,
        })
    }

    /// Returns the product of the load and the solution, and the iterations. It stops at `limit`, or once the residual has
    /// fallen by the factor `tolerance`. `apply` overwrites its second vector with the image of the first, and `sum` adds up
    /// the ranks' numbers.
    pub fn solve(
        &self,
        mut apply: impl FnMut(&mut Vector<E::Memory>, &mut Vector<E::Memory>) -> Result<()>,
        sum: &dyn Fn(Sums) -> Sums,
        tolerance: Option<f64>,
        limit: usize,
    ) -> Result<(f64, usize)> {
        let Self { exec, load, owned, .. } = *self;
        let vector = || Array::zeros(exec, [load.len()]);
        let (mut u, mut residual, mut direction, mut image) =
            (vector()?, vector()?, vector()?, vector()?);
        for start in [&mut residual, &mut direction] {
            teamblas::copy(
                exec,
                load.view().slice(0, ..owned)?,
                start.view_mut().slice(0, ..owned)?,
            )?;
        }
        let (mut sums, mut first_size, mut iterations) = (Array::zeros(exec, (4, []))?, None, 0);
        loop {
            apply(&mut direction, &mut image)?;
            let [r, p, q] =
                [&residual, &direction, &image].map(|x| x.view().slice(0, ..owned)?.batched());
            let (mut arguments, mut rest) =
                (vec![r?.into(), p?.into(), q?.into()], sums.view_mut());
            while !rest.is_empty() {
                let first;
                (first, rest) = rest.split_at(0, 1)?;
                arguments.push(first.item(0)?.into());
            }
            self.products.run(arguments)?;
            let mut own = Sums::default();
            sums.copy_to_slice(&mut own)?;
            let [rr, rq, qq, pq] = sum(own);
            let first_size = *first_size.get_or_insert(rr);
            let is_small = |tolerance: f64| rr <= first_size * tolerance * tolerance;
            if iterations == limit || tolerance.is_some_and(is_small) {
                break;
            }
            let step = rr / pq;
            let [u, r, p] = [&mut u, &mut residual, &mut direction]
                .map(|x| x.view_mut().slice(0, ..owned)?.batched());
            self.advance.run_named([
                ("step", step.into()),
                ("ratio", (1.0 + step * (step * qq - 2.0 * rq) / rr).into()),
                ("image", image.view().slice(0, ..owned)?.batched()?.into()),
                ("u", u?.into()),
                ("residual", r?.into()),
                ("direction", p?.into()),
            ])?;
            iterations += 1;
        }
        let mut integral = Array::zeros(exec, [])?;
        dot(exec, load.view(), u.view(), integral.view_mut())?;
        Ok((sum([integral.to_vec()?[0]; 4])[0], iterations))
    }
}
