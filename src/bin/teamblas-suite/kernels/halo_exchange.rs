//! Exchanges a block's boundary with its 26 neighbours in a periodic grid of ranks, or only sends the messages.
//!
//! The library always packs in one pass, so HALO_EXCHANGE and HALO_EXCHANGE_FUSED are the same here.

use super::halo_packing::Halo;
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Comm_HALO_EXCHANGE", MILLION, 200, |size| {
        Box::new(Exchange { halo: Halo::new(size), packs: true })
    })
    .exact()
    .with_mpi(),
    Entry::new("Comm_HALO_EXCHANGE_FUSED", MILLION, 200, |size| {
        Box::new(Exchange { halo: Halo::new(size), packs: true })
    })
    .exact()
    .with_mpi(),
    Entry::new("Comm_HALO_SENDRECV", MILLION, 200, |size| {
        Box::new(Exchange { halo: Halo::new(size), packs: false })
    })
    .exact()
    .with_mpi(),
];

struct Exchange {
    halo: Halo,
    packs: bool,
}

impl Kernel for Exchange {
    fn counts(&self) -> Counts {
        Counts {
            bytes_moved: if self.packs { 168 } else { 48 } * self.halo.ghosts(),
            ..self.halo.counts()
        }
    }

    fn data(&self) -> Result<Data> {
        self.halo.data()
    }

    fn plain(&self, data: &mut Data) {
        if self.packs {
            self.halo.pack(data);
        }
        let [outgoing, incoming, _] = slices(&mut data.reals);
        self.send_and_receive(outgoing, incoming);
        if self.packs {
            self.halo.unpack(data);
        }
    }

    fn configure(&mut self, settings: &Settings) -> bool {
        self.halo.configure(settings)
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        match self.packs {
            true => data.reals[2].as_slice().chunks(self.halo.cells()).map(Checksum::of).sum(),
            false => self
                .halo
                .messages()
                .into_iter()
                .map(|message| Checksum::of(&data.reals[1].as_slice()[message.values]))
                .sum(),
        }
    }
}

#[cfg(not(feature = "mpi"))]
impl Exchange {
    fn send_and_receive(&self, _: &[f64], _: &mut [f64]) {
        unreachable!("the runner leaves these kernels out")
    }

    fn portable<E: Executor>(&self, _: Run<E>) -> Result<()> {
        unreachable!("the runner leaves these kernels out")
    }
}

#[cfg(feature = "mpi")]
mod with_mpi {
    use mpi::request::{WaitGuard, scope};
    use mpi::topology::SimpleCommunicator;
    use mpi::traits::{Communicator, Destination, Source};
    use teamblas::{HaloExchange, HaloPattern, Transport};

    use super::super::halo_packing::VARIABLES;
    use super::*;
    use crate::ranks::{self, Place};

    /// The ranks along each axis, as near to a cube as their prime factors allow.
    fn grid_of(mut ranks: usize) -> [usize; 3] {
        let mut grid = [1; 3];
        while let Some(prime) = (2..=ranks)
            .rev()
            .find(|&p| ranks.is_multiple_of(p) && (2..p).all(|d| !p.is_multiple_of(d)))
        {
            grid.sort_unstable();
            (grid[0], ranks) = (grid[0] * prime, ranks / prime);
        }
        grid
    }

    /// The rank one step in each direction.
    pub(super) fn neighbours() -> impl Fn([isize; 3]) -> i32 {
        let Place { rank, count } = ranks::world();
        let grid @ [x, y, _] = grid_of(count);
        move |direction| {
            let along = |(axis, stride): (usize, usize)| {
                (rank / stride + grid[axis]).wrapping_add_signed(direction[axis]) % grid[axis]
                    * stride
            };
            [1, x, x * y].into_iter().enumerate().map(along).sum::<usize>() as i32
        }
    }

    fn opposite(direction: [isize; 3]) -> [isize; 3] {
        direction.map(|step| -step)
    }

    impl Exchange {
        /// A message is tagged with the direction in which it travels.
        pub(super) fn send_and_receive(&self, outgoing: &[f64], mut incoming: &mut [f64]) {
            let (world, messages, neighbour) =
                (SimpleCommunicator::world(), self.halo.messages(), neighbours());
            let tag = |[x, y, z]: [isize; 3]| (13 + x + 3 * y + 9 * z) as i32;
            scope(|scope| {
                let mut requests = Vec::new();
                for message in messages.iter().rev() {
                    let part = &mut incoming
                        .split_off_mut(message.values.start..)
                        .expect("the buffer holds it")[..message.values.len()];
                    let source = world.process_at_rank(neighbour(message.direction));
                    requests.push(WaitGuard::from(source.immediate_receive_into_with_tag(
                        scope,
                        part,
                        tag(opposite(message.direction)),
                    )));
                }
                for message in &messages {
                    let target = world.process_at_rank(neighbour(message.direction));
                    requests.push(WaitGuard::from(target.immediate_send_with_tag(
                        scope,
                        &outgoing[message.values.clone()],
                        tag(message.direction),
                    )));
                }
            });
        }

