//! Seeded random chains, against a model that computes each step as it is recorded.
//!
//! The model shares nothing with the recorder. Entries are small whole numbers, so that comparisons
//! cannot flip on rounding; steps that round come only last.

use fastrand::Rng;
use rayon::prelude::*;
use teamblas::{Argument, Array, C64, Chain, Executor, IndexMap, Item, Result};

use crate::harness::Group;
use crate::number::Number;

pub fn add<T: Number + Steps, E: Executor>(group: &mut Group<E>, most_cases: usize) {
    group.add(format!("{}::random_chains", T::NAME), move |exec| {
        (0..most_cases.min(400) as u64)
            .into_par_iter()
            .try_for_each(|seed| check::<T, E>(exec, seed + 1000 * u64::from(T::PREFIX)))
    });
}

/// A value of every item, both recorded and computed.
#[derive(Clone)]
pub struct Value<'c, T: Number> {
    item: Item<'c, T>,
    shape: Vec<usize>,
    /// By item, and then in row-major order.
    entries: Vec<C64>,
}

fn size(shape: &[usize]) -> usize {
    shape.iter().product()
}

impl<'c, T: Number> Value<'c, T> {
    fn count(&self) -> usize {
        self.entries.len() / size(&self.shape)
    }

    /// The index is lined up at its end, and is ignored where the extent is 1.
    fn at(&self, item: usize, index: &[usize]) -> C64 {
        let own = self.shape.iter().zip(&index[index.len() - self.shape.len()..]);
        self.entries[own.fold(item, |at, (len, i)| at * len + i % len)]
    }

    fn derive(
        &self,
        item: Item<'c, T>,
        shape: Vec<usize>,
        entry: impl Fn(usize, Vec<usize>) -> C64,
    ) -> Self {
        let index = |e: usize| {
            (0..shape.len()).map(|axis| e / size(&shape[axis + 1..]) % shape[axis]).collect()
        };
        let entries =
            (0..self.count() * size(&shape)).map(|e| entry(e / size(&shape), index(e))).collect();
        assert_eq!(item.shape(), shape);
        Self { item, shape, entries }
    }

    /// `other` must broadcast to this value's shape.
    fn zip(&self, other: &Self, item: Item<'c, T>, entry: impl Fn(C64, C64) -> C64) -> Self {
        self.derive(item, self.shape.clone(), |b, i| entry(self.at(b, &i), other.at(b, &i)))
    }
}

fn truth(yes: bool) -> C64 {
    f64::from(u8::from(yes)).into()
}

/// The steps that only real numbers have.
pub trait Steps: Number {
    fn exact<'c>(x: &Value<'c, Self>, y: &Value<'c, Self>, _: &mut Rng) -> Value<'c, Self> {
        x.zip(y, x.item.equal(y.item), |x, y| truth(x == y))
    }
    fn rounding<'c>(x: &Value<'c, Self>, _: &mut Rng) -> Value<'c, Self> {
        let half = C64::new(0.5, 0.5);
        x.zip(x, x.item / (x.item + Self::of(half)), |x, _| x / (x + half))
    }
}
impl Steps for teamblas::C32 {}
impl Steps for C64 {}

macro_rules! real_steps {
    ($($T:ty),+) => {$(
        impl Steps for $T {
            fn exact<'c>(x: &Value<'c, Self>, y: &Value<'c, Self>, rng: &mut Rng) -> Value<'c, Self> {
                match rng.u8(0..7) {
                    0 => x.zip(y, x.item.less(y.item), |x, y| truth(x.re < y.re)),
                    1 => x.zip(y, x.item.less_or_equal(y.item), |x, y| truth(x.re <= y.re)),
                    2 => x.zip(y, x.item.greater(y.item), |x, y| truth(x.re > y.re)),
                    3 => x.zip(y, x.item.greater_or_equal(y.item), |x, y| truth(x.re >= y.re)),
                    4 => x.zip(y, x.item.min(y.item), |x, y| x.re.min(y.re).into()),
                    5 => x.zip(y, x.item.max(y.item), |x, y| x.re.max(y.re).into()),
                    _ => x.zip(y, x.item.abs().equal(y.item), |x, y| truth(x.re.abs() == y.re)),
                }
            }
            fn rounding<'c>(x: &Value<'c, Self>, rng: &mut Rng) -> Value<'c, Self> {
                match rng.u8(0..3) {
                    0 => x.zip(x, x.item.abs().sqrt() / 3.0, |x, _| (x.re.abs().sqrt() / 3.0).into()),
                    1 => x.zip(x, (1.0 / (x.item + 0.5)).exp(), |x, _| (1.0 / (x.re + 0.5)).exp().into()),
                    _ => x.zip(x, (2.0 + x.item.abs()).ln(), |x, _| (2.0 + x.re.abs()).ln().into()),
                }
            }
        }
    )+};
}
real_steps!(f32, f64);

