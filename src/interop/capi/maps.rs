//! Index maps and sparsity patterns, for the arguments of chains.

#![allow(clippy::missing_safety_doc)] // The header's opening comment has the contract.

use std::any::Any;
use std::ffi::c_int;

use super::array::{Array, check_address, layout_of};
use super::context::Context;
use super::options::at_least;
use super::{create, destroy, guarded, on_executor};
use crate::error::{Result, ensure, error};
use crate::view::{Dynamic, Layout, host_vec};
use crate::{Element, Executor, IndexMap, SparsityPattern, View};

/// For each entry of each item, its place in a vector: a mesh's table of the nodes of each cell, say.
pub struct Map(Box<dyn Any + Send + Sync>);

/// Where the values of a sparse matrix lie, in compressed sparse row form.
pub struct Pattern {
    pattern: Box<dyn Any + Send + Sync>,
    /// The number of its rows, and of its values.
    lens: [usize; 2],
    /// The addresses of its row starts and of its columns.
    tables: [*const i32; 2],
}

/// What a handle holds, if that is in the memory that is wanted.
fn inside<'a, T: Any>(name: &str, handle: Option<&'a (dyn Any + Send + Sync)>) -> Result<&'a T> {
    let handle = handle.ok_or_else(|| error!(Argument, "{name} is null"))?;
    handle.downcast_ref().ok_or_else(|| {
        error!(
            WrongDevice,
            "{name}: it was made for the CPU where this is CUDA, or the other way round"
        )
    })
}

impl Map {
    pub(super) fn on<'a, E: Executor>(
        name: &str,
        map: Option<&'a Self>,
    ) -> Result<&'a IndexMap<E::Memory>> {
        inside(name, map.map(|map| &*map.0))
    }
}

impl Pattern {
    pub(super) fn on<E: Executor>(&self) -> Result<&SparsityPattern<E::Memory>> {
        inside("pattern", Some(&*self.pattern))
    }
}

/// The integers of an array on the host, item by item, and its layout.
///
/// # Safety
/// The array must be live.
unsafe fn integers<T>(
    name: &str,
    array: &Array,
    convert: impl Fn(i64) -> T,
) -> Result<(Vec<T>, Layout<Dynamic>)> {
    let read = || {
        let (element, first) = (array.element()?, array.data.cast::<u8>());
        ensure!(
            [i32::ELEMENT, i64::ELEMENT].contains(&element),
            Argument,
            "expected elements of type i32 or i64, found {}",
            element.name
        );
        ensure!(array.rank()? > 0, Rank, "expected an axis that counts the items");
        let layout = layout_of(&array.axes(1)?, 1)?;
        let mut all = host_vec(layout.len())?;
        if layout.len() > 0 {
            check_address(first, element, true)?;
            // SAFETY: the array is live on the host, its address and layout have been checked, and that is its type.
            unsafe {
                match element.bytes {
                    4 => all.extend(
                        View::<i32, _>::from_parts(first.cast(), layout, &())
                            .to_vec()?
                            .into_iter()
                            .map(|own| convert(own.into())),
                    ),
                    _ => all.extend(
                        View::<i64, _>::from_parts(first.cast(), layout, &())
                            .to_vec()?
                            .into_iter()
                            .map(&convert),
                    ),
                }
            }
        }
        Ok((all, layout))
    };
    read().map_err(|error: crate::Error| error.within(format_args!("{name}")))
}

