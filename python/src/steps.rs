//! The steps of a chain, by the names that they have in Rust.

use std::cell::{Cell, RefCell};

use pyo3::exceptions::{PyRecursionError, PyTypeError};
use pyo3::prelude::*;
use teamblas::bindings::{Recording, Several, record_solver};
use teamblas::{
    Bundle, C32, C64, ChainReducer, Item, Max, MaxLoc, Min, MinLoc, Ordered, Scalar, Sum,
};

use crate::errors::{OrRaise, refusal, with_element};
use crate::recorder::name_all;

/// Each closure takes far more of the stack than a Python call does, so Python's own limit would come too late.
const MOST_NESTED: usize = 24;

thread_local! {
    static NESTING: Cell<usize> = const { Cell::new(0) };
}

/// A step, with its operands sorted by kind.
pub struct Request<'py> {
    pub name: &'py str,
    pub items: Vec<usize>,
    pub integers: Vec<isize>,
    pub texts: Vec<String>,
    /// Each takes a list of named items, and gives a list of their numbers.
    pub closures: Vec<Bound<'py, PyAny>>,
}

/// The items that a step gives, or `None` if there is no such step.
type Outcome<'c, T> = PyResult<Option<Vec<Item<'c, T>>>>;

/// A scalar type, which has more steps if it is real.
pub trait Steps: Scalar {
    fn of_reals<'c>(_: &Step<'c, '_, Self>) -> Outcome<'c, Self> {
        Ok(None)
    }
}

impl Steps for C32 {}
impl Steps for C64 {}

impl Steps for f32 {
    fn of_reals<'c>(step: &Step<'c, '_, Self>) -> Outcome<'c, Self> {
        step.of_reals()
    }
}

impl Steps for f64 {
    fn of_reals<'c>(step: &Step<'c, '_, Self>) -> Outcome<'c, Self> {
        step.of_reals()
    }
}

/// A request that is being recorded.
pub struct Step<'c, 'r, T: Scalar> {
    recording: &'c Recording<T>,
    request: &'r Request<'r>,
    items: Vec<Item<'c, T>>,
    /// The integers as extents and axes. The library refuses what a negative one becomes.
    sizes: Vec<usize>,
    /// What a closure raised. The library's closures cannot fail, so it waits here until the step returns.
    raised: RefCell<Option<PyErr>>,
}

/// Matches the name of a step against methods of `Item` that take these other items.
macro_rules! methods {
    ($name:expr, $x:ident $others:tt: $($method:ident)+) => {
        match $name {
            $(stringify!($method) => Some($x.$method $others),)+
            _ => None,
        }
    };
}

