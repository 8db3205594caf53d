//! The halo exchange, on 1, 2 and 4 ranks.

#[path = "common/mpirun.rs"]
mod mpirun;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;

use fastrand::Rng;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use mpirun::{on_counts, on_ranks};
use teamblas::{
    Array, C64, Cpu, Element, ErrorKind, Executor, HaloBuffers, HaloExchange, HaloPattern,
    Reference, Result, Transport,
};

const TRANSPORTS: [Transport; 2] = [Transport::TwoSided, Transport::OneSided];

/// Every rank draws the same links. Some are empty or one-way, some repeat a pair, and some ranks own nothing.
fn random_links<T: Element>(
    exec: &impl Executor,
    world: &SimpleCommunicator,
    seed: u64,
    of: fn(usize) -> T,
    ways: &[(Transport, HaloBuffers)],
) -> Result<()> {
    let (mut rng, me, fields) = (Rng::with_seed(seed), world.rank(), 1 + seed as usize % 3);
    let owned = Vec::from_iter((0..world.size()).map(|_| [0, 5, 300][rng.usize(..3)]));
    let (mut links, mut len) = (Vec::new(), owned[me as usize]);
    for _ in 0..rng.usize(..12) {
        let [from, to] = [(); 2].map(|()| rng.i32(0..world.size()));
        let count = [0, 1, 7, 40_000][rng.usize(..4)] * usize::from(owned[from as usize] > 0);
        links.push((
            from,
            to,
            Vec::from_iter((0..count).map(|_| rng.usize(..owned[from as usize]))),
        ));
        len += if to == me { count } else { 0 };
    }
    // The ghosts are filled from the last one back.
    let (mut pattern, mut sources) =
        (HaloPattern::new(len), Vec::from_iter((0..len).map(|i| (me, i))));
    let mut ghosts = (0..len).rev();
    for (from, to, indices) in &links {
        if *from == me {
            pattern.send(*to, indices.iter().copied());
        }
        for (&index, ghost) in indices.iter().filter(|_| *to == me).zip(&mut ghosts) {
            pattern.receive(*from, [ghost]);
            sources[ghost] = (*from, index);
        }
    }

    for &(transport, buffers) in ways {
        let mut halo =
            HaloExchange::with_buffers(exec, world, pattern.fields(fields), transport, buffers)?;
        for round in 0..3 {
            // The fields are interleaved.
            let values = |(rank, i): (i32, usize)| {
                (0..fields).map(move |field| of(((i * 3 + field) * 3 + round) * 4 + rank as usize))
            };
            let mut u = Array::from_slice(
                exec,
                &Vec::from_iter((0..len).flat_map(|i| values((me, i)))),
                (len, [fields]),
            )?;
            halo.exchange(u.view_mut().permute([1, 0])?)?;
            assert!(
                u.to_vec()? == Vec::from_iter(sources.iter().copied().flat_map(values)),
                "seed {seed}, {transport:?}"
            );
        }
    }
    Ok(())
}

/// Every rank draws the same owners and ghosts. The values are of many sizes, so that the order of a sum shows.
fn ghosts_are_added_to_their_owners(
    exec: &impl Executor,
    world: &SimpleCommunicator,
    seed: u64,
    ways: &[(Transport, HaloBuffers)],
) -> Result<()> {
    let (mut rng, me, ranks) = (Rng::with_seed(seed), world.rank() as usize, world.size() as usize);
    let (count, fields) = ([1, 30, 9000][seed as usize % 3], 1 + seed as usize % 2 * 4);
    let indices = Vec::from_iter((0..count).map(|_| rng.u64(..)));
    let mut held = vec![[Vec::new(), Vec::new()]; ranks];
    for &index in &indices {
        // With several ranks, the last owns nothing. A rank may have a ghost of its own entry, or two of one entry.
        held[rng.usize(..(ranks - 1).max(1))][0].push(index);
        (0..rng.usize(..5)).for_each(|_| held[rng.usize(..ranks)][1].push(index));
    }
    held.iter_mut().flatten().for_each(|list| rng.shuffle(list));
    let value = |rank: usize, place: usize, field: usize| {
        f64::from((rank * 7 + place * 3 + field) as u32 % 23).exp()
    };
    let ([owned, ghosts], all) = (&held[me], held[me].concat());
    let mut terms = HashMap::<u64, Vec<_>>::new();
    for (rank, [owned, ghosts]) in held.iter().enumerate() {
        owned
            .iter()
            .enumerate()
            .for_each(|(place, &index)| terms.entry(index).or_default().insert(0, (rank, place)));
        (owned.len()..)
            .zip(ghosts)
            .for_each(|(place, &index)| terms.entry(index).or_default().push((rank, place)));
    }
    let table = |entry: &dyn Fn(usize, usize) -> f64| {
        Vec::from_iter((0..fields * all.len()).map(|at| entry(at % all.len(), at / all.len())))
    };
    let sum = |place: usize, field: usize| {
        terms[&all[place]].iter().map(|&(rank, place)| value(rank, place, field)).sum()
    };

    let mut pattern = HaloPattern::from_global_indices(world, owned, ghosts)?;
    for &(transport, buffers) in ways {
        let mut halo =
            HaloExchange::with_buffers(exec, world, pattern.fields(fields), transport, buffers)?;
        let mut u = Array::from_slice(
            exec,
            &table(&|place, field| value(me, place, field)),
            (fields, [all.len()]),
        )?;
        halo.add_to_owners(u.view_mut())?;
        assert!(
            u.to_vec()?
                == table(&|place, field| if place < owned.len() {
                    sum(place, field)
                } else {
                    value(me, place, field)
                })
        );

        let mut has_worked = false;
        halo.pack(u.view())?;
        assert!(halo.unpack(u.view_mut()).is_err());
        halo.transfer_while(|| {
            has_worked = true;
            Ok(())
        })?;
        halo.unpack(u.view_mut())?;
        assert!(has_worked && u.to_vec()? == table(&sum), "seed {seed}, {transport:?}");
    }
    Ok(())
}

