//! The checks on the arguments of a chain.

use crate::argument::{AnyView, Data};
use crate::error::{Result, ensure, error};
use crate::indices::Subset;
use crate::ir::{Kind, Parameter};
use crate::view::{Dynamic, Layout};
use crate::{Argument, Executor, ItemList, Memory, Scalar};

/// What the arguments that have been checked so far agree on. Each fact comes with the argument that set it.
#[derive(Clone, Copy)]
pub(super) struct Agreement<'a, M: Memory> {
    /// A layout that counts the items.
    batch: Option<(&'a str, Layout<Dynamic>)>,
    /// The items that are taken, or `None` for all.
    subset: Option<(&'a str, Option<&'a Subset<M>>)>,
}

impl<'a, M: Memory> Agreement<'a, M> {
    pub(super) const NEW: Self = Self { batch: None, subset: None };

    /// The number of items in the batch, and of those that are taken.
    pub(super) fn counts(&self) -> [usize; 2] {
        let all = self.batch.map_or(1, |(_, layout)| layout.batch[0].len * layout.batch[1].len);
        [all, self.subset.and_then(|(_, subset)| subset).map_or(all, |subset| subset.items.len())]
    }

    /// Checks one more argument, alone and against the others.
    pub(super) fn admit<T: Scalar>(
        &mut self,
        exec: &impl Executor<Memory = M>,
        parameter: &'a Parameter,
        argument: &Argument<'a, M>,
    ) -> Result<()> {
        let name = &parameter.name;
        let mut admit = || {
            let items = check::<T, M>(parameter, argument)?;
            argument.owners().try_for_each(|(owner, _)| exec.check_owner("run", name, owner))?;
            items.map_or(Ok(()), |items| self.agree_on_batch(name, items))?;
            match (parameter.kind, &argument.data) {
                (Kind::Gathered, Data::Indexed { map, .. }) if map.subset.is_none() => Ok(()),
                (_, Data::Indexed { map, .. }) => self.agree_on_subset(name, map.subset.as_ref()),
                (_, Data::Sparse(..)) => self.agree_on_subset(name, None),
                _ => Ok(()),
            }
        };
        admit().map_err(|error| error.within(format_args!("chain: argument {name}")))
    }

    /// Checks a list of items against the arguments.
    pub(super) fn admit_list(
        &mut self,
        exec: &impl Executor<Memory = M>,
        list: &'a ItemList<M>,
    ) -> Result<()> {
        let (name, on_device) = ("the list of items", list.subset.on_device.as_ref());
        on_device
            .map_or(Ok(()), |items| exec.check_owner("run", "list", M::parts::<u32>(items).1))?;
        let agreed = self
            .agree_on_batch(name, &list.batch)
            .and_then(|()| self.agree_on_subset(name, Some(&list.subset)));
        agreed.map_err(|error| error.within(format_args!("chain: {name}")))
    }

    fn agree_on_batch(&mut self, name: &'a str, layout: &Layout<Dynamic>) -> Result<()> {
        let (other, model) = self.batch.get_or_insert((name, *layout));
        let counts =
            |layout: &Layout<Dynamic>| (layout.batch_rank, layout.batch.map(|axis| axis.len));
        ensure!(
            counts(layout) == counts(model),
            BatchCount,
            "expected the batch counts of {other}, which has {model}, found {layout}"
        );
        Ok(())
    }

    fn agree_on_subset(&mut self, name: &'a str, subset: Option<&'a Subset<M>>) -> Result<()> {
        let (other, model) = *self.subset.get_or_insert((name, subset));
        let found = match (model, subset) {
            (None, None) => return Ok(()),
            (Some(model), Some(own)) if own.has_the_items_of(model) => return Ok(()),
            (Some(_), Some(_)) => "another subset",
            (None, Some(_)) => "a subset of them",
            (Some(_), None) => "all items",
        };
        Err(error!(BatchCount, "expected the items that {other} takes, found {found}"))
    }
}