impl<'c, 'r, T: Steps> Step<'c, 'r, T> {
    pub fn record(
        recording: &'c Recording<T>,
        request: &'r Request<'r>,
    ) -> PyResult<Vec<Item<'c, T>>> {
        let items = Self::look_up(recording, &request.items)?;
        let sizes = request.integers.iter().map(|&own| own as usize).collect();
        let step = Self { recording, request, items, sizes, raised: RefCell::default() };
        let outcome = (record_solver(request.name, &request.texts, &step.items).map(Ok))
            .or_else(|| step.parameter().transpose())
            .or_else(|| step.plain().transpose())
            .or_else(|| step.with_closures().transpose())
            .or_else(|| T::of_reals(&step).transpose())
            .transpose();
        step.raised.take().map_or(outcome, Err)?.ok_or_else(|| {
            PyTypeError::new_err(format!(
                "{} is not a step for a chain of this type; it may need real numbers",
                request.name
            ))
        })
    }

    fn look_up(recording: &'c Recording<T>, numbers: &[usize]) -> PyResult<Vec<Item<'c, T>>> {
        numbers.iter().map(|&number| recording.item(number).or_raise()).collect()
    }

    /// Calls a closure, which gives at least one item.
    fn call(&self, closure: usize, items: &[Item<'c, T>]) -> Vec<Item<'c, T>> {
        let call = || {
            let closure =
                self.request.closures.get(closure).ok_or_else(|| refusal("expected a closure"))?;
            if NESTING.get() == MOST_NESTED {
                return Err(PyRecursionError::new_err(format!(
                    "more than {MOST_NESTED} functions of items are within each other; both sides of `when` are recorded, so \
                     a function cannot call itself through it"
                )));
            }
            NESTING.set(NESTING.get() + 1);
            let returned = closure.call1((name_all(self.recording, items),));
            NESTING.set(NESTING.get() - 1);
            let numbers: Vec<usize> = returned?.extract()?;
            let results = Self::look_up(self.recording, &numbers)?;
            Several::new(&results).map(|_| results).or_raise()
        };
        call().unwrap_or_else(|error| {
            self.raised.borrow_mut().get_or_insert(error);
            vec![self.recording.abandon("it raised an exception")]
        })
    }

    fn call_for_one(&self, items: &[Item<'c, T>]) -> Item<'c, T> {
        self.call(0, items)[0]
    }

    fn call_for_several(&self, closure: usize, items: &[Item<'c, T>]) -> Several<'c, T> {
        Several::new(&self.call(closure, items)).expect("the call has checked their number")
    }

    fn parameter(&self) -> Outcome<'c, T> {
        let (chain, shape) = (self.recording.chain(), &self.sizes[..]);
        let [name, more @ ..] = &self.request.texts[..] else { return Ok(None) };
        match (self.request.name, &self.items[..], more) {
            ("input", [], [element]) => {
                return with_element!(&element[..], S => Some(vec![chain.input_as::<S>(name, shape)]));
            }
            ("shared", [], []) => return Ok(Some(vec![chain.shared(name, shape)])),
            ("scalar", [], []) => return Ok(Some(vec![chain.scalar(name)])),
            ("gather", [], []) => return Ok(Some(vec![chain.gather(name, shape)])),
            ("output", &[x], [element]) => {
                with_element!(&element[..], S => chain.output_as::<S>(name, x); f32 f32, f64 f64, c32 C32, c64 C64)?
            }
            ("update", [], []) => chain.update(name, shape, |old| self.call_for_one(&[old])),
            ("add_to", &[x], []) => chain.add_to(name, x),
            ("scatter_add", &[x], []) => chain.scatter_add(name, x),
            ("scatter_add_atomic", &[x], []) => chain.scatter_add_atomic(name, x),
            ("assemble", &[x], []) => chain.assemble(name, x),
            ("reduce_sum", ..) => return self.reduce(Sum),
            ("require", &[x], []) => x.require(name),
            _ => return Ok(None),
        }
        Ok(Some(Vec::new()))
    }

    fn reduce(&self, reducer: impl ChainReducer<T>) -> Outcome<'c, T> {
        let chain = self.recording.chain();
        match (&self.request.texts[..], &self.items[..], &self.sizes[..]) {
            ([name], &[x], []) => chain.reduce(name, reducer, x),
            ([name], &[x, key], &[keys]) => chain.reduce_by_key(name, reducer, key, keys, x),
            _ => return Ok(None),
        }
        Ok(Some(Vec::new()))
    }

    fn plain(&self) -> Outcome<'c, T> {
        let (chain, name, integers) =
            (self.recording.chain(), self.request.name, &self.request.integers);
        let item = match (name, &self.items[..], &self.sizes[..]) {
            ("position", [], []) => Some(chain.position()),
            ("stack", items, &[axis]) => Some(chain.stack(axis, items)),
            ("concat", items, &[axis]) => Some(chain.concat(axis, items)),
            ("permute", &[x], order) => Some(x.permute(order)),
            ("reshape", &[x], shape) => Some(x.reshape(shape)),
            ("slice", &[x], &[axis, start, end]) => Some(x.slice(axis, start..end)),
            ("index", &[x], &[axis, index]) => Some(x.index(axis, index)),
            ("step_by", &[x], &[axis, _]) => Some(x.step_by(axis, integers[1])),
            ("pad", &[x], &[axis, before, after]) => Some(x.pad(axis, before, after)),
            ("sum", &[x], &[axis]) => Some(x.sum(axis)),
            ("powi", &[x], [_]) => Some(x.powi(integers[0].try_into()?)),
            ("contract", &[x, matrix], &[axis]) => Some(x.contract(axis, matrix)),
            ("take", &[x, index], &[axis]) => Some(x.take(axis, index)),
            ("negate", &[x], []) => Some(-x),
            ("add", &[x, y], []) => Some(x + y),
            ("subtract", &[x, y], []) => Some(x - y),
            ("multiply", &[x, y], []) => Some(x * y),
            ("divide", &[x, y], []) => Some(x / y),
            (_, &[x], []) => {
                methods!(name, x(): abs re im conj diagonal norm frozen mirror_symmetric)
            }
            (_, &[x, y], []) => methods!(name, x(y): equal matmul dot cross),
            (_, &[x, y, z], []) => methods!(name, x(y, z): select integrate),
            _ => None,
        };
        Ok(item.map(|item| vec![item]))
    }

    fn with_closures(&self) -> Outcome<'c, T> {
        let results = match (self.request.name, &self.items[..], &self.sizes[..]) {
            ("map", items, &[axes]) => {
                let items = Several::new(items).or_raise()?;
                self.recording.chain().map(items, axes, |own| self.call_for_several(0, own.items()))
            }
            ("when", &[test], []) => {
                test.when(|| self.call_for_several(0, &[]), || self.call_for_several(1, &[]))
            }
            _ => return Ok(None),
        };
        Ok(Some(results.items().to_vec()))
    }
}

impl<'c, T: Steps + Ordered> Step<'c, '_, T> {
    fn of_reals(&self) -> Outcome<'c, T> {
        let (name, one) = (self.request.name, |x| self.call_for_one(&[x]));
        let item = match (name, &self.items[..], &self.sizes[..], &self.request.texts[..]) {
            ("reduce_min", ..) => return self.reduce(Min),
            ("reduce_max", ..) => return self.reduce(Max),
            ("reduce_argmin", ..) => return self.reduce(MinLoc),
            ("reduce_argmax", ..) => return self.reduce(MaxLoc),
            ("gradient" | "tangent" | "iterate", ..) => return self.of_several(),
            ("min_along", &[x], &[axis], []) => Some(x.min_along(axis)),
            ("max_along", &[x], &[axis], []) => Some(x.max_along(axis)),
            ("jacobian", &[x], [], []) => Some(teamblas::jacobian(one, x)),
            ("map_eigenvalues", &[x], [], []) => Some(x.map_eigenvalues(one)),
            ("root", &[guess, tolerance], &[steps], [message]) => {
                Some(teamblas::root(one, guess, tolerance, steps, message))
            }
            (_, &[x], [], []) => methods!(name, x(): sqrt cbrt floor signum exp exp_m1 ln ln_1p erf
                sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh),
            (_, &[x, y], [], []) => methods!(name, x(y): less less_or_equal min max powf atan2),
            (_, &[x, y, z], [], []) => methods!(name, x(y, z): mul_add),
            _ => None,
        };
        Ok(item.map(|item| vec![item]))
    }

    fn of_several(&self) -> Outcome<'c, T> {
        let several = |items| Several::new(items).or_raise();
        let results = match (self.request.name, &self.sizes[..], &self.request.texts[..]) {
            ("gradient", [], []) => teamblas::gradient(
                |at: Several<_>| self.call_for_one(at.items()),
                several(&self.items)?,
            ),
            ("tangent", [], []) => {
                let (at, direction) = self.items.split_at(self.items.len() / 2);
                teamblas::tangent(
                    |at: Several<_>| self.call_for_several(0, at.items()),
                    several(at)?,
                    several(direction)?,
                )
            }
            ("iterate", &[rounds], [message]) => {
                self.recording.chain().iterate(several(&self.items)?, rounds, message, |state| {
                    // The closure gives whether to go on, and then the next state.
                    let results = self.call(0, state.items());
                    (Several::new(&results[1..]).unwrap_or(state), results[0])
                })
            }
            _ => return Ok(None),
        };
        Ok(Some(results.items().to_vec()))
    }
}
