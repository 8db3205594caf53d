//! Packs a block's boundary cells into 26 messages, and unpacks 26 messages into its ghost cells.
//!
//! We always do that in one pass, so HALO_PACKING and HALO_PACKING_FUSED are the same here.

use std::ops::Range;

use teamblas::{Array, TeamKernel, parallel_for};

use crate::common::device::{input, output, threads};
use crate::common::prelude::*;
use crate::common::side;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Comm_HALO_PACKING", MILLION, 200, |size| Box::new(Halo::new(size))).exact(),
    Entry::new("Comm_HALO_PACKING_FUSED", MILLION, 200, |size| Box::new(Halo::new(size))).exact(),
];

/// It mirrors `VARIABLES` in `halo_packing.cu`.
pub(super) const VARIABLES: usize = 3;

/// So many cells along each axis, with a ghost at each end.
pub(super) struct Halo(usize);

pub(super) struct Message {
    pub(super) direction: [isize; 3],
    /// Its part of the lists of cells.
    cells: Range<usize>,
    /// Its part of a buffer, which holds one variable after another.
    pub(super) values: Range<usize>,
}

impl Halo {
    pub(super) fn new(size: usize) -> Self {
        Self(side(size as f64))
    }

    /// In plain loops.
    pub(super) fn pack(&self, data: &mut Data) {
        let ([outgoing, _, fields], [send, _]) = (slices(&mut data.reals), slices(&mut data.ints));
        for Message { cells, values, .. } in self.messages() {
            for (values, field) in
                outgoing[values].chunks_mut(cells.len()).zip(fields.chunks(self.cells()))
            {
                pack(values, &send[cells.clone()], field);
            }
        }
    }

    pub(super) fn unpack(&self, data: &mut Data) {
        let ([_, incoming, fields], [_, receive], messages) =
            (slices(&mut data.reals), slices(&mut data.ints), self.messages());
        fields
            .chunks_mut(self.cells())
            .enumerate()
            .for_each(|(v, field)| unpack(&messages, incoming, receive, v, field));
    }

    pub(super) fn cells(&self) -> usize {
        (self.0 + 2).pow(3)
    }

    pub(super) fn ghosts(&self) -> usize {
        self.cells() - self.0.pow(3)
    }

    /// Faces, edges and then corners. Each starts on a cache line.
    pub(super) fn messages(&self) -> Vec<Message> {
        let axes: [&[usize]; 7] = [&[0], &[1], &[2], &[0, 1], &[0, 2], &[1, 2], &[0, 1, 2]];
        let (mut messages, mut cell, mut value) = (Vec::new(), 0, 0);
        for (axes, signs) in
            axes.into_iter().flat_map(|axes| (0..1 << axes.len()).map(move |signs| (axes, signs)))
        {
            let (mut direction, len) = ([0; 3], self.0.pow(3 - axes.len() as u32));
            axes.iter()
                .rev()
                .enumerate()
                .for_each(|(bit, &axis)| direction[axis] = 2 * (signs >> bit & 1) - 1);
            messages.push(Message {
                direction,
                cells: cell..cell + len,
                values: value..value + VARIABLES * len,
            });
            (cell, value) = (cell + len, (value + VARIABLES * len).next_multiple_of(8));
        }
        messages
    }

    /// The cells in a direction: on the boundary at depth 1, and ghosts at depth 0.
    pub(super) fn layer(
        &self,
        direction: [isize; 3],
        depth: usize,
    ) -> impl Iterator<Item = i32> + use<> {
        let m = self.0 + 2;
        let [is, js, ks] = direction.map(|step| {
            [depth..depth + 1, 1..m - 1, m - 1 - depth..m - depth][(step + 1) as usize].clone()
        });
        ks.flat_map(move |k| js.clone().map(move |j| j + m * k))
            .flat_map(move |row| is.clone().map(move |i| (i + m * row) as i32))
    }
}

fn pack(values: &mut [f64], cells: &[i32], field: &[f64]) {
    values.iter_mut().zip(cells).for_each(|(value, &cell)| *value = field[cell as usize]);
}

fn unpack(
    messages: &[Message],
    incoming: &[f64],
    receive: &[i32],
    variable: usize,
    field: &mut [f64],
) {
    for Message { cells, values, .. } in messages {
        let values = &incoming[values.start + variable * cells.len()..];
        receive[cells.clone()]
            .iter()
            .zip(values)
            .for_each(|(&cell, value)| field[cell as usize] = *value);
    }
}