fn faults_on_the_way_back_reach_the_other_ranks(
    exec: &impl Executor,
    world: &SimpleCommunicator,
) -> Result<()> {
    let (me, size) = (world.rank() as u64, world.size() as u64);
    let refusal = |owned: &[u64], ghosts: &[u64]| {
        HaloPattern::from_global_indices(world, owned, ghosts).unwrap_err().to_string()
    };
    assert!(
        refusal(&[me], &[77][..usize::from(me == 0)])
            .contains("no rank owns index 77, of which rank 0")
    );
    assert!(
        refusal(&[me, 0][..1 + usize::from(me + 1 == size)], &[])
            .contains("index 0 is owned twice")
    );

    let ring = HaloPattern::from_global_indices(world, &[me], &[(me + 1) % size])?;
    for transport in TRANSPORTS {
        // Rank 0 passes too short a vector, and the owner of its ghost hears of it.
        let (mut halo, mut u) = (
            HaloExchange::new(exec, world, &ring, transport)?,
            Array::from_slice(exec, &[1.0, 2.0], [2])?,
        );
        let outcome = halo.add_to_owners(u.view_mut().slice(0, ..if me == 0 { 1 } else { 2 })?);
        assert_eq!(
            (outcome.is_ok(), u.to_vec()?),
            (me > 1, vec![if me > 1 { 3.0 } else { 1.0 }, 2.0])
        );

        // Work that fails or panics leaves no neighbour waiting.
        halo.pack_ghosts(u.view())?;
        let outcome = halo.transfer_while(|| u.view().slice(0, ..3).map(drop));
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::OutOfBounds);
        let work = || if me == 0 { resume_unwind(Box::new(())) } else { Ok(()) };
        assert_eq!(
            catch_unwind(AssertUnwindSafe(|| halo.transfer_while(work).unwrap())).is_err(),
            me == 0
        );
        halo.exchange(u.view_mut())?;
    }
    Ok(())
}

fn faults_reach_the_other_ranks(exec: &impl Executor, world: &SimpleCommunicator) -> Result<()> {
    let (me, last) = (world.rank(), world.size() - 1);
    let (next, previous) = ((me + 1) % world.size(), (me + last) % world.size());
    let ring = HaloPattern::new(3).send(next, [0]).receive(previous, [1]).clone();
    type Spoil = fn(&mut HaloPattern, i32) -> &mut HaloPattern;
    let faults: [(Spoil, &str); 6] = [
        (|pattern, _| pattern.send(9, [0]), "found 9"),
        (|pattern, _| pattern.receive(-1, [2]), "found -1"),
        (|pattern, me| pattern.send(me, [3]), "expected indices below 3, found 3"),
        (|pattern, me| pattern.receive(me, [1]), "index 1 is received twice"),
        (|pattern, me| pattern.receive(me, [2]), "which sends"),
        (|pattern, _| pattern.fields(0), "found 0"),
    ];
    for transport in TRANSPORTS {
        for (spoil, cause) in faults {
            let mut pattern = ring.clone();
            if me == last {
                spoil(&mut pattern, me);
            }
            let error = HaloExchange::<f64, _>::new(exec, world, &pattern, transport)
                .unwrap_err()
                .to_string();
            assert!(
                error.starts_with(&format!("halo exchange: rank {last}: "))
                    && error.contains(cause),
                "{error}"
            );
        }

        // Rank 0 passes too short a vector. Its successor hears of it, and the next exchange is sound.
        let (mut halo, own) = (HaloExchange::new(exec, world, &ring, transport)?, [me, -1, -1]);
        let mut u = Array::from_slice(exec, &own, [3])?;
        let outcome = halo
            .exchange(u.view_mut().slice(0, ..if me == 0 { 2 } else { 3 })?)
            .map_err(|error| error.kind());
        match me {
            0 | 1 => assert_eq!(
                (outcome, u.to_vec()?),
                (Err([ErrorKind::Shape, ErrorKind::Mpi][me as usize]), own.into())
            ),
            _ => assert_eq!(outcome, Ok(())),
        }
        assert!(me > 1 || halo.unpack(u.view_mut()).is_err());
        halo.exchange(u.view_mut())?;
        assert_eq!(u.to_vec()?, [me, previous, -1]);

        // What is packed stays so, and can be unpacked into another vector.
        let mut other = Array::zeros(exec, [3])?;
        halo.pack(u.view())?;
        u.copy_from_slice(&[7; 3])?;
        halo.transfer()
            .and_then(|()| halo.transfer())
            .and_then(|()| halo.unpack(other.view_mut()))?;
        assert_eq!(other.to_vec()?, [0, previous, 0]);
    }
    let mixed = HaloExchange::<f64, _>::new(exec, world, &ring, TRANSPORTS[me as usize % 2]);
    assert_eq!(mixed.is_err(), last > 0);
    Ok(())
}

