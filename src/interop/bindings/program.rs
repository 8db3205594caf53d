//! A finished chain, which has no scalar type of Rust's and no executor yet.

use super::ScalarKind;
use crate::error::Result;
use crate::interop::saved;
use crate::ir::{Action, ChainGraph, Kind, Port};
use crate::{Chain, Executor, FusedKernel, Scalar};

/// It can be compiled for any number of executors.
#[derive(Debug)]
pub struct Program {
    graph: ChainGraph,
    messages: Vec<String>,
}

/// What a parameter's argument is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A batch that is read.
    Input,
    /// A batch that is written, and not read.
    Output,
    /// A batch that is read and written.
    Updated,
    /// One item that all share.
    Shared,
    /// A number on the host.
    Scalar,
    /// One result for all items.
    Reduced,
    /// A vector that is read through a map.
    Gathered,
    /// A vector that is added to through a map.
    Scattered,
    /// The values of a sparse matrix.
    Assembled,
}

/// One parameter of a [`Program`].
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub role: Role,
    /// That of one item.
    pub shape: &'a [usize],
    /// The name of its argument's type, such as `f64`.
    pub element: &'static str,
}

impl Program {
    /// The steps of a chain so far.
    pub fn of<T: Scalar>(chain: &Chain<T>) -> Result<Self> {
        chain.finished().map(|(graph, messages)| Self { graph, messages })
    }

    /// As [`FusedKernel::load`].
    pub fn load(saved: &[u8]) -> Result<Self> {
        saved::read(saved).map(|(graph, messages)| Self { graph, messages })
    }

    /// The type of its arithmetic.
    pub fn scalar(&self) -> ScalarKind {
        self.graph.scalar
    }

    /// Whether the number of an item counts for any of its results.
    pub fn uses_positions(&self) -> bool {
        self.graph.steps.iter().any(|step| step.action == Action::Load(Port::Position))
    }

    /// Its parameters, in the order of their declaration.
    pub fn parameters(&self) -> Vec<Parameter<'_>> {
        let mut is_loaded = vec![false; self.graph.parameters.len()];
        for step in &self.graph.steps {
            if let Action::Load(Port::Argument(number)) = step.action {
                is_loaded[number] = true;
            }
        }
        let all = self.graph.parameters.iter().zip(is_loaded).map(|(own, is_loaded)| Parameter {
            name: &own.name,
            role: match own.kind {
                Kind::Input => Role::Input,
                Kind::Output if is_loaded => Role::Updated,
                Kind::Output => Role::Output,
                Kind::Shared => Role::Shared,
                Kind::Scalar => Role::Scalar,
                Kind::Reduced(_) | Kind::Places => Role::Reduced,
                Kind::Gathered => Role::Gathered,
                Kind::Scattered { .. } => Role::Scattered,
                Kind::Assembled => Role::Assembled,
            },
            shape: &own.shape,
            element: own.stored.map_or(self.graph.scalar.name(), |stored| stored.name),
        });
        all.collect()
    }

    /// As [`Chain::compile`]. `T` must be its scalar type.
    pub fn compile<T: Scalar, E: Executor>(&self, exec: &E) -> Result<FusedKernel<T, E>> {
        assert_eq!(T::KIND, self.graph.scalar);
        FusedKernel::new(exec, self.graph.clone(), self.messages.clone())
    }
}
