//! A mesh of one kind of cell, read from a Gmsh file.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mshio::ElementType;

use crate::element::Element;
use crate::gmsh;

const BUNDLED_MESH: &[u8] = include_bytes!("meshes/plate-tet4.msh");

pub struct Mesh {
    pub element: Element,
    pub points: Vec<[f64; 3]>,
    /// The nodes of all cells, one cell after another.
    pub cell_nodes: Vec<usize>,
}

impl Mesh {
    /// That file, or else the bundled mesh.
    pub fn read(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Self::parse(BUNDLED_MESH) };
        let read = || Self::parse(&std::fs::read(path)?);
        read().with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let data = gmsh::parse(bytes)?;
        let nodes = data.nodes.context("the file has no $Nodes section; is it truncated?")?;
        let elements =
            data.elements.context("the file has no $Elements section; is it truncated?")?;

        let (mut points, mut node_of_tag) = (Vec::new(), HashMap::new());
        for block in nodes.node_blocks {
            let tags = block.node_tags.context("the file has more than one $Nodes line")?;
            node_of_tag.extend(tags.into_iter().map(|(tag, i)| (tag, points.len() + i)));
            points.extend(block.nodes.iter().map(|node| [node.x, node.y, node.z]));
        }
        ensure!(node_of_tag.len() == points.len(), "two nodes have the same tag");

        let volumes: Vec<_> = elements
            .element_blocks
            .iter()
            .filter(|b| b.entity_dim == 3 && !b.elements.is_empty())
            .collect();
        let kind = volumes.first().context("the mesh has no volume cells")?.element_type;
        if let Some(other) = volumes.iter().find(|block| block.element_type != kind) {
            bail!("unsupported mesh: it mixes {kind:?} and {:?} cells", other.element_type);
        }
        let element = match kind {
            ElementType::Tet4 => Element::tet4(),
            ElementType::Hex8 => Element::hex8(),
            other => bail!("unsupported cells: expected Tet4 or Hex8, found {other:?}"),
        };
        let tags = volumes.iter().flat_map(|block| &block.elements).flat_map(|cell| &cell.nodes);
        let node = |tag| {
            node_of_tag
                .get(tag)
                .copied()
                .with_context(|| format!("a cell names node {tag}, which is not in the file"))
        };
        let cell_nodes: Vec<_> = tags.map(node).collect::<Result<_>>()?;
        ensure!(points.as_flattened().iter().all(|x| x.is_finite()), "a coordinate is not finite");
        Ok(Self { element, points, cell_nodes })
    }

    pub fn cell_count(&self) -> usize {
        self.cell_nodes.len() / self.element.nodes
    }

    /// For each node, whether it is in a cell and on no face that only one cell has.
    pub fn interior(&self) -> Vec<bool> {
        let mut cells_of_face = HashMap::<Vec<usize>, u32>::new();
        for cell in self.cell_nodes.chunks(self.element.nodes) {
            for face in self.element.faces {
                let mut nodes: Vec<_> = face.iter().map(|&corner| cell[corner]).collect();
                nodes.sort_unstable();
                *cells_of_face.entry(nodes).or_default() += 1;
            }
        }
        let mut interior = vec![false; self.points.len()];
        self.cell_nodes.iter().for_each(|&node| interior[node] = true);
        for (face, _) in cells_of_face.iter().filter(|&(_, &cells)| cells == 1) {
            face.iter().for_each(|&node| interior[node] = false);
        }
        interior
    }
}
