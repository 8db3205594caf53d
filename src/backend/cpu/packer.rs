//! Packing and unpacking a halo in host memory.

use super::Cpu;
use crate::argument::AnyView;
use crate::backend::packer::{PIECE, Piece, Term};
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

struct Shared<T>([*mut T; 2]);

// SAFETY: no two threads write one place, or read one that is written.
unsafe impl<T: Element> Sync for Shared<T> {}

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
        let (list, field_step, stride) = (
            &self.lists.sides[side],
            view.layout.batch[0].stride,
            view.layout.item_axes()[0].stride,
        );
        let starts = &Shared([view.first.cast(), self.buffers[side].as_mut_slice().as_mut_ptr()]);
        if pass == Pass::Add {
            let terms = &*self.terms.get_or_insert_with(|| list.terms());
            self.cpu.share_out(terms.len(), CYCLES * fields, |tasks| {
                // A thread has the indices whose first terms are its tasks.
                let rounded = |at: usize| {
                    terms.partition_point(|term| at > 0 && term.index <= terms[at - 1].index)
                };
                let [vectors, buffer] = starts.0;
                for &Term { index, start, step } in &terms[rounded(tasks.start)..rounded(tasks.end)]
                {
                    for field in 0..fields {
                        // SAFETY: the caller vouches for the index, and the buffer has each field of each entry.
                        unsafe {
                            let own = vectors
                                .offset(index as isize * stride + field as isize * field_step);
                            *own = *own + *buffer.add(start + field * step);
                        }
                    }
                }
            });
            return Ok(());
        }
        let cycles = CYCLES * PIECE.min(list.indices.len() / list.pieces.len().max(1) + 1);
        self.cpu.share_out(list.pieces.len() * fields, cycles, |tasks| {
            // A thread tends to have the same field in both passes, and so to find the ghosts in its cache.
            for (field, piece) in
                tasks.map(|task| (task / list.pieces.len(), task % list.pieces.len()))
            {
                let (Piece { first, len, start, step }, [vectors, buffer]) =
                    (list.pieces[piece], starts.0);
                let vector = vectors.wrapping_offset(field as isize * field_step);
                for (at, &index) in (start + field * step..).zip(&list.indices[first..][..len]) {
                    // SAFETY: the caller vouches for the index, and the buffer has each field of each entry.
                    unsafe {
                        let (own, sent) = (vector.offset(index as isize * stride), buffer.add(at));
                        if packs { *sent = *own } else { *own = *sent }
                    }
                }
            }
        });
        Ok(())
    }
}