/// Makes a map into vectors of length `targets`. `indices` is an array of integers on the host, with one axis that counts the
/// items. They count from `base`, which is 0 or 1, and an entry whose index is `base - 1` gathers 0 and scatters nothing.
/// `signs` is null, or an array like `indices` of 1 and -1, by which each entry is multiplied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_create_map(
    ctx: *mut Context,
    map: *mut *mut Map,
    indices: *const Array,
    base: c_int,
    targets: i64,
    signs: *const Array,
) -> c_int {
    // SAFETY: by the header's contract, the context and the arrays are null or live, and the arrays are on the host.
    let make = || unsafe {
        ensure!(base == 0 || base == 1, Argument, "base: expected 0 or 1, found {base}");
        let (targets, indices) = (
            at_least(0, "targets", targets)?,
            Array::at(indices).ok_or_else(|| error!(Argument, "indices is null"))?,
        );
        let (indices, layout) =
            integers("indices", indices, |index| index.saturating_sub(base.into()))?;
        let signs = Array::at(signs)
            .map(|signs| integers("signs", signs, |sign| sign.clamp(-128, 127) as i8))
            .transpose()?;
        let lens = |layout: &Layout<Dynamic>| Vec::from_iter(layout.iter().map(|axis| axis.len));
        let extents = lens(&layout);
        ensure!(
            signs.iter().all(|(_, own)| lens(own) == extents),
            Shape,
            "signs: expected the extents of the indices, {extents:?}"
        );
        on_executor!(ctx, |exec| {
            let map = IndexMap::from_indices(exec, &indices, (extents[0], &extents[1..]), targets);
            let map = map.map_err(|error| {
                if base == 1 {
                    error.with_hint("all of these count from 0, which is 1 less than you do")
                } else {
                    error
                }
            })?;
            Ok(Map(Box::new(match &signs {
                Some((signs, _)) => map.with_signs(exec, signs)?,
                None => map,
            })))
        })
    };
    // SAFETY: by the header's contract, `map` is null or points to a handle that may be written.
    unsafe { create("create_map", "map", map, make) }
}

/// Frees a map, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_destroy_map(map: *mut Map) -> c_int {
    // SAFETY: by the header's contract, `map` is null, or was made by this library and is not used again.
    unsafe { destroy("destroy_map", map) }
}

/// Makes the pattern of a matrix with a row for each target of `rows`, and a column for each target of `columns`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_create_pattern(
    ctx: *mut Context,
    pattern: *mut *mut Pattern,
    rows: *const Map,
    columns: *const Map,
) -> c_int {
    fn make<E: Executor>(exec: &E, [rows, columns]: [Option<&Map>; 2]) -> Result<Pattern> {
        let own = SparsityPattern::new(
            exec,
            Map::on::<E>("rows", rows)?,
            Map::on::<E>("columns", columns)?,
        )?;
        let (tables, values) = ([own.row_starts(), own.columns()], own.columns().len());
        let most = values.max(own.targets());
        ensure!(
            i32::try_from(most).is_ok(),
            Overflow,
            "expected fewer than 2^31 values and columns, found {most}"
        );
        Ok(Pattern {
            tables: tables.map(|table| table.view().as_ptr().cast()),
            lens: [own.row_starts().len() - 1, values],
            pattern: Box::new(own),
        })
    }
    // SAFETY: by the header's contract, the context and the maps are null or live, and the handle is null or writable.
    unsafe {
        create("create_pattern", "pattern", pattern, || {
            on_executor!(ctx, |exec| make(exec, [rows.as_ref(), columns.as_ref()]))
        })
    }
}

/// Gives the numbers of a pattern's rows and values, the place of each row's first value and then the end, and the column of each
/// value. The two tables count from 0, are in the context's memory, and last as long as the pattern.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_get_pattern(
    pattern: *const Pattern,
    rows: *mut i64,
    values: *mut i64,
    row_starts: *mut *const i32,
    columns: *mut *const i32,
) -> c_int {
    guarded("get_pattern", || {
        // SAFETY: by the header's contract, each pointer that is not null is live during the call.
        match unsafe {
            (
                pattern.as_ref(),
                [rows, values].map(|x| x.as_mut()),
                [row_starts, columns].map(|x| x.as_mut()),
            )
        } {
            (Some(pattern), [Some(rows), Some(values)], [Some(row_starts), Some(columns)]) => {
                [*rows, *values] = pattern.lens.map(|len| len as i64);
                [*row_starts, *columns] = pattern.tables;
                Ok(())
            }
            _ => Err(error!(Argument, "an argument is null")),
        }
    })
}

/// Frees a pattern, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn teamblas_destroy_pattern(pattern: *mut Pattern) -> c_int {
    // SAFETY: by the header's contract, `pattern` is null, or was made by this library and is not used again.
    unsafe { destroy("destroy_pattern", pattern) }
}
