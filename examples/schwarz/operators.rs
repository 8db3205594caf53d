//! The stiffness operator and the preconditioner, on one rank's unknowns. All vectors stay on the executor.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;
use teamblas::{
    Array, Chain, Executor, FusedKernel, HaloExchange, IndexMap, MixedLayout, MixedSolver, Static,
    Transpose, View, ViewMut, axpy, scale,
};

use crate::assemble::System;
use crate::partition::Part;

pub type Vector<E, T = f64> = Array<T, Static<1>, <E as Executor>::Memory>;

pub struct Operators<'a, E: Executor> {
    exec: &'a E,
    halo: &'a mut HaloExchange<f64, E>,
    pub exchange_seconds: f64,
    /// Over all local nodes. The first is zero but for the unknowns and the ghosts.
    with_ghosts: Vector<E>,
    sums: Vector<E>,
    matrices: View<'a, f64, Static<2>, E::Memory>,
    cells: IndexMap<E::Memory>,
    stiffness: FusedKernel<f64, E>,
    schwarz: Option<Schwarz<E>>,
}

struct Schwarz<E: Executor> {
    blocks: MixedSolver<E>,
    factors: Vector<E>,
    pivots: Vector<E, u32>,
    /// The right-hand sides of all subdomains, one after another.
    local: Vector<E>,
    /// Picks those out of the local nodes, and the cores out of those.
    maps: [IndexMap<E::Memory>; 2],
    pick: FusedKernel<f64, E>,
}

/// `y = x`
pub fn copy<E: Executor>(
    exec: &E,
    x: View<f64, Static<1>, E::Memory>,
    mut y: ViewMut<f64, Static<1>, E::Memory>,
) -> Result<()> {
    scale(exec, 0.0, y.view_mut())?;
    Ok(axpy(exec, 1.0, x, y)?)
}

impl<'a, E: Executor> Operators<'a, E> {
    pub fn new(
        exec: &'a E,
        part: &Part,
        system: &'a System<E::Memory>,
        halo: &'a mut HaloExchange<f64, E>,
        preconditions: bool,
    ) -> Result<Self> {
        let (len, nodes, chain) = (part.mesh.points.len(), part.mesh.element.nodes, Chain::new());
        chain.scatter_add("y", chain.input("k", [nodes, nodes]).matmul(chain.gather("x", [nodes])));
        Ok(Self {
            exec,
            halo,
            exchange_seconds: 0.0,
            with_ghosts: Array::zeros(exec, [len])?,
            sums: Array::zeros(exec, [len])?,
            matrices: system.matrices.view().slice(0, ..part.inner_cells)?,
            cells: IndexMap::new(
                exec,
                &part.mesh.cell_nodes[..part.inner_cells * nodes],
                (part.inner_cells, [nodes]),
                len,
            )?,
            stiffness: chain.compile(exec)?,
            schwarz: preconditions
                .then(|| Schwarz::new(exec, part, &system.matrices.to_vec()?))
                .transpose()?,
        })
    }

    fn spread(&mut self, x: &Vector<E>) -> Result<()> {
        copy(self.exec, x.view(), self.with_ghosts.view_mut().slice(0, ..x.len())?)?;
        self.exec.synchronize()?;
        let start = Instant::now();
        self.halo.exchange(self.with_ghosts.view_mut())?;
        self.exchange_seconds += start.elapsed().as_secs_f64();
        Ok(())
    }

    /// `y = A x`
    pub fn apply(&mut self, x: &Vector<E>, y: &mut Vector<E>) -> Result<()> {
        self.spread(x)?;
        let (gather, scatter) = (
            self.cells.gather(self.with_ghosts.view()),
            self.cells.overwrite(self.sums.view_mut()),
        );
        self.stiffness.run([self.matrices.into(), gather, scatter])?;
        copy(self.exec, self.sums.view().slice(0, ..x.len())?, y.view_mut())
    }

    /// Solves on each subdomain with its overlap, and keeps the solution on its core.
    pub fn precondition(&mut self, x: &Vector<E>, y: &mut Vector<E>) -> Result<()> {
        if self.schwarz.is_some() {
            self.spread(x)?;
        }
        let Some(Schwarz { blocks, factors, pivots, local, maps, pick }) = &mut self.schwarz else {
            return copy(self.exec, x.view(), y.view_mut());
        };
        pick.run([maps[0].gather(self.with_ghosts.view()), local.view_mut().batched()?.into()])?;
        blocks.lu_solve(Transpose::No, factors.view(), pivots.view(), local.view_mut())?.check()?;
        Ok(pick.run([maps[1].gather(local.view()), y.view_mut().batched()?.into()])?)
    }
}

impl<E: Executor> Schwarz<E> {
    fn new(exec: &E, part: &Part, matrices: &[f64]) -> Result<Self> {
        let (nodes, mut rows) = (
            part.mesh.element.nodes,
            vec![BTreeMap::<usize, f64>::new(); part.unknowns + part.ghosts],
        );
        for (cell, matrix) in part.mesh.cell_nodes.chunks(nodes).zip(matrices.chunks(nodes * nodes))
        {
            for (&i, entries) in cell.iter().zip(matrix.chunks(nodes)) {
                if let Some(row) = rows.get_mut(i) {
                    cell.iter()
                        .zip(entries)
                        .for_each(|(&j, entry)| *row.entry(j).or_default() += entry);
                }
            }
        }
        let (mut entries, mut all, mut cores) = (Vec::new(), Vec::new(), Vec::new());
        for subdomain in &part.subdomains {
            for row in subdomain.nodes.iter().map(|&i| &rows[i]) {
                entries.extend(subdomain.nodes.iter().map(|j| row.get(j).copied().unwrap_or(0.0)));
            }
            cores.extend(all.len()..all.len() + subdomain.core);
            all.extend(&subdomain.nodes);
        }

        let sizes = || part.subdomains.iter().map(|subdomain| subdomain.nodes.len());
        let blocks = MixedSolver::new(
            exec,
            &MixedLayout::matrices(sizes().map(|n| [n, n]))?,
            &MixedLayout::vectors(sizes())?,
        )?;
        let (mut factors, mut pivots) =
            (Array::from_slice(exec, &entries, [entries.len()])?, Array::zeros(exec, [all.len()])?);
        blocks.lu(factors.view_mut(), pivots.view_mut())?.check()?;

        let (chain, map) = (Chain::new(), |indices: &[usize], len| {
            IndexMap::new(exec, indices, (indices.len(), []), len)
        });
        chain.output("picked", chain.gather("from", []));
        let maps = [map(&all, part.mesh.points.len())?, map(&cores, all.len())?];
        Ok(Self {
            blocks,
            factors,
            pivots,
            local: Array::zeros(exec, [all.len()])?,
            maps,
            pick: chain.compile(exec)?,
        })
    }
}
