//! One case of the solvers' sweeps: its sizes and layout, its matrices, and the test of a residual.

use std::cell::RefCell;
use std::marker::PhantomData;

use fastrand::Rng;
use teamblas::{
    Array, C64, Cause, Diagonal, Element, Executor, Memory, Result, Side, Static, Status,
    Transpose, Triangle, View, ViewMut,
};

use super::matrix::Mat;
use crate::number::Number;
use crate::placement::{Layout, Placement};

/// LAPACK's own tests accept a scaled residual below this.
const THRESHOLD: f64 = 30.0;

/// The items of a batch take these in turn, so that each has the others as neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Random,
    /// Rows and columns fall off in size.
    Graded,
    /// The last column is within rounding of the first.
    NearlySingular,
    /// The middle column is zero.
    Singular,
    Huge,
    Tiny,
    /// The last entry is NaN or infinite.
    NonFinite,
}

/// What a batch can hold.
pub trait Entry: Element {
    fn encode(value: C64) -> Self;
    fn decode(self) -> C64;
}

impl<T: Number> Entry for T {
    fn encode(value: C64) -> Self {
        T::of(value)
    }
    fn decode(self) -> C64 {
        self.to_c64()
    }
}

impl Entry for u32 {
    fn encode(value: C64) -> Self {
        value.re as u32
    }
    fn decode(self) -> C64 {
        f64::from(self).into()
    }
}

/// What fills the gaps of a batch.
const FILLER: C64 = C64::new(777.0, 0.0);

pub struct Batch<X: Entry, M: Memory> {
    array: Array<X, Static<1>, M>,
    placement: Placement,
}

impl<X: Entry, M: Memory> Batch<X, M> {
    pub fn view(&self) -> View<'_, X, Static<2>, M> {
        self.array
            .strided(self.placement.offset, self.placement.shape(), self.placement.strides)
            .unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, X, Static<2>, M> {
        self.array
            .strided_mut(self.placement.offset, self.placement.shape(), self.placement.strides)
            .unwrap()
    }

    /// It also asserts that the gaps were left alone.
    pub fn items(&self) -> Vec<Mat> {
        let (mut data, [outer, inner, rows, cols]) =
            (self.array.to_vec().unwrap(), self.placement.extents);
        let mut entries = self
            .placement
            .by_columns()
            .into_iter()
            .map(|at| std::mem::replace(&mut data[at], X::encode(FILLER)).decode());
        let items = (0..outer * inner)
            .map(|_| Mat { rows, cols, data: entries.by_ref().take(rows * cols).collect() })
            .collect();
        assert!(
            data.iter().all(|x| x.decode() == FILLER),
            "a gap was written: {:?}",
            self.placement
        );
        items
    }
}

pub struct Case<'a, T, E> {
    pub exec: &'a E,
    /// The order of square matrices, and the sides of the others.
    pub n: usize,
    pub sides: [usize; 2],
    /// The right-hand sides.
    pub cols: usize,
    counts: [usize; 2],
    pub layout: Layout,
    first_kind: usize,
    rng: RefCell<Rng>,
    scalar: PhantomData<T>,
}

impl<'a, T: Number, E: Executor> Case<'a, T, E> {
    pub fn new(exec: &'a E, n: usize, seed: u64) -> Self {
        use Layout::*;
        let mut rng = Rng::with_seed(seed);
        let other = rng.choice([n, n / 2, n + 1, 1, 2 * n.min(20)]).unwrap();
        let counts: &[_] = match n {
            0..=9 => &[[1, 1], [1, 2], [1, 21], [1, 150], [3, 8]],
            10..=40 => &[[1, 2], [1, 9], [2, 4]],
            _ => &[[1, 1], [1, 2], [1, 3]],
        };
        Self {
            exec,
            n,
            sides: if rng.bool() { [n, other] } else { [other, n] },
            cols: rng.choice([1, 1, 3, n.min(20), 0, 5]).unwrap(),
            counts: *rng.choice(counts).unwrap(),
            layout: rng
                .choice([Columns, Rows, Rows, PaddedColumns, PaddedRows, BatchFastest, Random])
                .unwrap(),
            first_kind: rng.usize(..7),
            rng: RefCell::new(rng),
            scalar: PhantomData,
        }
    }

    /// A case for items that the caller makes.
    pub fn of_count(exec: &'a E, count: usize, layout: Layout) -> Self {
        Self { counts: [1, count], layout, ..Self::new(exec, 0, 0) }
    }

    pub fn choice<X: Copy>(&self, among: &[X]) -> X {
        among[self.rng.borrow_mut().usize(..among.len())]
    }

    pub fn options(&self) -> (Side, Triangle, Diagonal, Transpose) {
        let transposes = [Transpose::No, Transpose::Yes, Transpose::Conjugate];
        let (side, triangle) = (
            self.choice(&[Side::Left, Side::Right]),
            self.choice(&[Triangle::Lower, Triangle::Upper]),
        );
        (side, triangle, self.choice(&[Diagonal::Stored, Diagonal::Unit]), self.choice(&transposes))
    }

