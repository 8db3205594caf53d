//! Recording random steps, and making arguments for them in random layouts.

use fastrand::Rng;
use teamblas::{Argument, Array, C64, Chain, Executor, IndexMap, Result};

use super::model::{Steps, Value, size};
use crate::number::Number;

/// What a parameter is given, and for an output what it should hold afterwards.
pub struct Given<T: Number, E: Executor> {
    pub array: Array<T, teamblas::Static<1>, E::Memory>,
    pub kind: Kind<T, E>,
    pub expected: Option<Vec<C64>>,
    /// The error that a solver may leave in any entry, in roundings.
    pub slack: f64,
    /// Whether its bits are the same everywhere. Those of an atomic sum are not.
    pub repeats: bool,
}

pub enum Kind<T, E: Executor> {
    Number(T),
    View {
        count: Option<usize>,
        shape: Vec<usize>,
        offset: usize,
        strides: Vec<isize>,
        conjugated: bool,
    },
    Indexed(Box<IndexMap<E::Memory>>),
}

pub struct Recorder<'c, T: Number, E: Executor> {
    pub exec: &'c E,
    pub chain: &'c Chain<T>,
    pub count: usize,
    pub rng: Rng,
    pub given: Vec<Given<T, E>>,
    /// Whether a solver has been recorded that is too large to have the same bits everywhere.
    pub has_call: bool,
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
            slack: 0.0,
            repeats: true,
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
            Kind::Indexed(IndexMap::new(self.exec, &indices, (self.count, shape), targets)?.into()),
            indices,
            targets,
        ))
    }

    pub fn leaf(&mut self, shape: Vec<usize>) -> Result<Value<'c, T>> {
        let (chain, choice, conjugated) = (self.chain, self.rng.u8(0..8), self.rng.u8(0..4) == 0);
        if shape.is_empty() && self.rng.u8(0..4) == 0 {
            let entries = (0..self.count).map(|item| C64::from(item as f64)).collect();
            return Ok(Value { item: chain.position(), shape, entries });
        }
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
    pub fn operand(&mut self, pool: &[Value<'c, T>], shape: Vec<usize>) -> Result<Value<'c, T>> {
        let matching: Vec<_> = pool.iter().filter(|value| value.shape == shape).collect();
        self.rng
            .choice(matching)
            .filter(|_| self.rng.u8(0..3) > 0)
            .map_or_else(|| self.leaf(shape), |value| Ok(value.clone()))
    }

    pub fn step(&mut self, pool: &[Value<'c, T>]) -> Result<Value<'c, T>> {
        let x = &pool[pool.len() - 1 - self.rng.usize(..pool.len().min(3))];
        let (rank, mut shape, new_len) =
            (x.shape.len(), x.shape.clone(), self.rng.choice([1, 2, 3, 4, 5, 8, 9, 18]).unwrap());
        let axis = self.rng.usize(..rank.max(1));
        let with = |mut index: Vec<usize>, i: usize| (index[axis] = i, index).1;
        let inserting = |mut index: Vec<usize>, i: usize| (index.insert(axis, i), index).1;
        Ok(match self.rng.u8(0..15) {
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
            8 if rank <= 2 => self.exact_solver(x, pool)?,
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

    pub fn output(&mut self, value: &Value<'c, T>) -> Result<()> {
        let (chain, choice) = (self.chain, self.rng.u8(0..7));
        let (value, slack) = match choice {
            0 => (T::rounding(value, &mut self.rng), 0.0),
            1 => self.rounding_solver()?,
            _ => (value.clone(), 0.0),
        };
        let (kind, positions, len) = if choice < 5 {
            self.layout(Some(self.count), &value.shape, false)
        } else {
            self.map(&value.shape)?
        };
        match choice {
            0..=2 => chain.output("output", value.item),
            3 => chain.add_to("sum", value.item),
            4 => chain.update("update", &value.shape, |old| old * value.item - old),
            5 => chain.scatter_add("scattered", value.item),
            _ => chain.scatter_add_atomic("atomic", value.item),
        }
        let before = self.numbers(len);
        let mut after = before.clone();
        for (&at, &entry) in positions.iter().zip(&value.entries) {
            after[at] = match choice {
                0..=2 => entry,
                4 => after[at] * entry - after[at],
                _ => after[at] + entry,
            };
        }
        self.give(&before, kind, Some(after))?;
        self.given
            .last_mut()
            .into_iter()
            .for_each(|given| (given.slack, given.repeats) = (slack, choice < 6));
        Ok(())
    }
}

impl<T: Number, E: Executor> Given<T, E> {
    pub fn argument(&mut self) -> Result<Argument<'_, E::Memory>> {
        let Self { array, kind, expected, .. } = self;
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
