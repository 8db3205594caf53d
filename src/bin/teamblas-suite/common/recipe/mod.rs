//! A kernel as a list of arrays and of steps on them, each a chain or a routine of the library.
//!
//! A recipe allocates nothing, and is written once for both of the library's variants.

mod pass;
mod run;

use teamblas::Result;

pub use self::pass::{Domain, Pass, Place};
use super::{Vector, fill};
use crate::kernel::{Counts, Kernel};

/// One of a recipe's arrays, as `blocks` row-major matrices.
#[derive(Clone, Copy)]
pub struct Field {
    id: usize,
    blocks: usize,
    extents: [usize; 2],
    is_transposed: bool,
}

/// One of a recipe's numbers.
#[derive(Clone, Copy)]
pub struct Number(usize);

impl Field {
    pub fn len(self) -> usize {
        self.blocks * self.extents[0] * self.extents[1]
    }

    pub fn t(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    pub fn in_blocks(self, blocks: usize) -> Self {
        Self { blocks, extents: [self.extents[0] / blocks, self.extents[1]], ..self }
    }
}

/// A length, or the rows and columns of a matrix.
pub trait Extents: Copy {
    fn both(self) -> [usize; 2];
}

impl Extents for usize {
    fn both(self) -> [usize; 2] {
        [self, 1]
    }
}

impl Extents for [usize; 2] {
    fn both(self) -> [usize; 2] {
        self
    }
}

type Fill = Box<dyn Fn(usize) -> Result<Vector<f64>> + Sync>;
type Record = Box<dyn Fn(&Pass) + Sync>;
type Plain = Box<dyn Fn(Vec<&mut [f64]>, &[f64], &[i64]) + Sync>;
type List = Box<dyn Fn() -> Result<Vector<i64>> + Sync>;

enum Step {
    /// A chain, and how often it runs in one repetition.
    Pass(Domain, Record, usize),
    Routine(Routine, [Field; 2], Field),
    /// An exclusive prefix sum, from one array to another.
    Scan(Field, Field),
    /// Copies an array to the host, and so waits for it.
    Fetch(Field),
}

#[derive(Clone, Copy)]
enum Routine {
    /// Alpha and beta.
    Product(f64, f64),
    RankOneUpdate,
    Axpy(Number),
    Dot,
}

pub struct Recipe {
    counts: Counts,
    /// The independent problems, whose arrays lie one after another.
    batch: usize,
    arrays: Vec<(usize, Fill)>,
    workspaces: usize,
    /// The entries of its index map.
    mapped: usize,
    /// The length of its list of zones, and what makes that.
    list: Option<(usize, List)>,
    numbers: Vec<f64>,
    /// Upstream's count of its fills, which decides the factor of the next ramp.
    fills: usize,
    /// The passes that fill workspaces from the list, once before the clock starts.
    preparations: Vec<(Domain, Record)>,
    steps: Vec<Step>,
    /// The arrays of the checksum. Those of one list count as one array.
    checked: Vec<Vec<Field>>,
    /// A result that counts as a single number.
    total: Option<Field>,
    plain: Plain,
}

impl Recipe {
    /// Upstream is taken to allocate the arrays that are declared from here on.
    pub fn new(size: usize, flops: usize, bytes_moved: usize) -> Self {
        Self {
            counts: Counts { size, flops, bytes_moved, bytes_allocated: 0 },
            batch: 1,
            arrays: Vec::new(),
            workspaces: 0,
            mapped: 0,
            list: None,
            numbers: Vec::new(),
            fills: 0,
            preparations: Vec::new(),
            steps: Vec::new(),
            checked: Vec::new(),
            total: None,
            plain: Box::new(|_, _, _| {}),
        }
    }

    /// For a kernel of which upstream counts something else than its arrays.
    pub fn upstream_allocates(&mut self, bytes: usize) {
        self.counts.bytes_allocated = bytes;
    }

    fn next_factor(&mut self) -> f64 {
        self.fills += 1;
        [0.1, 0.2][self.fills % 2]
    }

    /// An array that `fill` makes from its length and the factor of its turn.
    pub fn array(
        &mut self,
        extents: impl Extents,
        fill: impl Fn(usize, f64) -> Result<Vector<f64>> + Sync + 'static,
    ) -> Field {
        let (field, factor) = (
            Field {
                id: self.arrays.len(),
                blocks: 1,
                extents: extents.both(),
                is_transposed: false,
            },
            self.next_factor(),
        );
        self.arrays.push((field.len(), Box::new(move |len| fill(len, factor))));
        self.counts.bytes_allocated += 8 * field.len();
        field
    }

    pub fn constant(&mut self, extents: impl Extents, value: f64) -> Field {
        self.array(extents, move |len, _| fill::constant(len, value))
    }

    pub fn zeros<const N: usize>(&mut self, extents: impl Extents) -> [Field; N] {
        [(); N].map(|()| self.constant(extents, 0.0))
    }

    /// An array that only the library's variants use, and that starts as zeros. It must be declared last.
    pub fn workspace(&mut self, len: usize) -> Field {
        self.workspaces += 1;
        self.constant(len, 0.0)
    }

