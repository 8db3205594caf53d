//! What is passed to code that is compiled at run time: a fused chain, or a CUDA team kernel.

use std::fmt;
use std::marker::PhantomData;

use crate::error::Result;
use crate::indices::{Indices, Sparse, Subset};
use crate::scalar::{Element, ElementKind, Number};
use crate::view::{Axis, Dynamic, Layout, Memory, Rank, Shape, View, ViewMut};

/// A `Scratch` asks for working memory that each [`Team`](crate::Team) has to itself.
///
/// The memory is row-major, and lies in cache on the CPU and in shared memory on CUDA. It starts each item holding whatever
/// was left there, so write it before you read it. [`for_each_team`](crate::for_each_team()) has an example.
pub struct Scratch<T, R: Rank = Dynamic> {
    pub(crate) layout: Layout<R>,
    element: PhantomData<T>,
}

impl<T: Number, R: Rank> Scratch<T, R> {
    /// Describes scratch of this shape. Nothing is allocated until a team needs it.
    ///
    /// It fails with [`Rank`](crate::ErrorKind::Rank) for more than 8 axes, and with
    /// [`Overflow`](crate::ErrorKind::Overflow) if the entries cannot be counted in an `isize`.
    pub fn new(shape: impl Shape<Rank = R>) -> Result<Self> {
        Ok(Self { layout: Layout::packed(shape)?, element: PhantomData })
    }
}

impl<T, R: Rank> fmt::Debug for Scratch<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scratch").field(&self.layout).finish()
    }
}

/// An `Argument` is what one run passes for one parameter of a [`FusedKernel`](crate::FusedKernel) or of a CUDA
/// `TeamKernel`.
///
/// `.into()` makes one from a [`View`], a [`ViewMut`], a number or [`Scratch`]. An [`IndexMap`](crate::IndexMap) or a
/// [`SparsityPattern`](crate::SparsityPattern) makes those that go through it. Making one cannot fail, since it is only
/// checked against its parameter when it is passed.
///
/// ```
/// # use teamblas::*;
/// let (chain, mut x) = (Chain::<f64>::new(), [1.0, 2.0]);
/// chain.update("x", [], |x| x * chain.scalar("factor"));
/// let arguments: [Argument<Host>; 2] = [ViewMut::new(&mut x, (2, []))?.into(), 3.0.into()];
/// chain.compile(&Cpu::new())?.run(arguments)?;
/// assert_eq!(x, [3.0, 6.0]);
/// # Ok::<(), Error>(())
/// ```
pub struct Argument<'a, M: Memory> {
    pub(crate) element: ElementKind,
    pub(crate) data: Data<'a, M>,
}

#[derive(Clone, Copy)]
pub(crate) enum Data<'a, M: Memory> {
    /// Its bytes, and then zeros.
    Number([u64; 2]),
    Scratch(Layout<Dynamic>),
    View(AnyView<'a, M>),
    /// A view that is not dealt out, and whose length is not compiled in.
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    Span(AnyView<'a, M>),
    /// A vector of one axis, or of two if it has components, and the map into it.
    Indexed {
        vector: AnyView<'a, M>,
        map: &'a Indices<M>,
        overwrites: bool,
    },
    /// The values of a sparse matrix.
    Sparse(AnyView<'a, M>, Sparse<'a, M>),
    /// The items that a chain takes. It is for no parameter, and follows the arguments that are.
    Listed(&'a Subset<M>),
}

/// A view with its element type and rank erased.
pub(crate) struct AnyView<'a, M: Memory> {
    pub(crate) first: *mut u8,
    pub(crate) layout: Layout<Dynamic>,
    pub(crate) owner: &'a M::Owner,
    pub(crate) conjugated: bool,
    pub(crate) writable: bool,
}

// Deriving these would ask the same of the memory's buffers.
impl<M: Memory> Copy for AnyView<'_, M> {}
impl<M: Memory> Clone for AnyView<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, M: Memory> Argument<'a, M> {
    /// The buffers that it points into, and whether each may be written.
    pub(crate) fn owners(&self) -> impl Iterator<Item = (&'a M::Owner, bool)> + use<'a, M> {
        let (view, tables) = match &self.data {
            Data::View(view) | Data::Span(view) => (Some(view), [None; 7]),
            &Data::Indexed { ref vector, map, .. } => {
                let [indices, negated] = map.table.buffers();
                let subset = map.subset.as_ref().and_then(|subset| subset.on_device.as_ref());
                let order = vector.writable.then_some(&map.order.words);
                (Some(vector), [indices, negated, subset, order, None, None, None])
            }
            &Data::Sparse(ref values, Sparse { pattern, row_starts, columns }) => {
                let ([a, b], [c, d]) = (pattern.rows.buffers(), pattern.columns.buffers());
                (Some(values), [a, b, c, d, Some(&pattern.links), Some(row_starts), Some(columns)])
            }
            &Data::Listed(subset) => {
                (None, [subset.on_device.as_ref(), None, None, None, None, None, None])
            }
            Data::Number(_) | Data::Scratch(_) => (None, [None; 7]),
        };
        let tables = tables.into_iter().flatten().map(|table| (M::parts::<u32>(table).1, false));
        view.map(|view| (view.owner, view.writable)).into_iter().chain(tables)
    }

    /// The same argument, for as long as this one is not used.
    pub(crate) fn reborrow(&mut self) -> Argument<'_, M> {
        Argument { element: self.element, data: self.data }
    }

    /// The subset of the items that any of a chain's arguments has. They have been checked to agree.
    pub(crate) fn subset_of(arguments: &[Self]) -> Option<&'a Subset<M>> {
        arguments.iter().find_map(|argument| match argument.data {
            Data::Indexed { map, .. } => map.subset.as_ref(),
            Data::Listed(subset) => Some(subset),
            _ => None,
        })
    }
}

