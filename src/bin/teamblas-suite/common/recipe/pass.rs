//! One chain of a recipe: where it runs, and what its parameters stand for.

use std::cell::RefCell;
use std::ops::Range;

use teamblas::{Argument, Chain, Executor, FusedKernel, IndexMap, Item, ItemList, Result};

use super::{Field, Number, Record};
use crate::common::{Data, Vector};

/// The points of a pass. The last of three axes lies within an item.
#[derive(Clone, Copy)]
pub struct Domain {
    extents: [usize; 3],
    rank: usize,
    place: Place,
    /// Whether only the points of the recipe's list are taken.
    is_listed: bool,
}

/// Where the points are in an array.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub offset: usize,
    pub strides: [usize; 3],
    /// How far it moves from one run of the pass to the next, and after how many runs it starts again.
    pub moves: [usize; 2],
}

impl Place {
    /// From the start of an array, in every run.
    pub const fn along(strides: [usize; 3]) -> Self {
        Self { offset: 0, strides, moves: [0, 1] }
    }
}

impl Domain {
    /// Part of a row-major grid of two or three axes, each but the first of length `side`.
    pub fn grid<const N: usize>(side: usize, ranges: [Range<usize>; N]) -> Self {
        let (mut extents, mut place) = ([1; 3], Place::along([0; 3]));
        for (axis, range) in ranges.iter().enumerate() {
            (extents[axis], place.strides[axis]) = (range.len(), side.pow((N - 1 - axis) as u32));
            place.offset += range.start * place.strides[axis];
        }
        Self { extents, rank: N.max(2), place, is_listed: false }
    }

    /// The zones of the recipe's list, which must all be within `range`.
    pub fn listed(range: Range<usize>) -> Self {
        Self { is_listed: true, ..range.into() }
    }

    fn item(&self) -> &[usize] {
        &self.extents[2..self.rank]
    }
}

impl From<Range<usize>> for Domain {
    fn from(range: Range<usize>) -> Self {
        Self::grid(0, [range])
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Binding {
    Number(usize),
    Read(usize, Place),
    Write(usize),
    /// An array, and its length.
    Scatter(usize, usize),
}

/// Records a chain on the entries of one point.
pub struct Pass<'c> {
    chain: &'c Chain<f64>,
    domain: Domain,
    /// One for each parameter, with its value if that can be used again.
    bindings: RefCell<Vec<(Binding, Option<Item<'c, f64>>)>>,
}

impl<'c> Pass<'c> {
    /// A parameter is named by its number.
    fn bind(&self, binding: Binding) -> String {
        let mut bindings = self.bindings.borrow_mut();
        bindings.push((binding, None));
        (bindings.len() - 1).to_string()
    }

    fn declare(
        &self,
        binding: Binding,
        declare: impl FnOnce(&str) -> Item<'c, f64>,
    ) -> Item<'c, f64> {
        let mut bindings = self.bindings.borrow_mut();
        let known = bindings.iter().find_map(|&(other, item)| item.filter(|_| other == binding));
        known.unwrap_or_else(|| {
            let item = declare(&bindings.len().to_string());
            bindings.push((binding, Some(item)));
            item
        })
    }

    pub fn numbers<const N: usize>(&self, numbers: [Number; N]) -> [Item<'c, f64>; N] {
        numbers.map(|Number(id)| self.declare(Binding::Number(id), |name| self.chain.scalar(name)))
    }

    pub fn constant(&self, value: f64) -> Item<'c, f64> {
        self.chain.constant(&[value], [])
    }

    /// The point's place in a domain of one axis.
    pub fn position(&self) -> Item<'c, f64> {
        self.chain.position()
    }

    pub fn read<const N: usize>(&self, fields: [Field; N]) -> [Item<'c, f64>; N] {
        fields.map(|field| self.at(field, 0))
    }

    /// The entry that is `shift` after the point's own.
    pub fn at(&self, field: Field, shift: isize) -> Item<'c, f64> {
        self.from(
            field,
            Place {
                offset: self.domain.place.offset.wrapping_add_signed(shift),
                ..self.domain.place
            },
        )
    }

    pub fn from(&self, field: Field, place: Place) -> Item<'c, f64> {
        self.declare(Binding::Read(field.id, place), |name| {
            self.chain.input(name, self.domain.item())
        })
    }

    pub fn write(&self, field: Field, value: Item<'c, f64>) {
        self.chain.output(&self.bind(Binding::Write(field.id)), value);
    }

    /// Point i adds to the entry that is i modulo the array's length, which it finds through an index map.
    pub fn add_atomically(&self, field: Field, term: Item<'c, f64>) {
        self.chain.scatter_add_atomic(&self.bind(Binding::Scatter(field.id, field.len())), term);
    }

    pub fn update(&self, field: Field, new: impl FnOnce(Item<'c, f64>) -> Item<'c, f64>) {
        self.chain.update(&self.bind(Binding::Write(field.id)), self.domain.item(), new);
    }
}

