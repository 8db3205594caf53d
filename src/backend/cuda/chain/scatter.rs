//! The passes that go round a chain's kernel: `kernels-cuda/scatter.cu` and `kernels-cuda/assemble.cu`.

use std::ops::Range;

use cudarc::driver::DeviceRepr;

use super::room::{Room, address_of};
use crate::argument::{AnyView, Argument, Data};
use crate::backend::cuda::Device;
use crate::backend::cuda::memory::{self, Allocation};
use crate::backend::cuda::source::Source;
use crate::error::Result;
use crate::indices::{Pattern, Table};
use crate::ir::{Kind, Parameter};
use crate::scalar::ScalarKind;

const THREADS: usize = 256;
/// The entries that one thread clears.
const ENTRIES: usize = 4;
/// A kernel that starts before the one ahead of it has ended keeps that one's small first cache. That slows a second
/// pass of more blocks than this by more than the early start gains. `operators --backend cuda`.
const EARLY_BLOCKS: usize = 2048;

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct ScatterArguments {
    vector: u64,
    strides: [isize; 2],
    waiting: u64,
    /// The targets, the starts and the slots.
    sections: [u64; 3],
    awaited: usize,
    count: usize,
    overwrites: u64,
    blocks_before: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct AssemblyArguments {
    values: u64,
    stride: isize,
    matrices: u64,
    tables: [[u64; 2]; 2],
    /// The links, the starts of the rows, and their columns.
    pattern: [u64; 3],
    positions: [usize; 2],
    blocks_before: usize,
}

// SAFETY: it is plain words in C's layout.
unsafe impl DeviceRepr for ScatterArguments {}
// SAFETY: so is this.
unsafe impl DeviceRepr for AssemblyArguments {}

/// The numbers of an argument that wait in the kernel's buffer.
pub(super) fn waiting_len(parameter: &Parameter, argument: &Argument<Device>) -> usize {
    match (parameter.kind, &argument.data) {
        (Kind::Scattered { atomic: false }, Data::Indexed { vector, map, .. }) => {
            map.order.slots.len() * vector.field_axes()[1].len
        }
        (_, Data::Sparse(_, sparse)) => sparse.pattern.wave_len(),
        _ => 0,
    }
}

pub(super) fn scatter_source(scalar: ScalarKind, components: usize, clears: bool) -> Source {
    let source = Source::new("scatter", scalar, THREADS, 0);
    source.with("COMPONENTS", components).with("CLEARS", clears).with("ENTRIES", ENTRIES)
}

pub(super) fn assembly_source(
    scalar: ScalarKind,
    [height, width]: [usize; 2],
    team: usize,
) -> Source {
    Source::new("assemble", scalar, THREADS, 0)
        .with("HEIGHT", height)
        .with("WIDTH", width)
        .with("TEAM", team)
}

/// The passes over one argument.
pub(super) struct Passes<'a> {
    pub(super) kind: Kind,
    pub(super) argument: &'a Argument<'a, Device>,
    pub(super) room: Room<'a>,
}

