//! Writing a new graph, in which no step is made twice. Formulas are written with Rust's operators on [`Real`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::graph::{Access, Action, ChainGraph, Literal, Step};
use super::op::Op;
use super::passes::MAX_EXPANDED;
use crate::error::{Result, ensure};
use crate::scalar::ScalarKind;

#[derive(Clone, Debug)]
pub(super) struct Builder {
    pub(super) graph: RefCell<ChainGraph>,
    known: RefCell<HashMap<Step, usize>>,
    /// What each [`Real`] and [`Mask`] stands for.
    views: RefCell<Vec<Access>>,
    /// The shape and the guard of the steps that formulas make.
    shape: RefCell<Vec<usize>>,
    guard: RefCell<Option<Access>>,
}

/// A real value, as the steps of the builder's current shape read it.
#[derive(Clone, Copy)]
pub(super) struct Real<'b> {
    pub(super) builder: &'b Builder,
    view: usize,
}

/// The same for a mask.
#[derive(Clone, Copy)]
pub(super) struct Mask<'b>(Real<'b>);

impl Builder {
    /// Starts a graph with the parameters of `model`.
    pub(super) fn like(model: &ChainGraph) -> Self {
        let graph = ChainGraph {
            is_split: model.is_split,
            is_loaded: model.is_loaded,
            ..ChainGraph::new(model.scalar, model.parameters.clone())
        };
        let (known, views, shape, guard) = Default::default();
        Self { graph: graph.into(), known, views, shape, guard }
    }

    /// Adds a step unless the graph has it already, and returns its number.
    pub(super) fn add(&self, mut step: Step) -> usize {
        if let Some(number) = self.graph.borrow().idle_choice(&step) {
            return number;
        }
        let (mut known, steps) = (self.known.borrow_mut(), &mut self.graph.borrow_mut().steps);
        // A branch can use what has been computed for all items.
        let guard = step.guard.take();
        if let Some(&number) = guard.as_ref().and_then(|_| known.get(&step)) {
            return number;
        }
        *known.entry(Step { guard, ..step }).or_insert_with_key(|step| {
            steps.push(step.clone());
            steps.len() - 1
        })
    }

    /// Adds a step that no other is merged with.
    pub(super) fn add_new(&self, step: Step) -> usize {
        let steps = &mut self.graph.borrow_mut().steps;
        steps.push(step);
        steps.len() - 1
    }

    /// Takes the steps that `formula` adds out of those that are `left`.
    pub(super) fn charged<T>(&self, left: &mut usize, formula: impl FnOnce() -> T) -> Result<T> {
        let start = self.graph.borrow().steps.len();
        let result = formula();
        let added = self.graph.borrow().steps.len() - start;
        ensure!(
            added <= *left,
            Argument,
            "compile: the chain's functions and small solvers come to more than {MAX_EXPANDED} operations, which is the limit"
        );
        *left -= added;
        Ok(result)
    }

    /// Makes the formulas that follow work on values of this shape.
    pub(super) fn set_shape(&self, shape: &[usize]) {
        self.shape.replace(shape.to_vec());
    }

    pub(super) fn read(&self, access: Access) -> Real<'_> {
        let mut views = self.views.borrow_mut();
        views.push(access);
        Real { builder: self, view: views.len() - 1 }
    }

    pub(super) fn read_mask(&self, access: Access) -> Mask<'_> {
        Mask(self.read(access))
    }

    pub(super) fn is_complex(&self) -> bool {
        self.graph.borrow().scalar.is_complex()
    }

    /// The first for `f32`, and the second for `f64`.
    pub(super) fn by_precision<T>(&self, single: T, double: T) -> T {
        if self.graph.borrow().scalar.real() == ScalarKind::F32 { single } else { double }
    }

    /// The distance from 1 to the next number.
    pub(super) fn epsilon(&self) -> f64 {
        self.by_precision(f32::EPSILON.into(), f64::EPSILON)
    }

    /// The nearest number of the chain's precision.
    pub(super) fn constant(&self, value: f64) -> Real<'_> {
        let literal = Literal::new(self.by_precision(f64::from(value as f32), value));
        let step = self.add(Step::new(Vec::new(), Action::Constant(vec![literal]), Vec::new()));
        self.read(Access { step, offset: 0, strides: vec![0; self.shape.borrow().len()] })
    }

    /// Two to the power of the exponent for this precision, which must give a normal number.
    pub(super) fn power(&self, single: i32, double: i32) -> Real<'_> {
        self.constant(f64::from_bits(((self.by_precision(single, double) + 1023) as u64) << 52))
    }

    /// Makes a branch of the steps that `formula` adds. What it gives may only be read through `mask.select`.
    pub(super) fn only_where<T>(&self, mask: Mask, formula: impl FnOnce() -> T) -> T {
        assert!(self.guard.replace(Some(mask.0.access())).is_none(), "branches do not nest");
        let result = formula();
        self.guard.take();
        result
    }

    pub(super) fn map(&self, op: Op, operands: &[Real]) -> Real<'_> {
        let (shape, guard) = (self.shape.borrow().clone(), self.guard.borrow().clone());
        let operands = operands.iter().map(|x| x.access()).collect();
        let step =
            self.add(Step { shape: shape.clone(), action: Action::Map(op), operands, guard });
        self.read(Access::whole(step, &shape))
    }

    /// A step with these along one more axis, which is the last.
    pub(super) fn stack(&self, entries: &[Real]) -> usize {
        self.stack_as(Action::Stack, entries)
    }

    /// The same for a step that starts as such a stack.
    pub(super) fn stack_as(&self, action: Action, entries: &[Real]) -> usize {
        let shape = [&self.shape.borrow()[..], &[entries.len()]].concat();
        let mut operands = Vec::from_iter(entries.iter().map(|x| x.access()));
        operands.iter_mut().for_each(|x| x.strides.push(0));
        self.add(Step::new(shape, action, operands))
    }
}