pub(super) struct CompiledPass<E: Executor> {
    kernel: FusedKernel<f64, E>,
    domain: Domain,
    bindings: Vec<Binding>,
    /// Its items, if it takes only some, and the names of its parameters.
    listed: Option<(ItemList<E::Memory>, Vec<String>)>,
    map: Option<IndexMap<E::Memory>>,
}

impl<E: Executor> CompiledPass<E> {
    /// `None` if the domain is empty. That of a batch must be the whole of its arrays.
    pub(super) fn new(
        exec: &E,
        mut domain: Domain,
        record: &Record,
        batch: usize,
        zones: Option<&Vector<i64, E::Memory>>,
    ) -> Result<Option<Self>> {
        if domain.extents.contains(&0) {
            return Ok(None);
        }
        domain.extents[0] *= batch;
        let chain = Chain::new();
        let pass = Pass { chain: &chain, domain, bindings: RefCell::default() };
        record(&pass);
        let bindings = Vec::from_iter(pass.bindings.take().into_iter().map(|(binding, _)| binding));
        let listed = |zones: &Vector<i64, _>| {
            let items = zones
                .to_vec()?
                .into_iter()
                .map(|zone| (zone as usize).wrapping_sub(domain.place.offset));
            let names = Vec::from_iter((0..bindings.len()).map(|number| number.to_string()));
            Result::Ok((ItemList::new(exec, domain.extents[0], items)?, names))
        };
        let listed = zones.filter(|_| domain.is_listed).map(listed).transpose()?;
        let map = bindings.iter().find_map(|binding| {
            let (&Binding::Scatter(_, len), points) = (binding, domain.extents[0]) else {
                return None;
            };
            let targets = Vec::from_iter((0..points).map(|i| (i % len) as u32));
            Some(IndexMap::from_indices(exec, &targets, (points, []), len))
        });
        Ok(Some(Self {
            kernel: chain.compile(exec)?,
            domain,
            bindings,
            listed,
            map: map.transpose()?,
        }))
    }

    /// `runs` counts the earlier ones.
    pub(super) fn run(&self, data: &mut Data<E::Memory>, runs: usize) -> Result<()> {
        let arguments = self.arguments(data, runs)?.into_iter().flatten();
        match &self.listed {
            Some((list, names)) => self
                .kernel
                .bind(names.iter().map(String::as_str).zip(arguments))?
                .only(list)?
                .run([]),
            None => self.kernel.run(Vec::from_iter(arguments)),
        }
    }

    fn arguments<'a>(
        &'a self,
        data: &'a mut Data<E::Memory>,
        runs: usize,
    ) -> Result<Vec<Option<Argument<'a, E::Memory>>>> {
        let Self { domain, bindings, map, .. } = self;
        // A list and a map count the items of one batch axis.
        let is_flat = domain.is_listed || map.is_some();
        let (shape, flat) = (
            (domain.extents[0], domain.extents[1], domain.item()),
            (domain.extents[0], domain.item()),
        );
        let strides = |place: Place| place.strides.map(|stride| stride as isize);
        let number = |binding: &Binding| {
            if let Binding::Number(id) = *binding { Some(data.scalars[id].into()) } else { None }
        };
        let mut arguments = Vec::from_iter(bindings.iter().map(number));
        for (id, array) in data.reals.iter_mut().enumerate() {
            if let Some(at) = bindings.iter().position(|binding| *binding == Binding::Write(id)) {
                let view = array.strided_mut(
                    domain.place.offset,
                    shape,
                    &strides(domain.place)[..domain.rank],
                )?;
                arguments[at] = Some(if is_flat { view.reshape(flat)? } else { view }.into());
                continue;
            }
            let scatters =
                |binding: &Binding| matches!(*binding, Binding::Scatter(own, _) if own == id);
            if let Some((at, map)) = bindings.iter().position(scatters).zip(map.as_ref()) {
                arguments[at] = Some(map.scatter(array.view_mut()));
                continue;
            }
            let array = &*array;
            for (argument, binding) in arguments.iter_mut().zip(bindings) {
                if let Binding::Read(own, place @ Place { offset, moves: [step, period], .. }) =
                    *binding
                    && own == id
                {
                    let view = array.strided(
                        offset + runs % period * step,
                        shape,
                        &strides(place)[..domain.rank],
                    )?;
                    *argument = Some(if is_flat { view.reshape(flat)? } else { view }.into());
                }
            }
        }
        Ok(arguments)
    }
}
