//! Data that is dealt out by index, so that each call of a closure gets its own part.

use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use crate::error::{Result, ensure};
use crate::scalar::Number;
use crate::view::{HostBuffer, Layout, Rank};
use crate::{Scratch, View, ViewMut};

use private::Sealed;

/// A seal of its own, since slices and tuples are also shapes.
mod private {
    pub trait Sealed {}
}

/// An `Items` value is the data that [`for_each_team`](crate::for_each_team()) or [`parallel_for`](crate::parallel_for())
/// deals out, so that each call of a closure gets its own part. Both functions have examples.
///
/// | Passed | The closure gets for index `i` |
/// | --- | --- |
/// | `&[T]`, `&mut [T]` | a reference to element `i` |
/// | a [`View`] or [`ViewMut`] with batch axes | `item(i)` |
/// | a [`View`] with none | all of it |
/// | [`Scratch`] | a [`ViewMut`] that no other running call has |
/// | a tuple of up to 12 of these, or `()` | a tuple of their parts |
///
/// A [`ViewMut`] with no batch axes is refused with [`BatchCount`](crate::ErrorKind::BatchCount). Other crates cannot
/// implement it.
pub trait Items: Sealed {
    /// This is the part that the closure gets for one index.
    type Item<'i>;

    /// All of it, in a form that threads can share.
    #[doc(hidden)]
    type Shared: Sync;
    /// What each thread keeps for itself.
    #[doc(hidden)]
    type Local: Send;

    /// Calls `check` with the number of parts of each member that has a number.
    #[doc(hidden)]
    fn share(self, check: &mut dyn FnMut(Option<usize>) -> Result<()>) -> Result<Self::Shared>;
    #[doc(hidden)]
    fn local(shared: &Self::Shared) -> Result<Self::Local>;
    /// # Safety
    /// `index` must be below each number of parts, and must not be taken twice.
    #[doc(hidden)]
    unsafe fn item<'i>(
        shared: &'i Self::Shared,
        local: &'i mut Self::Local,
        index: usize,
    ) -> Self::Item<'i>;
}

/// An exclusive borrow, whose parts go to different threads.
#[derive(Debug)]
pub struct Exclusive<'a, T, L>(*mut T, L, PhantomData<&'a mut T>);

// SAFETY: each part is given out once, which amounts to sending it.
unsafe impl<T: Send, L: Sync> Sync for Exclusive<'_, T, L> {}

/// Implements [`Items`] for a type that keeps nothing for each thread.
macro_rules! items {
    (
        [$($generics:tt)*] $type:ty => $item:ty, $shared:ty,
        |$this:ident, $check:ident| $share:expr,
        |$all:pat_param, $index:ident| $get:expr
    ) => {
        impl<$($generics)*> Sealed for $type {}
        impl<$($generics)*> Items for $type {
            type Item<'i> = $item;
            type Shared = $shared;
            type Local = ();

            fn share(self, $check: &mut dyn FnMut(Option<usize>) -> Result<()>) -> Result<$shared> {
                let $this = self;
                $share
            }
            fn local(_: &$shared) -> Result<()> {
                Ok(())
            }
            #[inline(always)]
            unsafe fn item<'i>($all: &'i $shared, _: &'i mut (), $index: usize) -> $item {
                // SAFETY: the index is in bounds, and its part has not been given out before.
                #[allow(unused_unsafe)]
                unsafe { $get }
            }
        }
    };
}

items!(['a, T: Sync + 'a] &'a [T] => &'a T, &'a [T],
    |this, check| check(Some(this.len())).map(|()| this),
    |all, index| all.get_unchecked(index));

items!(['a, T: Send + 'a] &'a mut [T] => &'a mut T, Exclusive<'a, T, ()>,
    |this, check| check(Some(this.len())).map(|()| Exclusive(this.as_mut_ptr(), (), PhantomData)),
    |all, index| &mut *all.0.add(index));

