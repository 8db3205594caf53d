//! From a recorded graph to its saved form.

use super::format::{self, COMMON_OPS, COMPLEX_OPS, KINDS, REAL_OPS};
use crate::ir::graph::{Action, ChainGraph, Parameter, Port, Step};
use crate::scalar::ScalarKind;

pub(super) fn chain(graph: &ChainGraph, messages: Vec<String>) -> format::Chain {
    let parameter = |Parameter { name, kind, shape, stored }: &Parameter| format::Parameter {
        name: name.clone(),
        kind: name_of(&[KINDS], *kind),
        element: stored.map_or(graph.scalar.name(), |element| element.name).into(),
        shape: shape.clone(),
    };
    format::Chain {
        scalar: graph.scalar.name().into(),
        parameters: graph.parameters.iter().map(parameter).collect(),
        messages,
        steps: steps(graph.scalar, &graph.steps),
    }
}

fn name_of<T: PartialEq>(tables: &[&[(&str, T)]], value: T) -> String {
    let mut all = tables.iter().copied().flatten();
    all.find(|(_, own)| *own == value).expect("all that is recorded has a name").0.into()
}

fn steps(scalar: ScalarKind, steps: &[Step]) -> Vec<format::Step> {
    let step = |step: &Step| {
        let reads = step.operands.iter().map(|x| (x.step, x.offset, x.strides.clone()));
        format::Step(action(scalar, &step.action), step.shape.clone(), reads.collect())
    };
    steps.iter().map(step).collect()
}

fn action(scalar: ScalarKind, action: &Action) -> format::Action {
    match *action {
        Action::Load(Port::Argument(number)) => format::Action::Load(number),
        Action::Load(_) => format::Action::Position,
        Action::Constant(ref values) => {
            let parts = values
                .iter()
                .flat_map(|x| [x.value().re, x.value().im].into_iter().take(scalar.parts()));
            format::Action::Constant(parts.map(number).collect())
        }
        Action::Map(op) => format::Action::Map(name_of(&[COMMON_OPS, COMPLEX_OPS, REAL_OPS], op)),
        Action::Stack => format::Action::Stack,
        Action::Contract(depth, None) => format::Action::Contract(depth),
        Action::Contract(depth, Some(_)) => format::Action::Fold(depth),
        Action::Iterate(ref iteration) => format::Action::Iterate(steps(scalar, &iteration.body)),
        Action::Call(ref call) => format::Action::Solver {
            name: call.origin.solver.into(),
            options: call.origin.options.clone(),
            inputs: call.origin.inputs.clone(),
            inline: call.is_inline,
        },
        Action::Store(Port::Argument(number)) => format::Action::Store(number),
        Action::Store(_) => format::Action::Fail,
    }
}

/// The shortest text that reads back as this number.
fn number(value: f64) -> String {
    if value.is_nan() && value.is_sign_negative() { "-NaN".into() } else { format!("{value:?}") }
}