/// What a parameter is given, and for an output what it should hold afterwards.
struct Given<T: Number, E: Executor> {
    array: Array<T, teamblas::Static<1>, E::Memory>,
    kind: Kind<T, E>,
    expected: Option<Vec<C64>>,
}

enum Kind<T, E: Executor> {
    Number(T),
    View {
        count: Option<usize>,
        shape: Vec<usize>,
        offset: usize,
        strides: Vec<isize>,
        conjugated: bool,
    },
    Indexed(IndexMap<E::Memory>),
}

struct Recorder<'c, T: Number, E: Executor> {
    exec: &'c E,
    chain: &'c Chain<T>,
    count: usize,
    rng: Rng,
    given: Vec<Given<T, E>>,
}

impl<'c, T: Number + Steps, E: Executor> Recorder<'c, T, E> {
    fn numbers(&mut self, len: usize) -> Vec<C64> {
        (0..len)
            .map(|_| {
                T::of(C64::new(self.rng.i8(-2..=2).into(), self.rng.i8(-1..=1).into())).to_c64()
            })
            .collect()
    }

    fn give(&mut self, data: &[C64], kind: Kind<T, E>, expected: Option<Vec<C64>>) -> Result<()> {
        let data: Vec<_> = data.iter().map(|&value| T::of(value)).collect();
        self.given.push(Given {
            array: Array::from_slice(self.exec, &data, [data.len()])?,
            kind,
            expected,
        });
        Ok(())
    }

    /// A layout, the position of each entry in it, and the length of its buffer.
    fn layout(
        &mut self,
        count: Option<usize>,
        shape: &[usize],
        conjugated: bool,
    ) -> (Kind<T, E>, Vec<usize>, usize) {
        let extents = [count.as_slice(), shape].concat();
        let (mut order, is_odd): (Vec<_>, _) =
            ((0..extents.len()).rev().collect(), self.rng.u8(0..3) == 0);
        if is_odd {
            self.rng.shuffle(&mut order);
        }
        let (mut strides, mut len, mut offset) = (vec![0; extents.len()], 1, self.rng.usize(0..2));
        for axis in order {
            len += usize::from(is_odd && self.rng.bool());
            let reversed = is_odd && self.rng.u8(0..4) == 0;
            strides[axis] = if reversed { -(len as isize) } else { len as isize };
            offset += if reversed { len * (extents[axis] - 1) } else { 0 };
            len *= extents[axis];
        }
        let step = |e: usize, axis: usize| {
            (e / size(&extents[axis + 1..]) % extents[axis]) as isize * strides[axis]
        };
        let position =
            |e| offset.wrapping_add_signed((0..extents.len()).map(|axis| step(e, axis)).sum());
        let positions = (0..size(&extents)).map(position).collect();
        (
            Kind::View { count, shape: shape.to_vec(), offset, strides, conjugated },
            positions,
            len + 9,
        )
    }

    fn map(&mut self, shape: &[usize]) -> Result<(Kind<T, E>, Vec<usize>, usize)> {
        let targets = self.rng.usize(1..300);
        let indices: Vec<_> =
            (0..self.count * size(shape)).map(|_| self.rng.usize(..targets)).collect();
        Ok((
            Kind::Indexed(IndexMap::new(self.exec, &indices, (self.count, shape), targets)?),
            indices,
            targets,
        ))
    }

