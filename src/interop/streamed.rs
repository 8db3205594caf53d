//! The host views that can be streamed through a GPU, with their types erased and restored.

use crate::argument::AnyView;
use crate::{Device, Element, Host, Rank, View, ViewMut};

/// A `Streamed` value holds the views in host memory of which [`Cuda::for_each_chunk`](crate::Cuda::for_each_chunk) gives
/// its closure a part on the device. That method has an example. Other crates cannot implement it.
///
/// | Passed | The closure gets | Copied |
/// | --- | --- | --- |
/// | a [`View`] with batch axes | the chunk's items | up |
/// | a [`View`] with none | all of it | up |
/// | a [`ViewMut`] | the chunk's items | up and down |
/// | [`Overwrite`] of a [`ViewMut`] | the same, holding unspecified numbers | down |
/// | a tuple of up to 8 of these | a tuple of their parts | |
pub trait Streamed: Sealed {
    /// This is the part that the closure gets for one chunk.
    type Chunk<'c>;

    #[doc(hidden)]
    fn erase<'a>(self, parts: &mut Vec<Part<'a>>)
    where
        Self: 'a;
    /// # Safety
    /// The pieces must be those of what `erase` gave, in order, and each may be taken once.
    #[doc(hidden)]
    unsafe fn chunk<'c>(pieces: &mut dyn Iterator<Item = Piece<'c>>) -> Self::Chunk<'c>;
}

/// A seal of its own, since tuples are also shapes.
pub trait Sealed {}

/// `Overwrite` marks an output of [`Cuda::for_each_chunk`](crate::Cuda::for_each_chunk) that is written whole, and so need
/// not be uploaded. That method has an example.
#[derive(Debug)]
pub struct Overwrite<'a, T, R: Rank>(pub ViewMut<'a, T, R>);

/// One view on the host.
#[allow(missing_debug_implementations)]
pub struct Part<'a> {
    pub(super) view: AnyView<'a, Host>,
    /// Of one element.
    pub(super) bytes: usize,
    pub(super) is_uploaded: bool,
}

/// One chunk of it on the device.
#[allow(missing_debug_implementations)]
pub struct Piece<'c>(pub(super) AnyView<'c, Device>);

impl<T, R: Rank> Sealed for View<'_, T, R> {}
impl<T: Element, R: Rank> Streamed for View<'_, T, R> {
    type Chunk<'c> = View<'c, T, R, Device>;

    fn erase<'a>(self, parts: &mut Vec<Part<'a>>)
    where
        Self: 'a,
    {
        parts.push(Part { view: AnyView::reading(self), bytes: size_of::<T>(), is_uploaded: true });
    }

    unsafe fn chunk<'c>(pieces: &mut dyn Iterator<Item = Piece<'c>>) -> Self::Chunk<'c> {
        let Piece(piece) = pieces.next().expect("there is one for each part");
        // SAFETY: the piece is within its buffer, which no other has.
        let view =
            unsafe { View::from_parts(piece.first.cast(), piece.layout.with_rank(), piece.owner) };
        if piece.conjugated { view.conj() } else { view }
    }
}

macro_rules! outputs {
    ($($Type:ident |$this:ident| $view:expr, $is_uploaded:literal;)+) => {$(
        impl<T, R: Rank> Sealed for $Type<'_, T, R> {}
        impl<T: Element, R: Rank> Streamed for $Type<'_, T, R> {
            type Chunk<'c> = ViewMut<'c, T, R, Device>;

            fn erase<'a>(self, parts: &mut Vec<Part<'a>>) where Self: 'a {
                let $this = self;
                parts.push(Part { view: AnyView::writing($view), bytes: size_of::<T>(), is_uploaded: $is_uploaded });
            }

            unsafe fn chunk<'c>(pieces: &mut dyn Iterator<Item = Piece<'c>>) -> Self::Chunk<'c> {
                let Piece(piece) = pieces.next().expect("there is one for each part");
                // SAFETY: the piece is packed within its buffer, which no other has.
                unsafe { ViewMut::from_parts(piece.first.cast(), piece.layout.with_rank(), piece.owner) }
            }
        }
    )+};
}
outputs! {
    ViewMut |this| this, true;
    Overwrite |this| this.0, false;
}

macro_rules! tuples {
    () => {};
    ($First:ident $first:ident $($S:ident $member:ident)*) => {
        impl<$First: Streamed, $($S: Streamed),*> Sealed for ($First, $($S,)*) {}
        impl<$First: Streamed, $($S: Streamed),*> Streamed for ($First, $($S,)*) {
            type Chunk<'c> = ($First::Chunk<'c>, $($S::Chunk<'c>,)*);

            fn erase<'a>(self, parts: &mut Vec<Part<'a>>) where Self: 'a {
                let ($first, $($member,)*) = self;
                $first.erase(parts);
                $($member.erase(parts);)*
            }

            unsafe fn chunk<'c>(pieces: &mut dyn Iterator<Item = Piece<'c>>) -> Self::Chunk<'c> {
                // SAFETY: `erase` gave the members' parts in this same order, so each member takes its own pieces once.
                unsafe { ($First::chunk(pieces), $($S::chunk(pieces),)*) }
            }
        }
        tuples!($($S $member)*);
    };
}
tuples!(A a B b C c D d E e F f G g H h);
