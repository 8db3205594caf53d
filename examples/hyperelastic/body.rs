//! A mesh of one material. Its forces and its stiffness are the derivatives of each cell's energy.

use anyhow::Result;
use teamblas::{
    Array, Chain, Executor, FusedKernel, IndexMap, Item, Static, gradient, jacobian, tangent,
};

use crate::conjugate_gradients::Vector;
use crate::element::Element;
use crate::material::Material;
use crate::mesh::Mesh;

/// What a cell has at each of its quadrature points.
#[derive(Clone, Copy)]
struct Cell<'c> {
    material: Material,
    /// The gradients of the shape functions, by point, node and direction.
    slopes: Item<'c, f64>,
    volumes: Item<'c, f64>,
}

impl<'c> Cell<'c> {
    fn new(chain: &'c Chain<f64>, element: &Element, material: Material) -> Self {
        let (points, nodes) = (element.weights.len(), element.nodes);
        let slopes = chain.constant(&element.gradients, [points, nodes, 3]);
        let (inverses, determinants) =
            chain.gather("points", [nodes, 3]).t().matmul(slopes).invert_with_determinant();
        let volumes = determinants.abs() * chain.constant(&element.weights, [points]);
        Self { material, slopes: slopes.matmul(inverses), volumes }
    }

    /// F at each point, from the displacements of the nodes.
    fn deformations(self, u: Item<'c, f64>) -> Item<'c, f64> {
        u.t().matmul(self.slopes) + u.chain().identity(3)
    }

    fn energy(self, u: Item<'c, f64>) -> Item<'c, f64> {
        self.deformations(u).map(1, |f| self.material.energy(f)).dot(self.volumes)
    }

    fn forces(self, u: Item<'c, f64>) -> Item<'c, f64> {
        gradient(|u| self.energy(u), u)
    }

    /// The diagonal of the stiffness matrix, by node and direction.
    fn diagonal(self, u: Item<'c, f64>) -> Item<'c, f64> {
        let at_point = |[f, slopes, volume]: [Item<'c, f64>; 3]| {
            let moduli = jacobian(|f| gradient(|f| self.material.energy(f), f), f);
            let own = moduli.permute([1, 3, 0, 2]).diagonal().reshape([9, 3]);
            slopes.outer(slopes).reshape([slopes.shape()[0], 9]).matmul(own * volume)
        };
        u.chain().map([self.deformations(u), self.slopes, self.volumes], 1, at_point).sum(0)
    }
}

/// From the displacements, each cell's energy, the forces and the diagonal of the stiffness matrix.
pub fn state_chain(element: &Element, material: Material) -> Chain<f64> {
    let chain = Chain::new();
    let (cell, u) = (Cell::new(&chain, element, material), chain.gather("u", [element.nodes, 3]));
    chain.output("energies", cell.energy(u));
    chain.scatter_add("forces", cell.forces(u));
    chain.scatter_add("diagonal", cell.diagonal(u));
    chain
}

/// Its vectors have the three directions of each node side by side.
pub struct Body<'a, E: Executor> {
    exec: &'a E,
    cells: usize,
    map: IndexMap<E::Memory>,
    points: Array<f64, Static<2>, E::Memory>,
    state: FusedKernel<f64, E>,
    stiffness: FusedKernel<f64, E>,
}

/// A body at one displacement.
pub struct State<E: Executor> {
    pub energies: Array<f64, Static<0>, E::Memory>,
    pub forces: Vector<E::Memory>,
    pub diagonal: Vector<E::Memory>,
}

impl<'a, E: Executor> Body<'a, E> {
    pub fn new(exec: &'a E, mesh: &Mesh, material: Material) -> Result<Self> {
        let (stiffness, shape) = (Chain::new(), [mesh.element.nodes, 3]);
        let (cell, u) =
            (Cell::new(&stiffness, &mesh.element, material), stiffness.gather("u", shape));
        stiffness.scatter_add("y", tangent(|u| cell.forces(u), u, stiffness.gather("x", shape)));

        let (cells, nodes) = (mesh.cell_count(), mesh.points.len());
        Ok(Self {
            exec,
            cells,
            map: IndexMap::new(exec, &mesh.cell_nodes, (cells, [mesh.element.nodes]), nodes)?,
            points: Array::from_slice(exec, mesh.points.as_flattened(), [nodes, 3])?,
            state: state_chain(&mesh.element, material).compile(exec)?,
            stiffness: stiffness.compile(exec)?,
        })
    }

    /// An inverted cell is an error of kind `Numerical`.
    pub fn state(&self, u: &Vector<E::Memory>) -> teamblas::Result<State<E>> {
        let (map, by_node, vector) =
            (&self.map, [u.len() / 3, 3], || Array::zeros(self.exec, [u.len()]));
        let mut state = State::<E> {
            energies: Array::zeros(self.exec, (self.cells, []))?,
            forces: vector()?,
            diagonal: vector()?,
        };
        self.state.run_named([
            ("points", map.gather(self.points.view())),
            ("u", map.gather(u.view().reshape(by_node)?)),
            ("energies", state.energies.view_mut().into()),
            ("forces", map.scatter(state.forces.view_mut().reshape(by_node)?)),
            ("diagonal", map.scatter(state.diagonal.view_mut().reshape(by_node)?)),
        ])?;
        Ok(state)
    }

    /// Overwrites `y` with the stiffness at `u` times `x`. The state at `u` must have been found.
    pub fn apply(
        &self,
        [u, x]: [&Vector<E::Memory>; 2],
        y: &mut Vector<E::Memory>,
    ) -> teamblas::Result<()> {
        let (map, by_node) = (&self.map, [u.len() / 3, 3]);
        let [u, x] = [u, x].map(|vector| vector.view().reshape(by_node));
        let arguments = [
            map.gather(self.points.view()),
            map.gather(u?),
            map.gather(x?),
            map.overwrite(y.view_mut().reshape(by_node)?),
        ];
        // No cell can fail here, and asking would wait for a GPU.
        self.stiffness.run_with_status(arguments).map(drop)
    }
}
