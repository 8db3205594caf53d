//! Machine code for a chain's nests.
//!
//! Each lane of a vector takes one turn of a nest's innermost loop, so there is nothing to vectorise: a scalar
//! instruction becomes one vector instruction. A nest becomes a [`Sweep`], `allocate.rs` gives its values registers, and
//! `emit.rs` writes its loops through the [`Assembler`](assembler::Assembler) of the processor.

mod allocate;
mod arm;
mod assembler;
mod emit;
mod prefetch;
mod sweep;
mod translate;
mod transpose;
#[cfg(target_arch = "x86_64")]
mod x86;

use self::assembler::{Assembler, Target};
pub(super) use self::sweep::{Pool, Sweep};
use super::layout::{Layout, Share};
use crate::backend::cpu::Isa;
use crate::backend::cpu::executable::Executable;
use crate::ir::Port;
use crate::ir::loops::Nest;

/// One function of the code.
pub(super) struct Function<'a> {
    pub(super) tasks: Vec<Task<'a>>,
    /// If it takes one plane, the bytes that it prefetches from the planes' cursor.
    pub(super) fetched: Option<usize>,
}

/// What a function does to a block of items.
pub(super) enum Task<'a> {
    /// Nests whose addresses are those of [`Layout::placed`].
    Compute(&'a [Nest]),
    /// Transposes a whole block of items, with no gaps between them, from their port to the lanes of this buffer.
    /// If that has room for one plane, it takes the plane that the port's pointer is at.
    Read(Port, usize),
    Write(Port, usize),
}

/// The code of a kernel.
pub(super) struct Code {
    pub(super) executable: Executable,
    /// Where each function starts in it. Items that are too short to transpose get none.
    pub(super) functions: Vec<Option<usize>>,
    /// The room that it needs after the scratch, for what does not fit in registers.
    pub(super) spill_bytes: usize,
}

/// The code prefetches the `fetched` shares, and its constants are added to `pool`.
/// Gives `None` if this processor has no assembler, or the system refuses to run
/// new code.
pub(super) fn compile(
    isa: Isa,
    layout: &Layout,
    functions: &[Function],
    fetched: &[Share],
    pool: &mut Pool,
) -> Option<Code> {
    let element = layout.element();
    let mut assembler: Box<dyn Assembler> = match isa {
        #[cfg(target_arch = "x86_64")]
        Isa::Avx512 | Isa::Avx2 => Box::new(x86::X86::new(isa, element)),
        Isa::Neon if !cfg!(windows) => Box::new(arm::Arm::new(element)),
        _ => return None,
    };
    let target = assembler.target();
    let mut of_function = |own: &Function| {
        Vec::from_iter(own.tasks.iter().flat_map(|task| sweeps(task, layout, target, pool)))
    };
    let (mut sweeps, mut once) =
        (Vec::from_iter(functions.iter().map(&mut of_function)), Vec::new());
    for (function, own) in functions.iter().zip(&mut sweeps) {
        match function.fetched {
            Some(bytes) => prefetch::spread(
                &[Share { cursor: layout.plane_cursor(), bytes: 0..bytes }],
                own.iter_mut().collect(),
            ),
            None => once.extend(own),
        }
    }
    prefetch::spread(fetched, once);

    let mut spill_bytes = 0;
    let function = |sweeps: &Vec<Sweep>| {
        (!sweeps.is_empty()).then(|| {
            let start = assembler.enter();
            for sweep in sweeps {
                spill_bytes =
                    spill_bytes.max(emit::sweep(&mut *assembler, sweep, layout.spill_start()));
            }
            assembler.leave();
            start
        })
    };
    let functions = sweeps.iter().map(function).collect();
    let executable = Executable::written(assembler.code().len(), |pages| {
        pages.copy_from_slice(assembler.code());
        true
    })?;
    Some(Code { executable, functions, spill_bytes })
}

fn sweeps(task: &Task, layout: &Layout, target: Target, pool: &mut Pool) -> Vec<Sweep> {
    match *task {
        Task::Compute(nests) => {
            nests.iter().map(|nest| translate::nest(nest, layout, target, pool)).collect()
        }
        Task::Read(port, buffer) => transpose::block(layout, target, port, buffer, true),
        Task::Write(port, buffer) => transpose::block(layout, target, port, buffer, false),
    }
}