items!(['a, T: Sync + 'a, R: Rank] View<'a, T, R> => View<'a, T, R>, (View<'a, T, R>, isize),
|this, check| {
    check((this.batch_rank() > 0).then_some(this.layout.batch[0].len))?;
    let mut first = this;
    first.layout = this.layout.without_first_batch_axis();
    Ok((first, this.layout.batch[0].stride))
},
|&(mut item, step), index| {
    item.first = item.first.wrapping_offset(index as isize * step);
    item
});

items!(['a, T: Send + 'a, R: Rank] ViewMut<'a, T, R> => ViewMut<'a, T, R>, Exclusive<'a, T, (Layout<R>, isize)>,
|this, check| {
    ensure!(this.batch_rank() > 0, BatchCount, "expected an output with a batch axis, found {}", this.layout);
    let first = this.layout.batch[0];
    check(Some(first.len))?;
    Ok(Exclusive(this.first, (this.layout.without_first_batch_axis(), first.stride), PhantomData))
},
|&Exclusive(first, (layout, step), _), index| {
    ViewMut::from_parts(first.wrapping_offset(index as isize * step), layout, &())
});

impl<T, R: Rank> Sealed for Scratch<T, R> {}
impl<T: Number, R: Rank> Items for Scratch<T, R> {
    type Item<'i> = ViewMut<'i, T, R>;
    type Shared = Layout<R>;
    type Local = HostBuffer<T>;

    fn share(self, check: &mut dyn FnMut(Option<usize>) -> Result<()>) -> Result<Layout<R>> {
        check(None).map(|()| self.layout)
    }
    fn local(layout: &Layout<R>) -> Result<HostBuffer<T>> {
        HostBuffer::zeros(layout.len())
    }
    #[inline(always)]
    unsafe fn item<'i>(
        layout: &'i Layout<R>,
        buffer: &'i mut HostBuffer<T>,
        _: usize,
    ) -> ViewMut<'i, T, R> {
        // SAFETY: the packed layout covers the buffer, which is borrowed exclusively.
        unsafe { ViewMut::from_parts(buffer.as_mut_slice().as_mut_ptr(), *layout, &()) }
    }
}

macro_rules! tuples {
    () => { tuples!(@one); };
    ($I:ident $shared:ident $local:ident $($rest:ident)*) => {
        tuples!(@one $I $shared $local $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($I:ident $shared:ident $local:ident)*) => {
        impl<$($I: Items),*> Sealed for ($($I,)*) {}
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($I: Items),*> Items for ($($I,)*) {
            type Item<'i> = ($($I::Item<'i>,)*);
            type Shared = ($($I::Shared,)*);
            type Local = ($($I::Local,)*);

            fn share(self, check: &mut dyn FnMut(Option<usize>) -> Result<()>) -> Result<Self::Shared> {
                let ($($shared,)*) = self;
                Ok(($($shared.share(check)?,)*))
            }
            fn local(($($shared,)*): &Self::Shared) -> Result<Self::Local> {
                Ok(($($I::local($shared)?,)*))
            }
            #[inline(always)]
            unsafe fn item<'i>(
                ($($shared,)*): &'i Self::Shared,
                ($($local,)*): &'i mut Self::Local,
                index: usize,
            ) -> Self::Item<'i> {
                // SAFETY: the index is below the number of parts of every member, and is taken only once.
                ($(unsafe { $I::item($shared, $local, index) },)*)
            }
        }
    };
}
tuples!(A a0 a1 B b0 b1 C c0 c1 D d0 d1 E e0 e1 F f0 f1 G g0 g1 H h0 h1 I i0 i1 J j0 j1 K k0 k1 L l0 l1);

/// What each thread keeps for itself, made before any starts so that running out of memory has written nothing.
pub(super) struct Locals<L>(Mutex<(Option<L>, Vec<L>)>);

impl<L> Locals<L> {
    /// Also gives the number of threads that it has enough for: `wanted`, or fewer if memory is short.
    pub(super) fn new(wanted: usize, make: impl Fn() -> Result<L>) -> Result<(Self, usize)> {
        let (first, others) = (make()?, Vec::from_iter((1..wanted).map_while(|_| make().ok())));
        let count = 1 + others.len();
        Ok((Self(Mutex::new((Some(first), others))), count))
    }

    pub(super) fn take(&self) -> L {
        let (first, others) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        others.pop().or_else(|| first.take()).expect("there is one for each thread")
    }
}

/// Checks the number of parts of each member against what `expected` describes and `fits` tests.
pub(super) fn share<I: Items>(
    operation: &str,
    items: I,
    expected: std::fmt::Arguments,
    fits: impl Fn(usize) -> bool,
) -> Result<I::Shared> {
    let mut position = 0;
    let shared = items.share(&mut |count| {
        let found = count.filter(|&count| !fits(count));
        ensure!(
            found.is_none(),
            BatchCount,
            "expected {expected} items, found {}",
            found.unwrap_or(0)
        );
        position += 1;
        Ok(())
    });
    shared.map_err(|error| error.within(format_args!("{operation}: argument {position}")))
}
