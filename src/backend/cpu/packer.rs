//! Packing and unpacking a halo in host memory.

use super::Cpu;
use crate::argument::AnyView;
use crate::backend::packer::{List, PIECE, Piece, Term};
use crate::backend::{Lists, Packer, Pass};
use crate::error::Result;
use crate::scalar::Element;
use crate::view::{Host, HostBuffer};

/// About what it takes to move one value from a scattered place.
const CYCLES: usize = 8;

pub(super) struct HostPacker<T> {
    cpu: Cpu,
    lists: Lists,
    /// Those of the outgoing list, once it has been added.
    terms: Option<Vec<Term>>,
    buffers: [HostBuffer<T>; 2],
}

impl<T: Element> HostPacker<T> {
    pub(super) fn new(cpu: &Cpu, lists: Lists) -> Result<Self> {
        let buffer =
            |side: usize| HostBuffer::zeros(lists.sides[side].indices.len() * lists.fields);
        Ok(Self { cpu: cpu.clone(), buffers: [buffer(0)?, buffer(1)?], lists, terms: None })
    }
}

impl<T: Element> Packer<T, Host> for HostPacker<T> {
    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn buffers(&mut self) -> [(*mut T, Option<&()>); 2] {
        self.buffers.each_mut().map(|buffer| (buffer.as_mut_slice().as_mut_ptr(), Some(&())))
    }

    #[allow(private_interfaces)]
    unsafe fn run(&mut self, view: &AnyView<Host>, pass: Pass) -> Result<()> {
        let ((side, packs), fields) = (pass.parts(), self.lists.fields);
        let (list, buffer) =
            (&self.lists.sides[side], self.buffers[side].as_mut_slice().as_mut_ptr());
        let steps = [view.layout.batch[0].stride, view.layout.item_axes()[0].stride];
        let places = Places { vectors: view.first.cast(), fields, steps, buffer };
        // SAFETY: the caller has checked that the view has every field and index of the list, and this is the list's buffer.
        unsafe {
            match pass {
                Pass::Add => places.add(&self.cpu, self.terms.get_or_insert_with(|| list.terms())),
                _ => places.copy(&self.cpu, list, packs),
            }
        }
        Ok(())
    }
}

/// The vectors and the buffer of one pass. The unsafe methods need both to have all that the list names, and what they write
/// to be writable.
struct Places<T> {
    vectors: *mut T,
    fields: usize,
    /// From one field to the next, and from one index to the next.
    steps: [isize; 2],
    buffer: *mut T,
}

// SAFETY: no two threads write one place, or read one that is written.
unsafe impl<T: Element> Sync for Places<T> {}

impl<T: Element> Places<T> {
    fn entry(&self, field: usize, index: isize) -> *mut T {
        self.vectors.wrapping_offset(field as isize * self.steps[0] + index * self.steps[1])
    }

    /// Adds the buffer's values to their entries, in the order of the terms.
    unsafe fn add(&self, cpu: &Cpu, terms: &[Term]) {
        // A thread has the indices whose first terms are its tasks.
        let rounded =
            |at: usize| terms.partition_point(|term| at > 0 && term.index <= terms[at - 1].index);
        cpu.share_out(terms.len(), CYCLES * self.fields, |tasks| {
            for &Term { index, start, step } in &terms[rounded(tasks.start)..rounded(tasks.end)] {
                for field in 0..self.fields {
                    let own = self.entry(field, index as isize);
                    // SAFETY: the vectors have the index, and the buffer has each field of each term.
                    unsafe { *own = *own + *self.buffer.add(start + field * step) };
                }
            }
        });
    }

    /// Copies the entries to the buffer if it `packs`, and otherwise from it.
    unsafe fn copy(&self, cpu: &Cpu, list: &List, packs: bool) {
        let pieces = list.pieces.len();
        let cycles = CYCLES * PIECE.min(list.indices.len() / pieces.max(1) + 1);
        // A thread tends to have the same field in both passes, and so to find the ghosts in its cache.
        cpu.share_out(pieces * self.fields, cycles, |tasks| {
            for (field, piece) in tasks.map(|task| (task / pieces, task % pieces)) {
                let Piece { first, len, start, step } = list.pieces[piece];
                let (vector, stride, buffer) = (self.entry(field, 0), self.steps[1], self.buffer);
                for (at, &index) in (start + field * step..).zip(&list.indices[first..][..len]) {
                    // SAFETY: the vectors have the index, and the buffer has each field of each entry.
                    unsafe {
                        let (own, sent) = (vector.offset(index as isize * stride), buffer.add(at));
                        if packs { *sent = *own } else { *own = *sent }
                    }
                }
            }
        });
    }
}