impl Kernel for Halo {
    fn counts(&self) -> Counts {
        Counts {
            size: self.0.pow(3),
            flops: 0,
            bytes_moved: 120 * self.ghosts(),
            bytes_allocated: 24 * self.cells() + 56 * self.ghosts(),
        }
    }

    fn data(&self) -> Result<Data> {
        let (messages, cells) = (self.messages(), self.cells());
        let list = |depth| {
            fill::collect(
                self.ghosts(),
                messages.iter().flat_map(|message| self.layer(message.direction, depth)),
            )
        };
        let (len, fields) = (
            messages[25].values.end,
            fill::from_fn(VARIABLES * cells, |i| (i % cells + i / cells) as f64),
        );
        Ok(Data {
            ints: vec![list(1)?, list(0)?],
            ..Data::new([fill::ramp(len, 0.2), fill::ramp(len, 0.1), fields])?
        })
    }

    fn plain(&self, data: &mut Data) {
        self.pack(data);
        self.unpack(data);
    }

    /// A variable is unpacked right after it is packed, while the cells beside its ghosts are in the cache.
    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let ([mut outgoing, incoming, fields], [send, receive], messages) =
            (slices(&mut data.reals), slices(&mut data.ints), self.messages());
        let mut variables: Vec<_> =
            fields.chunks_mut(self.cells()).map(|field| (field, Vec::new())).collect();
        for Message { cells, values, .. } in messages.iter().rev() {
            let own =
                outgoing.split_off_mut(values.start..).expect("the buffer holds every message");
            for ((_, parts), part) in variables.iter_mut().zip(own.chunks_mut(cells.len())) {
                parts.push((part, &send[cells.clone()]));
            }
        }
        clock.repeat(cpu, || {
            parallel_for(cpu, 0..VARIABLES, &mut variables[..], |v, (field, parts)| {
                parts.iter_mut().for_each(|(part, cells)| pack(part, cells, field));
                unpack(&messages, incoming, receive, v, field);
            })
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([outgoing, incoming, fields], [send, receive]) =
            (arrays(&mut data.reals), arrays(&mut data.ints));
        let [pack, unpack] = ["pack", "unpack"]
            .map(|name| TeamKernel::new(gpu, include_str!("halo_packing.cu"), name));
        let table: Vec<_> = self
            .messages()
            .iter()
            .flat_map(|it| [it.cells.start, it.cells.len(), it.values.start].map(|x| x as i32))
            .collect();
        let table = Array::from_slice(gpu, &table, [26, 3])?;
        // SAFETY: the lists name cells, no ghost is named twice, and the table is that of the buffers.
        clock.repeat(gpu, || unsafe {
            pack.launch(
                threads(self.ghosts()),
                [table.view().into(), input(send), input(fields), output(outgoing)],
            )?;
            unpack.launch(
                threads(self.ghosts()),
                [table.view().into(), input(receive), output(fields), input(incoming)],
            )
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        let messages =
            self.messages().into_iter().map(|message| &data.reals[0].as_slice()[message.values]);
        data.reals[2].as_slice().chunks(self.cells()).chain(messages).map(Checksum::of).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn messages_that_come_back_make_it_periodic(variant: &Variant) -> Result<()> {
        for kernel @ Halo(n) in [1, 7].map(Halo) {
            let (mut data, messages, m) = (perturbed(&kernel, 0.0, 1.0)?, kernel.messages(), n + 2);
            let [[.., given], [outgoing, ..]] = run::<3>(variant, &kernel, &mut data)?;
            for sent in &messages {
                let opposite = messages
                    .iter()
                    .find(|other| other.direction == sent.direction.map(|step| -step))
                    .unwrap();
                data.reals[1].as_mut_slice()[opposite.values.clone()]
                    .copy_from_slice(&outgoing[sent.values.clone()]);
            }
            let [_, [.., found]] = run::<3>(variant, &kernel, &mut data)?;
            let inside = |i: usize| {
                (0..3)
                    .map(|axis| m.pow(axis))
                    .map(|step| ((i / step % m + n - 1) % n + 1) * step)
                    .sum::<usize>()
            };
            assert_eq!(
                found,
                Vec::from_iter((0..found.len()).map(|i| given[i - i % m.pow(3) + inside(i)]))
            );
        }
        Ok(())
    }
    on_every_variant!(messages_that_come_back_make_it_periodic);
}