/// Returns the layout that counts the argument's items, if it has to have one for each.
fn check<'a, T: Scalar, M: Memory>(
    Parameter { kind, shape, stored, .. }: &Parameter,
    argument: &'a Argument<M>,
) -> Result<Option<&'a Layout<Dynamic>>> {
    let (wanted, items) = match (kind, &argument.data) {
        (Kind::Scalar, Data::Number(_)) if argument.element == T::ELEMENT => return Ok(None),
        (Kind::Scalar, _) => ("a number", None),
        (Kind::Input, Data::View(view)) => ("a view", Some(&view.layout)),
        (Kind::Input, _) => ("a view", None),
        (Kind::Shared, Data::View(view)) if view.layout.batch_rank == 0 => {
            ("a view", Some(&view.layout))
        }
        (Kind::Shared, _) => ("a view with no batch axes", None),
        (Kind::Output, Data::View(view)) if view.writable => {
            ("a writable view", Some(&view.layout))
        }
        (Kind::Output, _) => ("a writable view", None),
        (Kind::Reduced(_) | Kind::Places, Data::View(view))
            if view.writable && view.layout.batch_rank == 0 =>
        {
            ("a writable view", Some(&view.layout))
        }
        (Kind::Reduced(_) | Kind::Places, _) => ("a writable view with no batch axes", None),
        (Kind::Gathered, Data::Indexed { map, .. }) => ("a gather", Some(&map.table.layout)),
        (Kind::Gathered, _) => ("a gather through an index map", None),
        (Kind::Scattered { .. }, Data::Indexed { vector, map, .. }) if vector.writable => {
            ("a scatter", Some(&map.table.layout))
        }
        (Kind::Scattered { .. }, _) => ("a scatter through an index map", None),
        (Kind::Assembled, Data::Sparse(_, sparse)) => ("a scatter", Some(&sparse.pattern.layout)),
        (Kind::Assembled, _) => ("a scatter through a sparsity pattern", None),
    };
    let element = stored.unwrap_or(T::ELEMENT);
    let items = items.filter(|_| argument.element == element);
    let items = items.ok_or_else(|| {
        error!(Argument, "expected {wanted} of type {}, found {argument:?}", element.name)
    })?;
    let has_items = |shape: &[usize]| extents(items).eq(shape.iter().copied());
    match &argument.data {
        Data::Indexed { vector, map, .. } => {
            // A value may have one axis more than the map's items, for the components.
            let (own, components) = shape.split_at(shape.len().min(items.item_axes().len()));
            ensure!(
                has_items(own) && components.len() <= 1,
                Shape,
                "expected items of shape {shape:?}, found an index map of {items}"
            );
            check_vector(vector, map.table.targets, components, "map")?;
        }
        Data::Sparse(values, sparse) => {
            ensure!(
                has_items(shape),
                Shape,
                "expected items of shape {shape:?}, found a pattern for {items}"
            );
            check_vector(values, sparse.pattern.len, &[], "pattern")?;
        }
        _ if has_items(shape) => {}
        _ => {
            let error = error!(Shape, "expected items of shape {shape:?}, found {items}");
            return Err(
                match matches!(kind, Kind::Input | Kind::Output)
                    && extents(items).skip(1).eq(shape.iter().copied())
                {
                    true => error
                        .with_hint("if the leading axis counts items, say so with `.batched()`"),
                    false => error,
                },
            );
        }
    }
    Ok(Some(items).filter(|items| items.batch_rank > 0 || *kind == Kind::Output))
}

fn check_vector<M: Memory>(
    vector: &AnyView<M>,
    len: usize,
    components: &[usize],
    of: &str,
) -> Result<()> {
    let (found, wanted) = (&vector.layout, || [len].into_iter().chain(components.iter().copied()));
    if found.batch_rank == 0 && extents(found).eq(wanted()) {
        return Ok(());
    }
    let shape = Vec::from_iter(wanted());
    let error = error!(Shape, "expected a vector of shape {shape:?} for the {of}, found {found}");
    Err(match found.batch_rank == 0 && extents(found).eq(wanted().rev()) {
        true => {
            error.with_hint("pass a field that is stored by component as its transpose, `.t()`")
        }
        false => error,
    })
}

fn extents(layout: &Layout<Dynamic>) -> impl Iterator<Item = usize> {
    layout.item_axes().iter().map(|axis| axis.len)
}