impl Passes<'_> {
    /// Clears the vector of an atomic scatter that overwrites.
    ///
    /// # Safety
    /// The argument must have been checked against a parameter of this kind and type, and its room must be in the
    /// buffer and have its [`waiting_len`].
    pub(super) unsafe fn before(&self) -> Result<()> {
        let (Kind::Scattered { atomic: true }, Data::Indexed { vector, map, overwrites: true }) =
            (self.kind, &self.argument.data)
        else {
            return Ok(());
        };
        let arguments = ScatterArguments { count: map.table.targets, ..Default::default() };
        // SAFETY: the vector has these targets.
        unsafe { self.scatter(vector, arguments, true) }
    }

    /// Finishes a scatter in order.
    ///
    /// # Safety
    /// As for [`before`](Self::before).
    pub(super) unsafe fn after(&self) -> Result<()> {
        let (Kind::Scattered { atomic: false }, &Data::Indexed { ref vector, map, overwrites }) =
            (self.kind, &self.argument.data)
        else {
            return Ok(());
        };
        let order = &map.order;
        let section =
            |own: &Range<usize>| order.words.address() + (own.start * size_of::<u32>()) as u64;
        let arguments = ScatterArguments {
            waiting: self.room.address,
            sections: [&order.targets, &order.starts, &order.slots].map(section),
            awaited: order.awaited(),
            count: if overwrites { order.targets.len() } else { order.awaited() },
            overwrites: overwrites.into(),
            ..Default::default()
        };
        // SAFETY: the order's targets are within the vector, and its slots within the room.
        unsafe { self.scatter(vector, arguments, false) }
    }

    /// Adds a wave's matrices to a sparse one, if these items end a wave.
    ///
    /// # Safety
    /// As for [`before`](Self::before).
    pub(super) unsafe fn after_items(&self, items: Range<usize>) -> Result<()> {
        let Data::Sparse(values, sparse) = &self.argument.data else { return Ok(()) };
        let Pattern { rows, columns, wave, links, repeats_columns, .. } = sparse.pattern;
        if !items.end.is_multiple_of(*wave) && items.end < rows.items() {
            return Ok(());
        }
        let sides = [rows.entries(), columns.entries()];
        let positions = [items.start - items.start % wave, items.end].map(|item| item * sides[0]);
        let arguments = |blocks_before| AssemblyArguments {
            values: values.first.addr() as u64,
            stride: values.field_axes()[0].stride,
            matrices: self.room.address,
            tables: [rows, columns].map(|table: &Table<Device>| table.buffers().map(address_of)),
            pattern: [links, sparse.row_starts, sparse.columns].map(Allocation::address),
            positions,
            blocks_before,
        };
        // Two threads of a team must not have one column of an item.
        let team = if *repeats_columns { 1 } else { sides[1].next_power_of_two().min(32) };
        let blocks = ((positions[1] - positions[0]) * team).div_ceil(THREADS);
        // SAFETY: the values fit the pattern, and the room has a wave's matrices.
        unsafe { self.launch(&assembly_source(self.room.scalar, sides, team), blocks, arguments) }
    }

    /// # Safety
    /// The pass must stay within the vector and the room.
    unsafe fn scatter(
        &self,
        vector: &AnyView<Device>,
        arguments: ScatterArguments,
        clears: bool,
    ) -> Result<()> {
        let (first, axes) = (vector.first.addr() as u64, vector.field_axes());
        let blocks = (arguments.count * axes[1].len).div_ceil(if clears {
            THREADS * ENTRIES
        } else {
            THREADS
        });
        let source = scatter_source(self.room.scalar, axes[1].len, clears);
        let source = if blocks > EARLY_BLOCKS && !clears { source.launched_late() } else { source };
        let arguments = |blocks_before| ScatterArguments {
            vector: first,
            strides: axes.map(|axis| axis.stride),
            blocks_before,
            ..arguments
        };
        // SAFETY: these are the scatter kernel's arguments, and they keep it within the vector and the room.
        unsafe { self.launch(&source, blocks, arguments) }
    }

    /// # Safety
    /// `arguments` must be the kernel's, which must stay within the argument and the room.
    unsafe fn launch<A: DeviceRepr>(
        &self,
        source: &Source,
        blocks: usize,
        arguments: impl Fn(usize) -> A,
    ) -> Result<()> {
        if blocks == 0 {
            return Ok(());
        }
        let (kernel, stream) =
            (self.room.cuda.0.gpu.kernels.get(source)?, &self.room.cuda.0.stream);
        let owners = |is_written| {
            self.argument.owners().filter(move |own| own.1 == is_written).map(|own| own.0)
        };
        let (reads, writes) =
            (Vec::from_iter(owners(false).chain(self.room.buffer)), Vec::from_iter(owners(true)));
        // SAFETY: the arguments are the kernel's, and it touches only the buffers that are ordered here.
        memory::in_order(stream, &reads, &writes, || unsafe {
            kernel.launch(stream, blocks, arguments)
        })
    }
}
