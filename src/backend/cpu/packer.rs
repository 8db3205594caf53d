//! Packing and unpacking a halo in host memory.

use super::Cpu;
use crate::argument::AnyView;
use crate::backend::{GAP, Packer};
use crate::error::Result;
use crate::scalar::Element;
use crate::view::{Host, HostBuffer};

/// About what it takes to move one value from a scattered place.
const CYCLES: usize = 4;

pub(super) struct HostPacker<T> {
    cpu: Cpu,
    lists: [Vec<u32>; 2],
    buffers: [HostBuffer<T>; 2],
    fields: usize,
}

struct Shared<T>([*mut T; 2]);

// SAFETY: no two threads write one place, or read one that is written.
unsafe impl<T: Element> Sync for Shared<T> {}

impl<T: Element> HostPacker<T> {
    pub(super) fn new(cpu: &Cpu, lists: [Vec<u32>; 2], fields: usize) -> Result<Self> {
        let buffers = [
            HostBuffer::zeros(lists[0].len() * fields)?,
            HostBuffer::zeros(lists[1].len() * fields)?,
        ];
        Ok(Self { cpu: cpu.clone(), lists, buffers, fields })
    }
}

impl<T: Element> Packer<T, Host> for HostPacker<T> {
    fn buffers(&mut self) -> Result<[&mut [T]; 2]> {
        Ok(self.buffers.each_mut().map(HostBuffer::as_mut_slice))
    }

    #[allow(private_interfaces)]
    unsafe fn run(&mut self, view: &AnyView<Host>, packs: bool) -> Result<()> {
        let (side, fields) = (usize::from(!packs), self.fields);
        let (list, step, stride) =
            (&self.lists[side], view.layout.batch[0].stride, view.layout.item_axes()[0].stride);
        let starts = &Shared([view.first.cast(), self.buffers[side].as_mut_slice().as_mut_ptr()]);
        self.cpu.share_out(list.len(), CYCLES * fields, |entries| {
            let [vectors, buffer] = starts.0;
            for (entry, &index) in
                entries.clone().zip(&list[entries]).filter(|&(_, &index)| index != GAP)
            {
                for field in 0..fields {
                    // SAFETY: the caller vouches for the index, and the buffer has each field of each entry.
                    unsafe {
                        let own = vectors.offset(index as isize * stride + field as isize * step);
                        let sent = buffer.add(entry * fields + field);
                        if packs { *sent = *own } else { *own = *sent }
                    }
                }
            }
        });
        Ok(())
    }
}