impl<'b> Real<'b> {
    pub(super) fn access(self) -> Access {
        self.builder.views.borrow()[self.view].clone()
    }

    /// The step that has just this value.
    pub(super) fn into_step(self) -> usize {
        let (builder, access) = (self.builder, self.access());
        let is_whole = builder.graph.borrow().is_aligned(&access, &builder.shape.borrow());
        if is_whole { access.step } else { self.unary(Op::Copy).access().step }
    }

    /// A constant of the same builder.
    pub(super) fn of(self, value: f64) -> Self {
        self.builder.constant(value)
    }

    pub(super) fn unary(self, op: Op) -> Self {
        self.builder.map(op, &[self])
    }

    pub(super) fn binary(self, op: Op, other: Self) -> Self {
        self.builder.map(op, &[self, other])
    }

    pub(super) fn abs(self) -> Self {
        self.unary(Op::Abs)
    }

    pub(super) fn sqrt(self) -> Self {
        self.unary(Op::Sqrt)
    }

    /// `self + x * y`, rounded once.
    pub(super) fn plus(self, x: Self, y: Self) -> Self {
        self.builder.map(Op::MulAdd, &[x, y, self])
    }

    /// `self - x * y`, rounded once.
    pub(super) fn minus(self, x: Self, y: Self) -> Self {
        self.builder.map(Op::MulSubtract, &[x, y, self])
    }

    pub(super) fn equal(self, other: Self) -> Mask<'b> {
        Mask(self.binary(Op::Equal, other))
    }

    pub(super) fn less(self, other: Self) -> Mask<'b> {
        Mask(self.binary(Op::Less, other))
    }

    pub(super) fn is_zero(self) -> Mask<'b> {
        self.equal(self.of(0.0))
    }

    pub(super) fn is_finite(self) -> Mask<'b> {
        self.abs().less(self.of(f64::INFINITY))
    }
}

impl<'b> Mask<'b> {
    pub(super) fn select(self, then: Real<'b>, otherwise: Real<'b>) -> Real<'b> {
        if then.access() == otherwise.access() {
            then
        } else {
            self.0.builder.map(Op::Select, &[self.0, then, otherwise])
        }
    }

    /// 1 where it holds, and otherwise 0.
    pub(super) fn to_number(self) -> Real<'b> {
        self.select(self.0.of(1.0), self.0.of(0.0))
    }

    /// The step that has just this mask, which must have been computed in the current shape.
    pub(super) fn into_step(self) -> usize {
        self.0.access().step
    }
}

macro_rules! operators {
    ($($Trait:ident $method:ident $op:ident),+) => {$(
        impl $Trait for Real<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.binary(Op::$op, other)
            }
        }
        impl $Trait<f64> for Real<'_> {
            type Output = Self;
            fn $method(self, other: f64) -> Self {
                self.binary(Op::$op, self.of(other))
            }
        }
    )+};
}
operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

impl Neg for Real<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.unary(Op::Negate)
    }
}

impl Not for Mask<'_> {
    type Output = Self;
    fn not(self) -> Self {
        Self(self.0.unary(Op::Not))
    }
}

impl BitAnd for Mask<'_> {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0.binary(Op::And, other.0))
    }
}

impl BitOr for Mask<'_> {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0.binary(Op::Or, other.0))
    }
}
