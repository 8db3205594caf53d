//! Splitting complex values into their real and imaginary parts.

use crate::ir::builder::Builder;
use crate::ir::graph::{Access, Action, ChainGraph, Literal, Port, Step};
use crate::ir::number::Number;
use crate::ir::op::Op;

/// What has become of a step.
#[derive(Clone, Copy)]
enum Image {
    /// A step for each part.
    Apart([usize; 2]),
    /// One step, in which the parts of each number lie side by side.
    Interleaved(usize),
}

impl Image {
    fn of(number: Number) -> Self {
        Self::Apart(
            [number.re, number.im.expect("the chain is complex")].map(|part| part.into_step()),
        )
    }

    /// The read of one part that stands for this read of the numbers.
    fn part(self, access: &Access, part: usize) -> Access {
        match self {
            Self::Apart(steps) => Access { step: steps[part], ..access.clone() },
            Self::Interleaved(step) => {
                let strides = access.strides.iter().map(|stride| 2 * stride).collect();
                Access { step, offset: 2 * access.offset + part, strides }
            }
        }
    }
}

pub(super) fn split(mut graph: ChainGraph) -> ChainGraph {
    graph.is_split = true;
    if !graph.scalar.is_complex() {
        return graph;
    }
    let (builder, mut images) = (Builder::like(&graph), Vec::new());
    for step in &graph.steps {
        builder.set_shape(&step.shape);
        images.push(image(&builder, step, &images));
    }
    builder.graph.into_inner()
}

fn image(builder: &Builder, step: &Step, images: &[Image]) -> Image {
    let part = |x: usize, part: usize| images[step.operands[x].step].part(&step.operands[x], part);
    let number = |x: usize| Number::from_parts(|which| builder.read(part(x, which)));
    let add = |shape: &[usize], action, operands| {
        builder.add(Step::new(shape.to_vec(), action, operands))
    };
    let (shape, action) = (&step.shape[..], step.action.clone());
    let with_parts = [shape, &[2]].concat();
    match &step.action {
        Action::Load(Port::Position) => {
            Image::Apart([add(shape, action, Vec::new()), builder.constant(0.0).into_step()])
        }
        Action::Load(_) => Image::Interleaved(add(&with_parts, action, Vec::new())),
        Action::Constant(values) => Image::Apart([0, 1].map(|part| {
            let parts = values
                .iter()
                .map(|number| Literal::new([number.value().re, number.value().im][part]));
            add(shape, Action::Constant(parts.collect()), Vec::new())
        })),
        Action::Map(Op::Equal) => Image::Apart([number(0).equal(number(1)).into_step(); 2]),
        Action::Map(op) => Image::of(match op {
            Op::Copy => number(0),
            Op::Negate => -number(0),
            Op::Add => number(0) + number(1),
            Op::Subtract => number(0) - number(1),
            Op::Multiply => number(0) * number(1),
            Op::Divide => number(0) / number(1),
            Op::RealPart => number(0).re.into(),
            Op::ImaginaryPart => builder.read(part(0, 1)).into(),
            Op::Conjugate => number(0).conj(),
            Op::Abs => number(0).modulus().into(),
            Op::Select | Op::Choose => number(1).when(builder.read_mask(part(0, 0)), number(2)),
            _ => unreachable!("{op:?} is only recorded for real numbers"),
        }),
        Action::Contract(..) => {
            let sum = |first, second| {
                let sum = add(shape, action.clone(), vec![part(0, first), part(1, second)]);
                builder.read(Access::whole(sum, shape))
            };
            Image::of(Number { re: sum(0, 0) - sum(1, 1), im: Some(sum(0, 1) + sum(1, 0)) })
        }
        Action::Call(_) => {
            let operands = (0..step.operands.len()).flat_map(|x| [part(x, 0), part(x, 1)]);
            let mut shape = shape.to_vec();
            shape.last_mut().into_iter().for_each(|len| *len *= 2);
            Image::Interleaved(add(&shape, action, operands.collect()))
        }
        Action::Stack => Image::Apart([0, 1].map(|which| {
            add(shape, Action::Stack, (0..step.operands.len()).map(|x| part(x, which)).collect())
        })),
        Action::Store(Port::Status) => Image::Interleaved(add(shape, action, vec![part(0, 0)])),
        Action::Store(_) => {
            let value = builder.stack(&Vec::from_iter(number(0).parts()));
            Image::Interleaved(add(&with_parts, action, vec![Access::whole(value, &with_parts)]))
        }
        Action::Iterate(_) => unreachable!("loops are only recorded for real numbers"),
    }
}
