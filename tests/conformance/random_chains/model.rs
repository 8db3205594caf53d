//! Values that are both recorded and computed. The model shares nothing with the library.

use fastrand::Rng;
use teamblas::{C64, Item};

use crate::number::Number;

/// A value of every item, both recorded and computed.
#[derive(Clone)]
pub struct Value<'c, T: Number> {
    pub item: Item<'c, T>,
    pub shape: Vec<usize>,
    /// By item, and then in row-major order.
    pub entries: Vec<C64>,
}

pub fn size(shape: &[usize]) -> usize {
    shape.iter().product()
}

impl<'c, T: Number> Value<'c, T> {
    pub fn count(&self) -> usize {
        self.entries.len() / size(&self.shape)
    }

    /// The index is lined up at its end, and is ignored where the extent is 1.
    pub fn at(&self, item: usize, index: &[usize]) -> C64 {
        let own = self.shape.iter().zip(&index[index.len() - self.shape.len()..]);
        self.entries[own.fold(item, |at, (len, i)| at * len + i % len)]
    }

    pub fn derive(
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
    pub fn zip(&self, other: &Self, item: Item<'c, T>, entry: impl Fn(C64, C64) -> C64) -> Self {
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
                match rng.u8(0..8) {
7 => x.zip(y, x.item.mul_add(y.item, 1.0), |x, y| x * y + 1.0),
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