fn every_type(
    exec: &impl Executor,
    world: &SimpleCommunicator,
    ways: &[(Transport, HaloBuffers)],
) -> Result<()> {
    (0..6).try_for_each(|seed| {
        ghosts_are_added_to_their_owners(exec, world, seed, ways)?;
        random_links(exec, world, seed, |x| x as f64, ways)?;
        random_links(exec, world, 6 + seed, |x| x as u8, ways)?;
        random_links(exec, world, 12 + seed, |x| C64::new(x as f64, -(x as f64)), ways)
    })
}

fn everything(exec: &impl Executor, world: &SimpleCommunicator) -> Result<()> {
    every_type(exec, world, &TRANSPORTS.map(|transport| (transport, HaloBuffers::Host)))?;
    faults_on_the_way_back_reach_the_other_ranks(exec, world)?;
    faults_reach_the_other_ranks(exec, world)
}

#[test]
fn on_the_host() {
    on_ranks("on_the_host", |world| {
        everything(&Cpu::new(), &world)
            .and_then(|()| everything(&Reference::new(), &world))
            .unwrap()
    });
}

#[test]
fn a_rank_does_not_wait_for_the_work_of_a_late_neighbour() {
    on_counts(&[2], "a_rank_does_not_wait_for_the_work_of_a_late_neighbour", |world| {
        // The ranks signal by files, since any call of MPI would move the messages. If one is stuck, `mpirun` ends the job.
        let (me, cpu, own) = (world.rank(), Cpu::new(), tempfile::tempdir().unwrap());
        let folder = match me {
            0 => own.path().to_str().unwrap().as_bytes().to_vec(),
            _ => world.process_at_rank(0).receive_vec().0,
        };
        if me == 0 {
            world.process_at_rank(1).send(&folder[..]);
        }
        let folder = PathBuf::from(String::from_utf8(folder).unwrap());
        let signal = |name| std::fs::write(folder.join(name), "").unwrap();
        let wait_for = |name| {
            while !folder.join(name).exists() {
                std::thread::yield_now();
            }
        };

        let pattern = HaloPattern::new(200).send(1 - me, 0..100).receive(1 - me, 100..200).clone();
        let mut halo = HaloExchange::new(&cpu, &world, &pattern, Transport::TwoSided).unwrap();
        let mut u = Array::from_slice(&cpu, &[f64::from(me); 200], [200]).unwrap();
        halo.pack(u.view()).unwrap();
        if me == 1 {
            signal("outside MPI");
            wait_for("started");
        } else {
            wait_for("outside MPI");
        }
        let work = || {
            if me == 0 {
                signal("started")
            } else {
                wait_for("ended")
            }
            Ok(())
        };
        halo.transfer_while(work).unwrap();
        if me == 0 {
            signal("ended");
        }
        halo.unpack(u.view_mut()).unwrap();
        assert_eq!(u.to_vec().unwrap()[100..], [f64::from(1 - me); 100]);
        world.barrier();
    });
}

#[test]
#[cfg(feature = "cuda")]
#[ignore = "needs a GPU"]
fn gpu_exchanges() {
    on_ranks("gpu_exchanges", |world| {
        everything(&teamblas::Cuda::new(0).unwrap(), &world).unwrap()
    });
}

#[test]
#[cfg(feature = "cuda")]
#[ignore = "needs a GPU, and an MPI that knows CUDA"]
fn aware_mpi_sends_messages_that_are_on_the_device() {
    on_ranks("aware_mpi_sends_messages_that_are_on_the_device", |world| {
        let gpu = teamblas::Cuda::new(0).unwrap();
        every_type(&gpu, &world, &[(Transport::TwoSided, HaloBuffers::Device)]).unwrap();
        let (idle, buffers) = (HaloPattern::new(1), HaloBuffers::Device);
        let error =
            HaloExchange::<f64, _>::with_buffers(&gpu, &world, &idle, Transport::OneSided, buffers);
        assert!(error.unwrap_err().to_string().contains("TwoSided"));
    });
}
