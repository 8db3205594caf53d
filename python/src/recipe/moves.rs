//! The steps of a recipe that only move entries, on the CPU. Unlike the library's copy, these can change the precision.

use std::cmp::Reverse;

/// The entries of a tile: an extent and a stride in elements for its two batch axes, its rows and its columns.
#[derive(Clone, Copy)]
pub struct Entries {
    pub first: *mut u8,
    pub axes: [(usize, isize); 4],
    /// The size of each real number, and how many of those an element has.
    pub real_bytes: usize,
    pub parts: usize,
}

/// An extent, and the strides of the source and of the target in real numbers.
type Loop = (usize, [isize; 2]);

/// # Safety
/// Both must be live and aligned, with the same extents and parts, and `to` must overlap neither itself nor `from`.
pub unsafe fn copy(from: Entries, to: Entries) {
    if from.axes.iter().any(|&(len, _)| len == 0) {
        return;
    }
    let parts = from.parts as isize;
    let mut loops: [Loop; 5] = std::array::from_fn(|axis| match from.axes.get(axis) {
        Some(&(len, stride)) => (len, [stride * parts, to.axes[axis].1 * parts]),
        None => (from.parts, [1, 1]),
    });
    // The innermost loop comes last. It has the least strides, and takes in all those that continue it.
    loops.sort_unstable_by_key(|&(len, [from, to])| {
        (len > 1, Reverse(from.unsigned_abs() + to.unsigned_abs()))
    });
    for outer in (0..4).rev() {
        let (len, strides) = loops[4];
        if loops[outer].1 == strides.map(|stride| stride * len as isize) {
            loops[4].0 *= std::mem::replace(&mut loops[outer].0, 1);
        }
    }
    // SAFETY: both sides are live with the same extents and do not overlap, and those are the types of these sizes.
    unsafe {
        match (from.real_bytes, to.real_bytes) {
            (4, 4) => convert(from.first.cast(), to.first.cast(), loops, |x: f32| x),
            (4, _) => convert(from.first.cast(), to.first.cast(), loops, |x: f32| f64::from(x)),
            (_, 4) => convert(from.first.cast(), to.first.cast(), loops, |x: f64| x as f32),
            _ => convert(from.first.cast(), to.first.cast(), loops, |x: f64| x),
        }
    }
}

/// # Safety
/// As for [`copy`].
unsafe fn convert<A: Copy, B>(
    from: *const A,
    to: *mut B,
    loops: [Loop; 5],
    change: impl Fn(A) -> B,
) {
    let turns = |axis: usize, [from, to]: [isize; 2]| {
        let (len, strides) = loops[axis];
        (0..len as isize).map(move |turn| [from + turn * strides[0], to + turn * strides[1]])
    };
    let starts = turns(0, [0; 2])
        .flat_map(|at| turns(1, at))
        .flat_map(|at| turns(2, at))
        .flat_map(|at| turns(3, at));
    // SAFETY: the loops visit each entry of both once.
    starts.for_each(|start| unsafe {
        if loops[4].1 == [1, 1] {
            let (from, to) = (from.offset(start[0]), to.offset(start[1]));
            (0..loops[4].0).for_each(|k| to.add(k).write(change(*from.add(k))));
        } else {
            turns(4, start)
                .for_each(|[source, target]| to.offset(target).write(change(*from.offset(source))));
        }
    });
}

/// Makes each entry zero whose column is not past its row.
///
/// # Safety
/// They must be live, and nothing else may be using them.
pub unsafe fn clear_lower(x: Entries) {
    let ([outer, inner, rows, cols], bytes) = (x.axes, x.real_bytes * x.parts);
    let items = (0..outer.0 as isize)
        .flat_map(|i| (0..inner.0 as isize).map(move |j| i * outer.1 + j * inner.1));
    // SAFETY: each run lies within a row or a column of an item, and bytes of zero make the number 0.
    let clear = |offset: isize, len: usize| unsafe {
        x.first.offset(offset * bytes as isize).write_bytes(0, len * bytes)
    };
    items.for_each(|item| {
        let at = |row: usize, col: usize| item + row as isize * rows.1 + col as isize * cols.1;
        if rows.1 == 1 {
            (0..cols.0.min(rows.0)).for_each(|col| clear(at(col, col), rows.0 - col));
        } else if cols.1 == 1 {
            (0..rows.0).for_each(|row| clear(at(row, 0), cols.0.min(row + 1)));
        } else {
            (0..rows.0)
                .for_each(|row| (0..cols.0.min(row + 1)).for_each(|col| clear(at(row, col), 1)));
        }
    });
}