    pub fn items(&self) -> std::ops::Range<usize> {
        0..self.counts[0] * self.counts[1]
    }

    pub fn kind(&self, item: usize) -> Kind {
        use Kind::*;
        [Random, Graded, NearlySingular, Singular, Huge, Tiny, NonFinite]
            [(self.first_kind + item) % 7]
    }

    pub fn each(&self, make: impl FnMut(usize) -> Mat) -> Vec<Mat> {
        self.items().map(make).map(|item| item.rounded::<T>()).collect()
    }

    pub fn random(&self, rows: usize, cols: usize) -> Mat {
        Mat::from_fn(rows, cols, |_, _| T::random(&mut self.rng.borrow_mut()).to_c64())
    }

    /// The size of a `Huge` item's entries.
    pub fn huge(&self) -> f64 {
        if T::EPSILON < 1e-10 { 1e150 } else { 1e17 }
    }

    /// A matrix of each item's kind.
    pub fn matrices(&self, [rows, cols]: [usize; 2]) -> Vec<Mat> {
        self.each(|item| {
            let a = self.random(rows, cols);
            a.map(|i, j, x| match self.kind(item) {
                Kind::Graded => x * T::EPSILON.powf((i + j) as f64 / (rows + cols) as f64 / 2.0),
                Kind::NearlySingular if j + 1 == cols => a[(i, 0)] + x * 1000.0 * T::EPSILON,
                Kind::Singular if j == cols / 2 => C64::ZERO,
                Kind::Huge => x * self.huge(),
                Kind::Tiny => x / self.huge(),
                Kind::NonFinite if (i + 1, j + 1) == (rows, cols) => {
                    self.choice(&[f64::NAN, f64::INFINITY]).into()
                }
                _ => x,
            })
        })
    }

    pub fn batch<X: Entry>(&self, items: &[Mat]) -> Batch<X, E::Memory> {
        self.place(items, self.counts)
    }

    /// One item that stands for all.
    pub fn shared<X: Entry>(&self, item: &Mat) -> Batch<X, E::Memory> {
        let mut batch = self.place(std::slice::from_ref(item), [1, 1]);
        batch.placement.extents[..2].copy_from_slice(&self.counts);
        batch.placement.strides[..2].fill(0);
        batch
    }

    pub fn output<X: Entry>(&self, rows: usize, cols: usize) -> Batch<X, E::Memory> {
        self.batch(&self.each(|_| Mat::from_fn(rows, cols, |_, _| f64::NAN)))
    }

    fn place<X: Entry>(&self, items: &[Mat], [outer, inner]: [usize; 2]) -> Batch<X, E::Memory> {
        let placement = Placement::new(
            self.layout,
            [outer, inner, items[0].rows, items[0].cols],
            true,
            &mut self.rng.borrow_mut(),
        );
        let mut data = vec![X::encode(FILLER); placement.len];
        placement
            .by_columns()
            .into_iter()
            .zip(items.iter().flat_map(|item| &item.data))
            .for_each(|(at, &x)| data[at] = X::encode(x));
        Batch { array: Array::from_slice(self.exec, &data, [data.len()]).unwrap(), placement }
    }

    /// Asserts that each item failed as `expected` says, and returns those that did not.
    #[track_caller]
    pub fn survivors(
        &self,
        status: Status,
        expected: impl Fn(usize) -> Option<(Cause, Option<usize>)>,
    ) -> Result<Vec<usize>> {
        let found: Vec<_> = status
            .failures()?
            .iter()
            .map(|failure| (failure.item(), (failure.cause(), failure.position())))
            .collect();
        assert_eq!(
            found,
            self.items().filter_map(|item| Some((item, expected(item)?))).collect::<Vec<_>>(),
            "{self}"
        );
        Ok(self.items().filter(|&item| expected(item).is_none()).collect())
    }

    /// The failure of an item whose matrix has these sides, if it is of the kind `NonFinite`.
    pub fn non_finite(
        &self,
        item: usize,
        [rows, cols]: [usize; 2],
    ) -> Option<(Cause, Option<usize>)> {
        (self.kind(item) == Kind::NonFinite && rows * cols > 0).then_some((Cause::NonFinite, None))
    }

    /// LAPACK's criterion: the residual over its scale, the order and the precision.
    #[track_caller]
    pub fn assert_small(&self, item: usize, residual: Mat, scale: f64) {
        let order = self.n.max(residual.rows).max(residual.cols).max(1) as f64;
        let ratio = residual.norm() / scale / (order * T::EPSILON);
        assert!(
            ratio < THRESHOLD || residual.norm() == 0.0,
            "a ratio of {ratio} on item {item}, which is {:?}, of {self}",
            self.kind(item)
        );
    }
}

impl<T, E> std::fmt::Display for Case<'_, T, E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { n, sides, cols, counts, layout, .. } = self;
        write!(
            f,
            "{counts:?} items of order {n} or sides {sides:?}, {cols} right-hand sides, {layout:?}"
        )
    }
}