    pub fn ramp(&mut self, extents: impl Extents) -> Field {
        self.array(extents, fill::ramp)
    }

    pub fn ramps<const N: usize>(&mut self, extents: impl Extents) -> [Field; N] {
        [(); N].map(|()| self.ramp(extents))
    }

    pub fn uniform(&mut self, len: usize) -> Field {
        self.array(len, |len, _| fill::uniform(len))
    }

    /// The parts of what is one constant array upstream. A step can write several of them.
    pub fn columns<const N: usize>(&mut self, len: usize, value: f64) -> [Field; N] {
        let (fills, columns) = (self.fills + 1, [(); N].map(|()| self.constant(len, value)));
        self.fills = fills;
        columns
    }

    /// Gives it a list of so many zones, which is what a pass over a [`Domain::listed`] takes.
    pub fn list(&mut self, len: usize, zones: impl Fn() -> Result<Vector<i64>> + Sync + 'static) {
        self.counts.bytes_allocated += 8 * len;
        self.list = Some((len, Box::new(zones)));
    }

    pub fn number(&mut self, value: f64) -> Number {
        self.numbers.push(value);
        Number(self.numbers.len() - 1)
    }

    /// Numbers with the values that upstream fills in.
    pub fn numbers<const N: usize>(&mut self) -> [Number; N] {
        [(); N].map(|()| fill::ramp_at(self.next_factor(), 0)).map(|value| self.number(value))
    }

    /// Runs a chain at every point of `domain`. It may not read an array that it writes, but by `update`.
    pub fn pass(&mut self, domain: impl Into<Domain>, record: impl Fn(&Pass) + Sync + 'static) {
        self.passes(1, domain, record);
    }

    /// The same for a chain that [adds atomically](Pass::add_atomically).
    pub fn atomic_pass(&mut self, points: usize, record: impl Fn(&Pass) + Sync + 'static) {
        self.mapped = points;
        self.pass(0..points, record);
    }

    pub fn passes(
        &mut self,
        turns: usize,
        domain: impl Into<Domain>,
        record: impl Fn(&Pass) + Sync + 'static,
    ) {
        self.steps.push(Step::Pass(domain.into(), Box::new(record), turns));
    }

    /// Adds a pass that runs once, before the clock starts. It may only put the list in another form.
    pub fn prepare(&mut self, domain: Domain, record: impl Fn(&Pass) + Sync + 'static) {
        self.preparations.push((domain, Box::new(record)));
    }

    /// GEMM, or GEMV if `c` is a vector.
    pub fn multiply(&mut self, alpha: f64, a: Field, b: Field, beta: f64, c: Field) {
        self.steps.push(Step::Routine(Routine::Product(alpha, beta), [a, b], c));
    }

    pub fn rank_one_update(&mut self, x: Field, y: Field, a: Field) {
        self.steps.push(Step::Routine(Routine::RankOneUpdate, [x, y], a));
    }

    pub fn axpy(&mut self, alpha: Number, x: Field, y: Field) {
        self.steps.push(Step::Routine(Routine::Axpy(alpha), [x, x], y));
    }

    pub fn dot(&mut self, x: Field, y: Field, result: Field) {
        self.steps.push(Step::Routine(Routine::Dot, [x, y], result));
    }

    pub fn scan(&mut self, x: Field, sums: Field) {
        self.steps.push(Step::Scan(x, sums));
    }

    pub fn fetch(&mut self, field: Field) {
        self.steps.push(Step::Fetch(field));
    }

    pub fn check(&mut self, fields: impl IntoIterator<Item = Field>) {
        self.checked.extend(fields.into_iter().map(|field| vec![field]));
    }

    pub fn check_as_one(&mut self, columns: &[Field]) {
        self.checked.push(columns.into());
    }

    pub fn check_total(&mut self, total: Field) {
        self.total = Some(total);
    }

    /// Finishes it with one repetition of upstream's loops on one problem. They get the arrays and the numbers in
    /// the order in which those were declared, and after the numbers the count of repetitions so far if they ask.
    pub fn plain<const N: usize, const M: usize>(
        self,
        loops: impl Fn([&mut [f64]; N], [f64; M]) + Sync + 'static,
    ) -> Box<dyn Kernel> {
        let plain = move |arrays: Vec<&mut [f64]>, numbers: &[f64], _: &[i64]| {
            loops(
                arrays.try_into().expect("it names every array"),
                std::array::from_fn(|i| numbers[i]),
            )
        };
        Box::new(Self { plain: Box::new(plain), ..self })
    }

    /// The same for loops that take the list of zones, and no numbers.
    pub fn plain_listed<const N: usize>(
        self,
        loops: impl Fn([&mut [f64]; N], &[i64]) + Sync + 'static,
    ) -> Box<dyn Kernel> {
        let plain = move |arrays: Vec<&mut [f64]>, _: &[f64], zones: &[i64]| {
            loops(arrays.try_into().expect("it names every array"), zones)
        };
        Box::new(Self { plain: Box::new(plain), ..self })
    }
}
