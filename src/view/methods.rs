//! The methods that [`View`](super::View) and [`ViewMut`](super::ViewMut) have in common.

/// Implements them for a view type that has `layout` and `relaid`.
macro_rules! view_methods {
    ($View:ident) => {
        /// These methods are the same for reading and for writing. Those that rearrange a view move no data.
        impl<'a, T, R: Rank, M: Memory> $View<'a, T, R, M> {
            /// Returns the number of batch axes, which are the leading axes that count items. It is 0, 1 or 2.
            pub fn batch_rank(&self) -> usize {
                self.layout.batch_rank
            }

            /// Returns the number of axes of one item.
            pub fn item_rank(&self) -> usize {
                self.layout.item_axes().len()
            }

            /// Returns the length of an axis, or `None` if there is no such axis. Batch axes come first.
            pub fn extent(&self, axis: usize) -> Option<usize> {
                self.layout.iter().nth(axis).map(|axis| axis.len)
            }

            /// Returns the step along an axis, counted in entries, or `None` if there is no such axis. An axis that is never
            /// stepped along has a stride of 0.
            pub fn stride(&self, axis: usize) -> Option<isize> {
                self.layout.iter().nth(axis).map(|axis| axis.stride)
            }

            /// Returns the number of entries in all items together.
            pub fn len(&self) -> usize {
                self.layout.len()
            }

            /// Returns whether the view has no entries, which is so if any extent is 0.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Views the item of this `index`. If there are two batch axes, it fixes the first, and the result is a batch.
            ///
            /// It fails with [`Rank`](crate::ErrorKind::Rank) if the view has no batch axis, and with
            /// [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if there is no such item. [`reshape`](Self::reshape) has an
            /// example.
            #[inline]
            pub fn item(self, index: usize) -> Result<Self> {
                let (offset, layout) = self.layout.item(index)?;
                Ok(self.relaid(offset, layout))
            }

            /// Keeps `range` of one axis. It fails with [`OutOfBounds`](crate::ErrorKind::OutOfBounds) if the range runs
            /// backwards or past the extent. [`reshape`](Self::reshape) has an example.
            pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
                let (offset, layout) = self.layout.slice(axis, range)?;
                Ok(self.relaid(offset, layout))
            }

            /// Keeps every `step`-th entry of one axis. A negative step starts from the last. A step of 0 fails with
            /// [`Strides`](crate::ErrorKind::Strides). [`reshape`](Self::reshape) has an example.
            pub fn step_by(self, axis: usize, step: isize) -> Result<Self> {
                let (offset, layout) = self.layout.step_by(axis, step)?;
                Ok(self.relaid(offset, layout))
            }

            /// Reorders all axes: axis `i` of the result is axis `order[i]` of this view. As many
            /// leading axes count items as before.
            ///
            /// It fails with [`Rank`](crate::ErrorKind::Rank) unless `order` names each axis once.
            /// [`reshape`](Self::reshape) has an example.
            pub fn permute(self, order: impl AsRef<[usize]>) -> Result<Self> {
                let layout = self.layout.permute(order.as_ref())?;
                Ok(self.relaid(0, layout))
            }

            /// Views the same entries, in the same row-major order, with another [`Shape`](crate::Shape).
            ///
            /// It fails with [`Shape`](crate::ErrorKind::Shape) if the number of entries differs, and with
            /// [`Strides`](crate::ErrorKind::Strides) if the change would take a copy, as merging the axes of a transposed
            /// matrix does.
            ///
            /// ```
            /// # use teamblas::*;
            /// let data: Vec<f64> = (0..12).map(f64::from).collect();
            /// let batch = View::new(&data, [12])?.reshape([2, 2, 3])?.batched()?; // two 2 x 3 matrices
            /// assert_eq!((batch.batch_rank(), batch.item_rank()), (1, 2));
            /// assert_eq!((batch.extent(2), batch.stride(0)), (Some(3), Some(6)));
            /// assert_eq!(batch.item(1)?.t().slice(0, ..1)?.to_vec()?, [6.0, 9.0]);
            /// assert_eq!(batch.permute([2, 1, 0])?.step_by(0, -2)?.to_vec()?, [2.0, 8.0, 5.0, 11.0, 0.0, 6.0, 3.0, 9.0]);
            /// # Ok::<(), Error>(())
            /// ```
            pub fn reshape<S: Shape>(self, shape: S) -> Result<$View<'a, T, S::Rank, M>> {
                let layout = self.layout.reshape(shape)?;
                Ok(self.relaid(0, layout))
            }

            /// Makes the first axis of the items a batch axis, so that the shape `[n, 3]` becomes `(n, [3])`.
            ///
            /// It fails with [`Rank`](crate::ErrorKind::Rank) if the view already has two batch axes, or if its items have
            /// no axes. [`reshape`](Self::reshape) has an example.
            pub fn batched(self) -> Result<$View<'a, T, R::Smaller, M>>
            where
                R: PositiveRank,
            {
                let layout = self.layout.batched()?;
                Ok(self.relaid(0, layout))
            }

            /// Transposes each item. A vector, which is a column, becomes a matrix of one row. [`reshape`](Self::reshape)
            /// has an example.
            ///
            /// Items of a [`Dynamic`](crate::Dynamic) rank that have more than two axes have their last two exchanged.
            #[inline]
            pub fn t(self) -> $View<'a, T, R::Transposed, M>
            where
                R: MatrixRank,
            {
                let layout = self.layout.transpose();
                self.relaid(0, layout)
            }

            /// Changes the view's type to one whose items have a [`Dynamic`](crate::Dynamic) rank. Its shape stays the same.
            pub fn into_dynamic(self) -> $View<'a, T, Dynamic, M> {
                let layout = self.layout.with_rank();
                self.relaid(0, layout)
            }

            /// Changes the view's type to one whose items have the [`Static`](crate::Static) rank `N`. It fails with
            /// [`Rank`](crate::ErrorKind::Rank) if they have another number of axes. [`Rank`](crate::Rank) has an example.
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
