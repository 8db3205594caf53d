//! The passes that go round the blocks of a run: the ends of scatters, and the assembly of sparse matrices.

use std::ops::Range;
use std::sync::Arc;

use super::indexed::Field;
use crate::backend::cpu::indexing::scatter_order;
use crate::backend::cpu::{Cpu, limits};
use crate::error::Result;
use crate::indices::{END, HEAD, HUB, Indices, ScatterOrder, Sparse};
use crate::ir::Float;
use crate::reducer::{Sum, tree};
use crate::view::Host;

/// The map's order for chunks of so many items, or for one thread.
pub(super) fn order_for(
    cpu: &Cpu,
    map: &Indices<Host>,
    chunk: Option<usize>,
) -> Result<Arc<ScatterOrder<Host>>> {
    let Some(chunk) = chunk else { return Ok(map.order.clone()) };
    map.chunked_orders.get_or_make(chunk, || {
        let table = &map.table;
        let taken = map.subset.as_ref().map(|own| table.indices_of(&own.items)).transpose()?;
        let indices = taken.as_deref().unwrap_or(table.indices.as_slice());
        scatter_order(cpu, indices, &table.layout, table.targets, Some(chunk)).map(Arc::new)
    })
}

/// # Safety
/// The vector must be writable, and have so many targets.
pub(super) unsafe fn clear<R: Float>(cpu: &Cpu, field: Field<R>, targets: usize) {
    let field = &field;
    // SAFETY: each thread has its own targets.
    cpu.share_out(targets, field.width, |own| unsafe {
        field.clear(own.start as u32, own.len() as u32)
    });
}

/// Adds the values that have waited. If the scatter overwrites, it also clears the targets that no entry names.
///
/// # Safety
/// The vector must be writable, and fit the order's map.
pub(super) unsafe fn finish<R: Float>(
    cpu: &Cpu,
    field: Field<R>,
    order: &ScatterOrder<Host>,
    waiting: &[R],
    overwrites: bool,
) {
    let [targets, starts, slots] =
        [&order.targets, &order.starts, &order.slots].map(|own| order.section(own));
    let (field, (awaited, unnamed)) = (&field, targets.split_at(order.awaited()));
    cpu.share_out(
        awaited.len(),
        field.width * (8 + 4 * slots.len() / awaited.len().max(1)),
        |own| {
            field.each_real(|real, reals| {
                for listed in own.clone() {
                    let slots = &slots[starts[listed] as usize..starts[listed + 1] as usize];
                    let mut value = |k: usize| waiting[slots[k] as usize * field.width + real];
                    // SAFETY: the target is within the vector, and only this thread has it.
                    let sum = unsafe { &mut *reals.at(awaited[listed]) };
                    *sum = match slots.len() {
                        len @ ..=HUB => (0..len).map(value).fold(*sum, |sum, value| sum + value),
                        len => {
                            (if overwrites { R::zero() } else { *sum })
                                + tree(0..len, &Sum, &mut value)
                        }
                    };
                }
            })
        },
    );
    if overwrites {
        cpu.share_out(unnamed.len(), 2 * field.width, |own| {
            // SAFETY: each target is within the vector, and only this thread has it.
            unnamed[own].iter().for_each(|&target| unsafe { field.clear(target, 1) })
        });
    }
}

/// Adds the matrices of one wave of items to the values of a sparse matrix.
///
/// # Safety
/// The values must be writable, and fit the pattern.
pub(super) unsafe fn assemble<R: Float>(
    cpu: &Cpu,
    values: Field<R>,
    sparse: Sparse<Host>,
    wave: Range<usize>,
    matrices: &[R],
) {
    let (values, rows, columns) = (&values, &sparse.pattern.rows, &sparse.pattern.columns);
    let (links, [height, width]) =
        (sparse.pattern.links.as_slice(), [rows.entries(), columns.entries()]);
    let (start, end) = (wave.start * height, wave.end * height);
    cpu.share_out(end - start, width * limits::ASSEMBLY_CYCLES, |own| {
        for head in
            (start + own.start..start + own.end).filter(|&position| links[position] & HEAD != 0)
        {
            let (first, row) = sparse.row(rows.target(head).expect("a head is not skipped"));
            let next = |&position: &usize| {
                Some((links[position] & END) as usize).filter(|&next| next < end)
            };
            for i in std::iter::successors(Some(head), next) {
                let entries =
                    matrices[(i - start) * width * values.width..].chunks_exact(values.width);
                for (j, entry) in (i / height * width..).zip(entries).take(width) {
                    let Some(column) = columns.target(j) else { continue };
                    let at = first + row.partition_point(|&own| (own as usize) < column);
                    let is_negated = rows.is_negated(i) != columns.is_negated(j);
                    values.each_real(|real, reals| {
                        // SAFETY: the row has this column, and only this thread has the row.
                        let sum = unsafe { &mut *reals.at(at as u32) };
                        *sum = *sum + if is_negated { -entry[real] } else { entry[real] };
                    });
                }
            }
        }
    });
}
