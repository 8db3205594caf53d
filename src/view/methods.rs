//! The methods that [`View`](super::View) and [`ViewMut`](super::ViewMut) have in common.

/// Implements them for a view type that has `layout` and `relaid`.
macro_rules! view_methods {
    ($View:ident) => {
        impl<'a, T, R: Rank, M: Memory> $View<'a, T, R, M> {
            /// The number of leading axes that count items: 0, 1 or 2.
            pub fn batch_rank(&self) -> usize {
                self.layout.batch_rank
            }

            /// The number of axes of one item.
            pub fn item_rank(&self) -> usize {
                self.layout.item_axes().len()
            }

            /// The length of an axis, if there is such an axis. Batch axes come first.
            pub fn extent(&self, axis: usize) -> Option<usize> {
                self.layout.iter().nth(axis).map(|axis| axis.len)
            }

            /// The stride of an axis in elements. One that is never stepped along reads as 0.
            pub fn stride(&self, axis: usize) -> Option<isize> {
                self.layout.iter().nth(axis).map(|axis| axis.stride)
            }

            /// The number of elements, over all items.
            pub fn len(&self) -> usize {
                self.layout.len()
            }

            /// Whether some extent is 0.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// One entry of the first batch axis: an item, or with two batch axes a batch of them.
            #[inline]
            pub fn item(self, index: usize) -> Result<Self> {
                let (offset, layout) = self.layout.item(index)?;
                Ok(self.relaid(offset, layout))
            }

            /// Keeps `range` of one axis.
            pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
                let (offset, layout) = self.layout.slice(axis, range)?;
                Ok(self.relaid(offset, layout))
            }

            /// Keeps every `step`-th entry of one axis. A negative step starts from the last.
            pub fn step_by(self, axis: usize, step: isize) -> Result<Self> {
                let (offset, layout) = self.layout.step_by(axis, step)?;
                Ok(self.relaid(offset, layout))
            }

            /// Reorders all axes: axis `i` of the result is axis `order[i]` of this view. As many
            /// leading axes count items as before.
            pub fn permute(self, order: impl AsRef<[usize]>) -> Result<Self> {
                let layout = self.layout.permute(order.as_ref())?;
                Ok(self.relaid(0, layout))
            }

            /// Merges and splits axes, keeping the row-major order of the elements. Fails with
            /// [`Strides`](crate::ErrorKind::Strides) if that would take a copy.
            pub fn reshape<S: Shape>(self, shape: S) -> Result<$View<'a, T, S::Rank, M>> {
                let layout = self.layout.reshape(shape)?;
                Ok(self.relaid(0, layout))
            }

            /// Makes the first axis of the items a batch axis. There can be two.
            pub fn batched(self) -> Result<$View<'a, T, R::Smaller, M>>
            where
                R: PositiveRank,
            {
                let layout = self.layout.batched()?;
                Ok(self.relaid(0, layout))
            }

            /// Transposes each item. A vector, which is a column, becomes a matrix of one row.
            #[inline]
            pub fn t(self) -> $View<'a, T, R::Transposed, M>
            where
                R: MatrixRank,
            {
                let layout = self.layout.transpose();
                self.relaid(0, layout)
            }

            /// Moves the rank out of the type.
            pub fn into_dynamic(self) -> $View<'a, T, Dynamic, M> {
                let layout = self.layout.with_rank();
                self.relaid(0, layout)
            }

            /// Moves the rank into the type, if the items have rank `N`.
            pub fn into_static<const N: usize>(self) -> Result<$View<'a, T, Static<N>, M>> {
                let found = self.item_rank();
                ensure!(found == N, Rank, "into_static: expected rank {N}, found {found}");
                let layout = self.layout.with_rank();
                Ok(self.relaid(0, layout))
            }
        }

        impl<T, R: Rank, M: Memory> std::fmt::Debug for $View<'_, T, R, M> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($View)).field(&self.layout).finish()
            }
        }
    };
}

pub(super) use view_methods;
