//! From the saved form, which anyone may have written, to a graph that recording could have made.

use super::format::{self, COMMON_OPS, COMPLEX_OPS, KINDS, REAL_OPS};
use super::verify::{self, Verifier};
use crate::error::{Error, Result, ensure, error};
use crate::ir::graph::{Access, Action, ChainGraph, Literal, Parameter, Port, Step};
use crate::ir::iterate::Iteration;
use crate::ir::passes::{MAX_STEPS, prune};
use crate::ir::{Call, Fold};
use crate::scalar::{C64, ElementKind, Scalar, ScalarKind, with_scalar};

/// The most loops that may be within each other.
const MAX_NESTING: usize = 16;

/// Lays out the solver of a name, with these options, for inputs of these shapes.
pub(crate) type Solvers = fn(ScalarKind, &str, &[String], &[Vec<usize>]) -> Result<Call>;

struct Reader {
    solvers: Solvers,
    /// The steps so far, with those of loops, and the loops round the current one.
    steps: usize,
    nesting: usize,
}

pub(super) fn graph(chain: &format::Chain, solvers: Solvers) -> Result<ChainGraph> {
    let scalar =
        find("scalar type", ScalarKind::ALL.map(|kind| (kind.name(), kind)), &chain.scalar)?;
    let count = chain.parameters.len();
    ensure!(count <= MAX_STEPS, Format, "it is too large: expected at most {MAX_STEPS} parameters");
    let parameter = |format::Parameter { name, kind, element, shape }: &format::Parameter| {
        let element =
            find("element type", ElementKind::ALL.map(|kind| (kind.name, kind)), element)?;
        Ok(Parameter {
            name: name.clone(),
            kind: find("kind of parameter", KINDS.iter().copied(), kind)?,
            shape: shape.clone(),
            stored: Some(element).filter(|element| element.name != scalar.name()),
        })
    };
    let parameters = chain.parameters.iter().map(parameter).collect::<Result<_>>()?;
    let empty = ChainGraph { is_loaded: true, ..ChainGraph::new(scalar, parameters) };
    verify::parameters(&empty)?;
    Reader { solvers, steps: 0, nesting: 0 }.fill(Verifier::new(empty, None), &chain.steps)
}

pub(super) fn too_deep() -> Error {
    error!(Format, "it is too deep: expected at most {MAX_NESTING} loops within each other")
}

fn find<T>(
    what: &str,
    known: impl IntoIterator<Item = (&'static str, T)>,
    name: &str,
) -> Result<T> {
    let found = known.into_iter().find(|(own, _)| *own == name);
    found.map(|(_, value)| value).ok_or_else(|| error!(Format, "{name:.40?} is no {what}"))
}

impl Reader {
    fn fill(&mut self, mut verifier: Verifier, steps: &[format::Step]) -> Result<ChainGraph> {
        self.steps += steps.len();
        ensure!(
            self.steps <= MAX_STEPS,
            Format,
            "it is too large: expected at most {MAX_STEPS} steps"
        );
        for (number, step) in steps.iter().enumerate() {
            self.add(&mut verifier, step)
                .map_err(|error| error.within(format_args!("step {number}")))?;
        }
        verifier.finish().map(|graph| prune(&graph))
    }

    fn add(
        &mut self,
        verifier: &mut Verifier,
        format::Step(saved, shape, reads): &format::Step,
    ) -> Result<()> {
        let access = |(step, offset, strides): &format::Read| Access {
            step: *step,
            offset: *offset,
            strides: strides.clone(),
        };
        let mut step = Step::new(shape.clone(), Action::Stack, reads.iter().map(access).collect());
        step.action = self.action(verifier.graph(), saved, &step)?;
        verifier.check(&step)?;
        if let (&format::Action::Fold(depth), [lines, matrix]) = (saved, &step.operands[..]) {
            let fold = Fold::of(verifier.graph(), shape, depth, [lines, matrix]);
            ensure!(fold.is_some(), Format, "it folds what is no mirror-symmetric constant");
            step.action = Action::Contract(depth, fold);
        }
        verifier.push(step);
        Ok(())
    }

    /// That of a step which has this shape and these operands, and follows those of `graph`.
    fn action(
        &mut self,
        graph: &ChainGraph,
        saved: &format::Action,
        step: &Step,
    ) -> Result<Action> {
        let scalar = graph.scalar;
        Ok(match *saved {
            format::Action::Load(number) => Action::Load(Port::Argument(number)),
            format::Action::Position => Action::Load(Port::Position),
            format::Action::Constant(ref parts) => Action::Constant(literals(scalar, parts)?),
            format::Action::Map(ref name) => {
                let own = if scalar.is_complex() { COMPLEX_OPS } else { REAL_OPS };
                Action::Map(find(
                    "operation on this type",
                    COMMON_OPS.iter().chain(own).copied(),
                    name,
                )?)
            }
            format::Action::Stack => Action::Stack,
            format::Action::Contract(depth) | format::Action::Fold(depth) => {
                Action::Contract(depth, None)
            }
            format::Action::Iterate(ref body) => {
                ensure!(!scalar.is_complex(), Format, "it loops over complex numbers");
                if self.nesting == MAX_NESTING {
                    return Err(too_deep());
                }
                let empty = Iteration { body: Vec::new() }.graph(graph, step.operands.len());
                self.nesting += 1;
                let body = self
                    .fill(
                        Verifier::new(empty, Some(step.shape.last().copied().unwrap_or(0))),
                        body,
                    )?
                    .steps;
                self.nesting -= 1;
                Action::Iterate(Box::new(Iteration { body }))
            }
            format::Action::Solver { ref name, ref options, ref inputs, inline } => {
                ensure!(
                    inputs.iter().all(|shape| shape.len() <= 2 && verify::is_value(shape)),
                    Format,
                    "an input of its solver is no matrix of a chain"
                );
                let call = (self.solvers)(scalar, name, options, inputs)
                    .map_err(|why| error!(Format, "{why}"))?;
                Action::Call(Box::new(Call { is_inline: inline, ..call }))
            }
            format::Action::Store(number) => Action::Store(Port::Argument(number)),
            format::Action::Fail => Action::Store(Port::Status),
        })
    }
}

/// Each is the nearest number of the chain's type.
fn literals(scalar: ScalarKind, parts: &[String]) -> Result<Vec<Literal>> {
    ensure!(
        parts.len().is_multiple_of(scalar.parts()),
        Format,
        "its last number has no imaginary part"
    );
    let real = |text: &String| text.parse().map_err(|_| error!(Format, "{text:.40?} is no number"));
    let literal = |parts: &[String]| {
        let value = C64::new(real(&parts[0])?, parts.get(1).map_or(Ok(0.0), real)?);
        Ok(Literal::new(with_scalar!(scalar, T => T::narrow(value).widen())))
    };
    parts.chunks(scalar.parts()).map(literal).collect()
}
