//! Packs a block's boundary cells into 26 messages, and unpacks 26 messages into its ghost cells.

use std::ops::Range;

use teamblas::{HaloBuffers, HaloPacker, HaloPattern};

use crate::common::prelude::*;
use crate::common::{Vector, side};

pub const ENTRIES: &[Entry] = &[
    Entry::new("Comm_HALO_PACKING", MILLION, 200, |size| {
        Box::new(Halo { together: 1, ..Halo::new(size) })
    })
    .exact(),
    Entry::new("Comm_HALO_PACKING_FUSED", MILLION, 200, |size| Box::new(Halo::new(size))).exact(),
];

pub(super) const VARIABLES: usize = 3;

pub(super) struct Halo {
    /// The cells along each axis, besides a ghost at each end.
    n: usize,
    /// The messages of one pass.
    together: usize,
    pub(super) buffers: HaloBuffers,
}

pub(super) struct Message {
    pub(super) direction: [isize; 3],
    /// Its part of the lists of cells.
    cells: Range<usize>,
    /// Its part of a buffer, which holds one variable after another.
    pub(super) values: Range<usize>,
}

impl Halo {
    pub(super) fn new(size: usize) -> Self {
        Self { n: side(size as f64), together: 26, buffers: HaloBuffers::Host }
    }

    /// In plain loops.
    pub(super) fn pack(&self, data: &mut Data) {
        let ([outgoing, _, fields], [send, _]) = (slices(&mut data.reals), slices(&mut data.ints));
        for Message { cells, values, .. } in self.messages() {
            for (values, field) in
                outgoing[values].chunks_mut(cells.len()).zip(fields.chunks(self.cells()))
            {
                values
                    .iter_mut()
                    .zip(&send[cells.clone()])
                    .for_each(|(value, &cell)| *value = field[cell as usize]);
            }
        }
    }

    pub(super) fn unpack(&self, data: &mut Data) {
        let ([_, incoming, fields], [_, receive]) =
            (slices(&mut data.reals), slices(&mut data.ints));
        for Message { cells, values, .. } in self.messages() {
            for (values, field) in
                incoming[values].chunks(cells.len()).zip(fields.chunks_mut(self.cells()))
            {
                values
                    .iter()
                    .zip(&receive[cells.clone()])
                    .for_each(|(value, &cell)| field[cell as usize] = *value);
            }
        }
    }

    /// Like upstream, it waits after each pass that packs, and after the last that unpacks.
    fn portable<E: Executor>(&self, Run { exec, data, clock }: Run<E>) -> Result<()> {
        let ([outgoing, incoming, fields], messages) = (arrays(&mut data.reals), self.messages());
        let (lists, mut packers) = ([data.ints[0].to_vec()?, data.ints[1].to_vec()?], Vec::new());
        for ranks in Vec::from_iter(0..26).chunks(self.together) {
            let mut pattern = HaloPattern::new(self.cells());
            for &rank in ranks {
                let cells = |side: usize| {
                    lists[side][messages[rank as usize].cells.clone()]
                        .iter()
                        .map(|&cell| cell as usize)
                };
                pattern.fields(VARIABLES).send(rank, cells(0)).receive(rank, cells(1));
            }
            packers.push(HaloPacker::new(exec, &pattern, self.buffers)?);
        }
        self.copy_messages(exec, &mut packers, incoming, true)?;
        let mut fields = fields.view_mut().reshape((VARIABLES, [self.cells()]))?;
        clock.repeat(exec, || {
            for packer in &mut packers {
                packer.pack(fields.view())?;
                exec.synchronize()?;
            }
            packers.iter_mut().try_for_each(|packer| packer.unpack(fields.view_mut()))?;
            exec.synchronize()
        })?;
        self.copy_messages(exec, &mut packers, outgoing, false)
    }

    /// Fills the packers' incoming messages from upstream's buffer, or that from their outgoing ones.
    fn copy_messages<E: Executor>(
        &self,
        exec: &E,
        packers: &mut [HaloPacker<f64, E>],
        buffer: &mut Vector<f64, E::Memory>,
        is_incoming: bool,
    ) -> Result<()> {
        let (messages, mut copy) = (self.messages(), buffer.to_vec()?);
        let part = |rank: i32| messages[rank as usize].values.clone();
        for packer in packers {
            if self.buffers == HaloBuffers::Host {
                for (&rank, own) in &mut packer.messages()?[usize::from(is_incoming)] {
                    let theirs = &mut copy[part(rank)];
                    if is_incoming {
                        own.copy_from_slice(theirs)
                    } else {
                        theirs.copy_from_slice(own)
                    }
                }
                continue;
            }
            for (&rank, own) in &mut packer.message_views()?[usize::from(is_incoming)] {
                let mut both = [own.view_mut(), buffer.view_mut().slice(0, part(rank))?];
                both.rotate_left(is_incoming.into());
                let [from, to] = both;
                teamblas::copy(exec, from.view(), to)?;
            }
        }
        if self.buffers == HaloBuffers::Host { buffer.copy_from_slice(&copy) } else { Ok(()) }
    }

    pub(super) fn cells(&self) -> usize {
        (self.n + 2).pow(3)
    }

    pub(super) fn ghosts(&self) -> usize {
        self.cells() - self.n.pow(3)
    }

    /// Faces, edges and then corners. Each starts on a cache line.
    pub(super) fn messages(&self) -> Vec<Message> {
        let axes: [&[usize]; 7] = [&[0], &[1], &[2], &[0, 1], &[0, 2], &[1, 2], &[0, 1, 2]];
        let (mut messages, mut cell, mut value) = (Vec::new(), 0, 0);
        for (axes, signs) in
            axes.into_iter().flat_map(|axes| (0..1 << axes.len()).map(move |signs| (axes, signs)))
        {
            let (mut direction, len) = ([0; 3], self.n.pow(3 - axes.len() as u32));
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
        let m = self.n + 2;
        let [is, js, ks] = direction.map(|step| {
            [depth..depth + 1, 1..m - 1, m - 1 - depth..m - depth][(step + 1) as usize].clone()
        });
        ks.flat_map(move |k| js.clone().map(move |j| j + m * k))
            .flat_map(move |row| is.clone().map(move |i| (i + m * row) as i32))
    }
}

impl Kernel for Halo {
    fn counts(&self) -> Counts {
        Counts {
            size: self.n.pow(3),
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

    fn configure(&mut self, settings: &Settings) -> bool {
        self.buffers = settings.buffers;
        false
    }

    portable!();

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
        let cases =
            [(1, 26, HaloBuffers::Host), (7, 1, HaloBuffers::Host), (19, 26, HaloBuffers::Device)];
        for (n, together, buffers) in cases {
            let kernel = Halo { n, together, buffers };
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
