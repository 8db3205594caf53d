//! A trait that users implement may answer differently each time, so the crate asks it once.

use std::cell::Cell;
use std::ops::{Bound, RangeBounds};

use teamblas::{Argument, Array, Chain, Cpu, Host, Result, View, ViewMut};

/// It has one answer to give.
struct Once<T>(T, Cell<bool>);

fn once<T>(answer: T) -> Once<T> {
    Once(answer, Cell::new(false))
}

impl<T> Once<T> {
    fn ask(&self) -> &T {
        assert!(!self.1.replace(true), "it was asked twice");
        &self.0
    }
}

impl<T, const N: usize> AsRef<[T]> for Once<[T; N]> {
    fn as_ref(&self) -> &[T] {
        self.ask()
    }
}

impl<'a, const N: usize> AsMut<[Argument<'a, Host>]> for Once<[Argument<'a, Host>; N]> {
    fn as_mut(&mut self) -> &mut [Argument<'a, Host>] {
        self.ask();
        &mut self.0
    }
}

struct Span(Once<usize>, Once<usize>);

impl RangeBounds<usize> for Span {
    fn start_bound(&self) -> Bound<&usize> {
        Bound::Included(self.0.ask())
    }
    fn end_bound(&self) -> Bound<&usize> {
        Bound::Excluded(self.1.ask())
    }
}

#[test]
fn views_and_arrays_ask_once() -> Result<()> {
    let mut data = [1.0, 2.0, 3.0, 4.0];
    let view = View::strided(&data, 0, [2, 2], once([2, 1]))?.permute(once([1, 0]))?;
    assert_eq!(view.slice(0, Span(once(1), once(2)))?.get(once([0, 1]))?, 4.0);

    let view = ViewMut::strided(&mut data, 0, [2, 2], once([2, 1]))?.permute(once([1, 0]))?;
    view.slice(0, Span(once(1), once(2)))?.set(once([0, 0]), 7.0)?;
    assert_eq!(data, [1.0, 7.0, 3.0, 4.0]);

    let mut array = Array::from_vec(data.to_vec(), [4])?;
    array.strided_mut(1, [2], once([2]))?.set([1], 8.0)?;
    assert_eq!(array.strided(1, [2], once([2]))?.to_vec()?, [7.0, 8.0]);
    Ok(())
}

#[test]
fn chains_ask_once() -> Result<()> {
    let chain = Chain::<f64>::new();
    let constant = chain.constant(&[1.0, 2.0, 3.0, 4.0], once([4])).reshape(once([2, 2]));
    let row = constant.permute(once([1, 0])).slice(0, Span(once(1), once(2))).index(0, 0);
    let sum = row + chain.input("x", once([2])) + chain.shared("b", once([2]));
    chain.update("y", once([2]), |y| y + sum);
    let (x, mut y) = (View::new(&[10.0, 20.0], [2])?, [100.0; 2]);
    let arguments = [x.into(), x.into(), ViewMut::new(&mut y, (1, [2]))?.into()];
    chain.compile(&Cpu::new())?.run(once(arguments))?;
    assert_eq!(y, [122.0, 144.0]);
    assert_eq!(Chain::<f64>::new().gather("u", once([3])).shape(), [3]);
    Ok(())
}