        pub(super) fn portable<E: Executor>(
            &self,
            Run { exec, data, clock }: Run<E>,
        ) -> Result<()> {
            let ([outgoing, incoming, fields], halo, neighbour) =
                (arrays(&mut data.reals), &self.halo, neighbours());
            let (mut pattern, messages) = (
                HaloPattern::new(if self.packs { halo.cells() } else { outgoing.len() }),
                halo.messages(),
            );
            // What leaves in one direction arrives from the opposite one.
            for sent in &messages {
                let received = messages
                    .iter()
                    .find(|other| other.direction == opposite(sent.direction))
                    .expect("each has one");
                let [to, from] = [sent, received].map(|message| neighbour(message.direction));
                let layer =
                    |direction, depth| halo.layer(direction, depth).map(|cell| cell as usize);
                match self.packs {
                    true => pattern
                        .fields(VARIABLES)
                        .send(to, layer(sent.direction, 1))
                        .receive(from, layer(received.direction, 0)),
                    false => {
                        pattern.send(to, sent.values.clone()).receive(from, received.values.clone())
                    }
                };
            }
            let mut exchange = HaloExchange::with_buffers(
                exec,
                &SimpleCommunicator::world(),
                &pattern,
                Transport::TwoSided,
                halo.buffers,
            )?;
            if self.packs {
                return clock.repeat(exec, || {
                    exchange.exchange(fields.view_mut().reshape((VARIABLES, [halo.cells()]))?)?;
                    exec.synchronize()
                });
            }
            // As upstream's, this kernel starts and ends with its messages in their buffers.
            exchange.pack(outgoing.view())?;
            clock.repeat(exec, || exchange.transfer())?;
            exchange.unpack(incoming.view_mut())
        }
    }
}

#[cfg(all(test, feature = "mpi"))]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::ranks;
    use crate::testing::mpirun::on_ranks;

    /// Upstream's ranks all have the same data, so its checksums cannot tell them apart.
    fn values_come_from_the_right_ranks(variant: &Variant) {
        ranks::join();
        let (own, neighbour) = (ranks::world().rank as i32, with_mpi::neighbours());
        for kernel in [(1, true), (125, true), (125, false)]
            .map(|(size, packs)| Exchange { halo: Halo::new(size), packs })
        {
            let (halo, value, mut data) = (
                &kernel.halo,
                |rank: i32, i: usize| f64::from(rank) + 8.0 * i as f64,
                kernel.data().unwrap(),
            );
            data.reals.iter_mut().for_each(|array| {
                array.as_mut_slice().iter_mut().enumerate().for_each(|(i, x)| *x = value(own, i))
            });
            variant.run(&kernel, &mut data, 2).unwrap();
            let messages = halo.messages();
            for message in &messages {
                let sent = messages
                    .iter()
                    .find(|other| other.direction == message.direction.map(|step| -step))
                    .unwrap();
                let cells = halo.layer(message.direction, 0).zip(halo.layer(sent.direction, 1));
                let places: Vec<_> = match kernel.packs {
                    true => cells
                        .flat_map(|(to, from)| {
                            (0..3).map(move |v| {
                                [to, from].map(|cell| cell as usize + v * halo.cells())
                            })
                        })
                        .collect(),
                    false => {
                        message.values.clone().zip(sent.values.clone()).map(Into::into).collect()
                    }
                };
                for [to, from] in places {
                    assert_eq!(
                        data.reals[1 + usize::from(kernel.packs)].as_slice()[to],
                        value(neighbour(message.direction), from)
                    );
                }
            }
        }
    }

    #[test]
    fn on_the_host() {
        let variants = [Variant::BaseSeq, Variant::Rayon(Cpu::new())];
        on_ranks("kernels::halo_exchange::tests::on_the_host", |_| {
            variants.iter().for_each(values_come_from_the_right_ranks)
        });
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn gpu_cuda() {
        on_ranks("kernels::halo_exchange::tests::gpu_cuda", |_| {
            values_come_from_the_right_ranks(&Variant::Cuda(Cuda::new(0).unwrap()))
        });
    }
}
