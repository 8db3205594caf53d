//! Cutting the mesh into subdomains, and dealing those to the ranks.
//!
//! Every rank reads the whole mesh and makes the same subdomains, so the preconditioner does not depend on the
//! number of ranks.

use std::collections::BTreeSet;

use teamblas::HaloPattern;

use crate::assemble::BadCell;
use crate::mesh::Mesh;

/// The most nodes of a subdomain before it is given its overlap.
const CORE: usize = 16;

/// One rank's share. Its nodes are its unknowns, then its ghosts, and then all others of its cells.
pub struct Part {
    /// The cells that touch its own nodes come first, and then those that only its subdomains need.
    pub mesh: Mesh,
    pub inner_cells: usize,
    pub unknowns: usize,
    pub ghosts: usize,
    /// Its own nodes, those on the boundary too.
    pub owned: Vec<usize>,
    /// Their cores are the unknowns in order.
    pub subdomains: Vec<Subdomain>,
    pub pattern: HaloPattern,
    /// The number of each cell in the whole mesh, and the cells of that.
    whole: (Vec<usize>, usize),
}

pub struct Subdomain {
    /// The core, and then one layer of unknowns round it.
    pub nodes: Vec<usize>,
    pub core: usize,
}

/// Halves the nodes across their widest direction until each part is a core.
fn bisect<'a>(points: &[[f64; 3]], nodes: &'a mut [usize], cores: &mut Vec<&'a [usize]>) {
    if nodes.len() <= CORE {
        return cores.push(nodes);
    }
    let width = |axis: usize| {
        let along = || nodes.iter().map(|&node| points[node][axis]);
        along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min)
    };
    let axis = (0..3).max_by(|&one, &other| width(one).total_cmp(&width(other))).unwrap_or(0);
    nodes.sort_by(|&one, &other| points[one][axis].total_cmp(&points[other][axis]));
    let (low, high) = nodes.split_at_mut(nodes.len() / 2);
    [low, high].into_iter().for_each(|half| bisect(points, half, cores));
}

impl Part {
    pub fn new(mesh: &Mesh, rank: i32, ranks: i32) -> Self {
        let (count, interior) = (mesh.points.len(), mesh.interior());
        let cells = Vec::from_iter(mesh.cell_nodes.chunks(mesh.element.nodes));
        let mut cells_of = vec![Vec::new(); count];
        for (number, cell) in cells.iter().enumerate() {
            cell.iter().for_each(|&node| cells_of[node].push(number));
        }
        let touching = |nodes: &[usize]| {
            BTreeSet::from_iter(nodes.iter().flat_map(|&node| cells_of[node].iter().copied()))
        };
        // These nodes' unknown neighbours, and those among themselves.
        let around = |nodes: &[usize]| -> BTreeSet<usize> {
            touching(nodes)
                .into_iter()
                .flat_map(|cell| cells[cell])
                .copied()
                .filter(|&node| interior[node])
                .collect()
        };

        let (mut sorted, mut cores, mut owner) =
            (Vec::from_iter(0..count), Vec::new(), vec![0; count]);
        bisect(&mesh.points, &mut sorted, &mut cores);
        for (number, core) in cores.iter().enumerate() {
            core.iter()
                .for_each(|&node| owner[node] = (number * ranks as usize / cores.len()) as i32);
        }
        cores.retain(|core| owner[core[0]] == rank);
        let owned = cores.concat();
        let unknowns = Vec::from_iter(owned.iter().copied().filter(|&node| interior[node]));
        let ghosts =
            Vec::from_iter(around(&unknowns).into_iter().filter(|&node| owner[node] != rank));

        // Every rank begins with cell 0, whose orientation all others must have.
        let mut inner = touching(&owned);
        inner.insert(0);
        let whole =
            Vec::from_iter(inner.iter().chain(touching(&ghosts).difference(&inner)).copied());
        let (mut local, mut points) = (vec![usize::MAX; count], Vec::new());
        for &node in unknowns
            .iter()
            .chain(&ghosts)
            .chain(&owned)
            .chain(whole.iter().flat_map(|&cell| cells[cell]))
        {
            if local[node] == usize::MAX {
                local[node] = points.len();
                points.push(mesh.points[node]);
            }
        }

        // Both ends of a message have its nodes in the order of the whole mesh.
        let mut pattern = HaloPattern::new(points.len());
        for neighbour in BTreeSet::from_iter(ghosts.iter().map(|&node| owner[node])) {
            let theirs =
                Vec::from_iter(ghosts.iter().copied().filter(|&node| owner[node] == neighbour));
            let ours = around(&theirs).into_iter().filter(|&node| owner[node] == rank);
            pattern
                .send(neighbour, ours.map(|node| local[node]))
                .receive(neighbour, theirs.iter().map(|&node| local[node]));
        }
        let subdomain = |core: &&[usize]| {
            let core = Vec::from_iter(core.iter().copied().filter(|&node| interior[node]));
            let layer = around(&core).into_iter().filter(|node| !core.contains(node));
            let nodes = core.iter().copied().chain(layer).map(|node| local[node]).collect();
            (!core.is_empty()).then_some(Subdomain { nodes, core: core.len() })
        };
        let cell_nodes =
            whole.iter().flat_map(|&cell| cells[cell]).map(|&node| local[node]).collect();
        Self {
            mesh: Mesh { element: mesh.element.clone(), points, cell_nodes },
            inner_cells: inner.len(),
            unknowns: unknowns.len(),
            ghosts: ghosts.len(),
            owned: owned.iter().map(|&node| local[node]).collect(),
            subdomains: cores.iter().filter_map(subdomain).collect(),
            pattern,
            whole: (whole, cells.len()),
        }
    }

    /// Gives a bad cell the number that it has in the file.
    pub fn in_whole_mesh(&self, mut error: anyhow::Error) -> anyhow::Error {
        if let Some(bad) = error.downcast_mut::<BadCell>() {
            *bad = BadCell { cell: self.whole.0[bad.cell], cells: self.whole.1 };
        }
        error
    }
}