impl<'a, M: Memory> AnyView<'a, M> {
    /// The step from item to item, if there is one step and each item is row-major with no gaps.
    pub(crate) fn packed_item_step(&self) -> Option<isize> {
        let item = self
            .layout
            .item_axes()
            .iter()
            .try_fold(Axis::UNIT, |outer, &inner| outer.merge(inner))?;
        let [outer, inner] = self.layout.batch;
        outer.merge(inner).map(|batch| batch.stride).filter(|_| item.len == 1 || item.stride == 1)
    }

    /// The elements from the first to an entry of an item. Both count in row-major order.
    pub(crate) fn offset_of(&self, item: usize, mut entry: usize) -> isize {
        let [outer, inner] = self.layout.batch;
        let mut offset =
            (item / inner.len) as isize * outer.stride + (item % inner.len) as isize * inner.stride;
        for axis in self.layout.item_axes().iter().rev() {
            offset += (entry % axis.len) as isize * axis.stride;
            entry /= axis.len;
        }
        offset
    }

    /// The axis of a vector's entries, and that of their components.
    pub(crate) fn field_axes(&self) -> [Axis; 2] {
        [0, 1].map(|axis| self.layout.item_axes().get(axis).copied().unwrap_or(Axis::UNIT))
    }

    pub(crate) fn reading<T: Element>(view: View<'a, T, impl Rank, M>) -> Self {
        let View { first, layout, owner, conjugated, .. } = view.into_dynamic();
        let conjugated = conjugated && T::ELEMENT.is_complex;
        Self { first: first.cast_mut().cast(), layout, owner, conjugated, writable: false }
    }

    pub(crate) fn writing<T: Element>(view: ViewMut<'a, T, impl Rank, M>) -> Self {
        let ViewMut { first, layout, owner, .. } = view.into_dynamic();
        Self { first: first.cast(), layout, owner, conjugated: false, writable: true }
    }
}

impl<'a, T: Element, R: Rank, M: Memory> From<View<'a, T, R, M>> for Argument<'a, M> {
    fn from(view: View<'a, T, R, M>) -> Self {
        Self { element: T::ELEMENT, data: Data::View(AnyView::reading(view)) }
    }
}

impl<'a, T: Element, R: Rank, M: Memory> From<ViewMut<'a, T, R, M>> for Argument<'a, M> {
    fn from(view: ViewMut<'a, T, R, M>) -> Self {
        Self { element: T::ELEMENT, data: Data::View(AnyView::writing(view)) }
    }
}

impl<T: Element, R: Rank, M: Memory> From<Scratch<T, R>> for Argument<'_, M> {
    fn from(scratch: Scratch<T, R>) -> Self {
        Self { element: T::ELEMENT, data: Data::Scratch(scratch.layout.with_rank()) }
    }
}

impl<T: Element, M: Memory> From<T> for Argument<'_, M> {
    fn from(number: T) -> Self {
        Self { element: T::ELEMENT, data: Data::Number(words_of(number)) }
    }
}

/// A number's bytes, and then zeros.
pub(crate) fn words_of<T: Element>(number: T) -> [u64; 2] {
    let mut words = [0_u64; 2];
    // SAFETY: no element is larger or more aligned than the words, and none has padding.
    unsafe { words.as_mut_ptr().cast::<T>().write(number) };
    words
}

#[cfg(feature = "cuda")]
impl Argument<'_, crate::Device> {
    /// Gives every team of a [`TeamKernel`](crate::TeamKernel) the whole of a vector, as a `Span`,
    /// whose length may change without a recompile. Any other argument is left as it is.
    ///
    /// The launch fails with [`Argument`](crate::ErrorKind::Argument) unless the view has one axis and is not conjugated.
    ///
    /// ```no_run
    /// # use teamblas::*;
    /// let gpu = Cuda::new(0)?;
    /// let source = "__device__ void last(auto& team, auto all, auto x) { team.scale(all[all.size - 1], x); }";
    /// let all = Array::from_slice(&gpu, &[1.0, 2.0, 3.0], [3])?;
    /// let mut x = Array::from_slice(&gpu, &[1.0, 2.0], (2, [1]))?;
    /// // SAFETY: the function reads within its span, and writes only its own item.
    /// unsafe { TeamKernel::new(&gpu, source, "last").launch(2, [Argument::span(all.view()), x.view_mut().into()])? };
    /// assert_eq!(x.to_vec()?, [3.0, 6.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn span(vector: impl Into<Self>) -> Self {
        match vector.into() {
            Self { element, data: Data::View(view) } => Self { element, data: Data::Span(view) },
            other => other,
        }
    }
}

/// Prints as error messages name it.
impl<M: Memory> fmt::Debug for Argument<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, access) =
            (
                self.element.name,
                |view: &AnyView<M>| if view.writable { "writable" } else { "read-only" },
            );
        match &self.data {
            Data::Number(_) => write!(f, "a number of type {element}"),
            Data::Listed(subset) => write!(f, "a list of {} items", subset.items.len()),
            Data::Scratch(layout) => write!(f, "{element} scratch of {layout}"),
            Data::View(view) => write!(f, "a {} {element} view of {}", access(view), view.layout),
            Data::Span(view) => write!(f, "a {} {element} span of {}", access(view), view.layout),
            Data::Sparse(view, _) => {
                write!(f, "a {element} view of {} through a sparsity pattern", view.layout)
            }
            Data::Indexed { vector: view, map, .. } => {
                write!(
                    f,
                    "a {} {element} view of {} through a map of {}",
                    access(view),
                    view.layout,
                    map.table.layout
                )
            }
        }
    }
}