    fn leaf(&mut self, shape: Vec<usize>) -> Result<Value<'c, T>> {
        let (chain, choice, conjugated) = (self.chain, self.rng.u8(0..8), self.rng.u8(0..4) == 0);
        let (item, (kind, positions, len)) = match choice {
            0 | 1 => {
                let entries = self.numbers(size(&shape));
                let item = match entries[..] {
                    [number] if shape.is_empty() && choice == 0 => {
                        self.give(&[], Kind::Number(T::of(number)), None)?;
                        chain.scalar("scalar")
                    }
                    _ => chain.constant(
                        &entries.iter().map(|&value| T::of(value)).collect::<Vec<_>>(),
                        &shape,
                    ),
                };
                return Ok(Value { item, shape, entries: entries.repeat(self.count) });
            }
            2 => (chain.shared("shared", &shape), self.layout(None, &shape, conjugated)),
            3 => (chain.input("unbatched", &shape), self.layout(None, &shape, conjugated)),
            4 => (chain.gather("gathered", &shape), self.map(&shape)?),
            _ => (chain.input("input", &shape), self.layout(Some(self.count), &shape, conjugated)),
        };
        let data = self.numbers(len);
        self.give(&data, kind, None)?;
        let entries = positions
            .iter()
            .map(|&at| if conjugated && choice != 4 { data[at].conj() } else { data[at] });
        Ok(Value {
            item,
            entries: entries.cycle().take(self.count * size(&shape)).collect(),
            shape,
        })
    }

    /// An earlier value of this shape, or else a new leaf.
    fn operand(&mut self, pool: &[Value<'c, T>], shape: Vec<usize>) -> Result<Value<'c, T>> {
        let matching: Vec<_> = pool.iter().filter(|value| value.shape == shape).collect();
        self.rng
            .choice(matching)
            .filter(|_| self.rng.u8(0..3) > 0)
            .map_or_else(|| self.leaf(shape), |value| Ok(value.clone()))
    }

    fn step(&mut self, pool: &[Value<'c, T>]) -> Result<Value<'c, T>> {
        let x = &pool[pool.len() - 1 - self.rng.usize(..pool.len().min(3))];
        let (rank, mut shape, new_len) =
            (x.shape.len(), x.shape.clone(), self.rng.choice([1, 2, 3, 4, 5, 8, 9, 18]).unwrap());
        let axis = self.rng.usize(..rank.max(1));
        let with = |mut index: Vec<usize>, i: usize| (index[axis] = i, index).1;
        let inserting = |mut index: Vec<usize>, i: usize| (index.insert(axis, i), index).1;
        Ok(match self.rng.u8(0..14) {
            0..=2 if rank > 0 => {
                let (depth, matrix) =
                    (shape[axis], self.operand(pool, vec![new_len, shape[axis]])?);
                x.derive(x.item.contract(axis, matrix.item), with(shape, new_len), |b, i| {
                    (0..depth)
                        .map(|l| matrix.at(b, &[i[axis], l]) * x.at(b, &with(i.clone(), l)))
                        .sum()
                })
            }
            3 if rank == 2 => {
                let y = self
                    .operand(pool, [shape[1], new_len][..if axis == 0 { 1 } else { 2 }].to_vec())?;
                x.derive(x.item.matmul(y.item), [&shape[..1], &y.shape[1..]].concat(), |b, i| {
                    (0..shape[1])
                        .map(|l| x.at(b, &[i[0], l]) * y.at(b, &[&[l], &i[1..]].concat()))
                        .sum()
                })
            }
            4 if rank > 0 => {
                let len = shape.remove(axis);
                match self.rng.usize(..2 * len) {
                    at if at < len => {
                        x.derive(x.item.index(axis, at), shape, |b, i| x.at(b, &inserting(i, at)))
                    }
                    _ => x.derive(x.item.sum(axis), shape, |b, i| {
                        (0..len).map(|l| x.at(b, &inserting(i.clone(), l))).sum()
                    }),
                }
            }
            5 if rank > 0 => {
                let start = self.rng.usize(..shape[axis]);
                let end = self.rng.usize(start + 1..=shape[axis]);
                x.derive(x.item.slice(axis, start..end), with(shape, end - start), |b, i| {
                    x.at(b, &with(i.clone(), i[axis] + start))
                })
            }
            6 => {
                let mut order: Vec<_> = (0..rank).collect();
                self.rng.shuffle(&mut order);
                let item = if order == [1, 0] { x.item.t() } else { x.item.permute(&order) };
                x.derive(item, order.iter().map(|&from| shape[from]).collect(), |b, i| {
                    x.at(
                        b,
                        &(0..rank)
                            .map(|from| i[order.iter().position(|&o| o == from).unwrap()])
                            .collect::<Vec<_>>(),
                    )
                })
            }
            7 => {
                let rows = (new_len..=size(&shape))
                    .find(|&rows| size(&shape).is_multiple_of(rows))
                    .unwrap_or(1);
                let shape = vec![rows, size(&shape) / rows];
                Value { item: x.item.reshape(&shape), shape, entries: x.entries.clone() }
            }
            _ => {
                if self.rng.u8(0..3) == 0 {
                    shape = shape[self.rng.usize(..=rank)..]
                        .iter()
                        .map(|&len| if self.rng.bool() { len } else { 1 })
                        .collect();
                }
                let y = &self.operand(pool, shape)?;
                match self.rng.u8(0..7) {
                    0 => x.zip(y, y.item + x.item, |x, y| x + y),
                    1 => x.zip(y, -y.item - x.item, |x, y| -y - x),
                    2 => x.zip(y, x.item * y.item, |x, y| x * y),
                    3 => x.zip(y, x.item * y.item + y.item, |x, y| x * y + y),
                    4 => x.zip(y, y.item.select(x.item, T::ONE), |x, y| {
                        if y == C64::ZERO { C64::ONE } else { x }
                    }),
                    _ => T::exact(x, y, &mut self.rng),
                }
            }
        })
    }

    fn output(&mut self, value: &Value<'c, T>) -> Result<()> {
        let choice = self.rng.u8(0..5);
        let value = if choice == 0 { &T::rounding(value, &mut self.rng) } else { value };
        let (kind, positions, len) = if choice < 3 {
            self.layout(Some(self.count), &value.shape, false)
        } else {
            self.map(&value.shape)?
        };
        [
            Chain::output,
            Chain::output,
            Chain::add_to,
            Chain::scatter_add,
            Chain::scatter_add_atomic,
        ][usize::from(choice)](self.chain, "output", value.item);
        let before = self.numbers(len);
        let mut after = before.clone();
        positions.iter().zip(&value.entries).for_each(|(&at, entry)| {
            after[at] = entry + if choice < 2 { C64::ZERO } else { after[at] }
        });
        self.give(&before, kind, Some(after))
    }
}

impl<T: Number, E: Executor> Given<T, E> {
    fn argument(&mut self) -> Result<Argument<'_, E::Memory>> {
        let Self { array, kind, expected } = self;
        Ok(match (&*kind, expected.is_some()) {
            (Kind::Number(number), _) => (*number).into(),
            (Kind::Indexed(map), false) => map.gather(array.view()),
            (Kind::Indexed(map), true) => map.scatter(array.view_mut()),
            (Kind::View { count, shape, offset, strides, .. }, true) => {
                array.strided_mut(*offset, (count.unwrap(), &shape[..]), strides)?.into()
            }
            (Kind::View { count, shape, offset, strides, conjugated }, false) => {
                let view = match count {
                    Some(count) => array.strided(*offset, (*count, &shape[..]), strides)?,
                    None => array.strided(*offset, &shape[..], strides)?,
                };
                if *conjugated { view.conj() } else { view }.into()
            }
        })
    }
}

fn check<T: Number + Steps, E: Executor>(exec: &E, seed: u64) -> Result<()> {
    let (chain, mut rng) = (Chain::new(), Rng::with_seed(seed));
    let (count, steps) = (rng.choice([1, 2, 7, 8, 9, 16, 33, 70]).unwrap(), rng.usize(0..14));
    let shape = (0..rng.usize(0..=3)).map(|_| rng.usize(1..=5)).collect();
    let mut recorder = Recorder::<T, E> { exec, chain: &chain, count, rng, given: Vec::new() };
    let mut pool = vec![recorder.leaf(shape)?];
    for _ in 0..steps {
        let value = recorder.step(&pool)?;
        if size(&value.shape) <= 400 && value.entries.iter().all(|entry| entry.norm() <= 300.0) {
            pool.push(value);
        }
    }
    for value in pool.iter().rev().step_by(3).take(3) {
        recorder.output(value)?;
    }

    let kernel = chain.compile(exec)?;
    kernel.run(recorder.given.iter_mut().map(Given::argument).collect::<Result<Vec<_>>>()?)?;
    for given in &recorder.given {
        for (found, expected) in
            given.array.to_vec()?.into_iter().zip(given.expected.iter().flatten())
        {
            let error = (found.to_c64() - expected).norm();
            assert!(
                error <= 8.0 * T::EPSILON * expected.norm(),
                "seed {seed}: {found:?} is not {expected}\n{kernel}"
            );
        }
    }
    Ok(())
}
