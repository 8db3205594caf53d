//! The diffusion operator on one rank's block. The cells that have no ghosts are computed while messages travel.

use mpi::traits::Communicator;
use teamblas::{
    Array, Chain, Executor, FusedKernel, HaloExchange, HaloPattern, IndexMap, Result, Static,
    Transport,
};

use crate::basis::Basis;
use crate::block::Block;
use crate::operators::{Operator, SYMMETRIC};

pub type Vector<M> = Array<f64, Static<1>, M>;

pub struct Laplacian<E: Executor> {
    exec: E,
    kernel: FusedKernel<f64, E>,
    /// For each point of each cell, the weight of each product of two derivatives.
    factors: Array<f64, Static<4>, E::Memory>,
    /// Some of the cells without ghosts, those with ghosts, and the rest.
    parts: [IndexMap<E::Memory>; 3],
    /// Without it the rank works alone, and its ghosts stay 0.
    pub halo: Option<HaloExchange<f64, E>>,
}

impl<E: Executor> Laplacian<E> {
    /// Also gives the load of a source of 1. The cells are cubes of side `h`. Every rank calls it.
    pub fn new(
        exec: &E,
        world: &impl Communicator,
        block: &Block,
        basis: &Basis,
        h: f64,
    ) -> Result<(Self, Vector<E::Memory>)> {
        let (owned, ghosts) = block.unknowns.split_at(block.owned);
        let pattern = HaloPattern::from_global_indices(world, owned, ghosts)?;
        let mut halo = HaloExchange::new(exec, world, &pattern, Transport::TwoSided)?;

        let (p, q, len) = (basis.nodes.len(), basis.points.len(), block.unknowns.len());
        let cells = Vec::from_iter(block.cell_nodes.chunks(p.pow(3)));
        let map = IndexMap::from_indices(exec, &block.cell_nodes, (cells.len(), [p; 3]), len)?;
        let (outer, inner): (Vec<_>, Vec<_>) = (0..cells.len())
            .partition(|&cell| cells[cell].iter().any(|&node| node >= block.owned as i64));
        // All ranks take as many cells before their first wait, however many of theirs have ghosts.
        let (early, late) = inner.split_at(inner.len().min(cells.len() / 3));
        let [early, outer, late] =
            [early, &outer, late].map(|part| map.subset(exec, part.iter().copied()));

        // On a mesh of other cells, the Jacobian at each point would enter here.
        let (geometry, mut load) = (Chain::new(), Array::zeros(exec, [len])?);
        let line = geometry.constant(&basis.weights, [q]);
        let (weights, values) =
            (line.outer(line).outer(line), geometry.constant(&basis.values, [q, p]).t());
        let is_diagonal = |entry| (0..3).any(|r| SYMMETRIC[r][r] == entry);
        geometry.output(
            "factors",
            geometry.stack(
                0,
                [0, 1, 2, 3, 4, 5].map(|entry| weights * (h * f64::from(is_diagonal(entry)))),
            ),
        );
        geometry.scatter_add(
            "load",
            (0..3).fold(weights * h.powi(3), |load, axis| load.contract(axis, values)),
        );
        let mut factors = Array::zeros(exec, (cells.len(), [6, q, q, q]))?;
        geometry.compile(exec)?.run([factors.view_mut().into(), map.scatter(load.view_mut())])?;
        halo.add_to_owners(load.view_mut())?;

        let chain = Chain::new();
        chain
            .scatter_add("v", Operator::Diffusion.record(&chain, basis, chain.gather("u", [p; 3])));
        let (kernel, parts) = (chain.compile(exec)?, [early?, outer?, late?]);
        Ok((Self { exec: exec.clone(), kernel, factors, parts, halo: Some(halo) }, load))
    }

    /// Overwrites the entries of `v` that this rank owns with those of A u. It updates the ghosts of `u` on the way.
    pub fn apply(&mut self, u: &mut Vector<E::Memory>, v: &mut Vector<E::Memory>) -> Result<()> {
        let Self { exec, kernel, factors, parts: [early, outer, late], halo } = self;
        let add = |cells: &IndexMap<_>, u: &Vector<_>, v: &mut Vector<_>| {
            kernel.run([cells.gather(u.view()), factors.view().into(), cells.scatter(v.view_mut())])
        };
        teamblas::fill(exec, 0.0, v.view_mut())?;
        let Some(halo) = halo else {
            return [early, outer, late].into_iter().try_for_each(|cells| add(cells, u, v));
        };
        halo.pack(u.view())?;
        halo.transfer_while(|| add(early, u, v))?;
        halo.unpack(u.view_mut())?;
        add(outer, u, v)?;
        halo.pack_ghosts(v.view())?;
        halo.transfer_while(|| add(late, u, v))?;
        halo.unpack(v.view_mut())
    }
}
