//! Packing and unpacking messages with no MPI.

use teamblas::{Array, ErrorKind, Executor, HaloBuffers, HaloPacker, HaloPattern, Result, copy};

use crate::harness::{Group, add_tests, assert_refused};

pub fn add<E: Executor>(group: &mut Group<E>) {
    add_tests!(group: a_message_has_one_field_after_another, a_bad_pattern_or_view_is_refused);
}

fn a_message_has_one_field_after_another(exec: &impl Executor) -> Result<()> {
    let (owned, lens, mut rng) =
        (50, [(-3, 700), (0, 0), (8, 1), (9, 256)], fastrand::Rng::with_seed(1));
    let len = owned + lens.iter().map(|(_, len)| len).sum::<usize>();
    for (fields, buffers) in
        [(1, HaloBuffers::Host), (6, HaloBuffers::Host), (5, HaloBuffers::Device)]
    {
        let (mut pattern, mut ghosts, mut sent) =
            (HaloPattern::new(len), (owned..len).rev(), Vec::new());
        for (rank, count) in lens {
            let indices = Vec::from_iter((0..count).map(|_| rng.usize(..owned)));
            pattern
                .fields(fields)
                .send(rank, indices.clone())
                .receive(rank, ghosts.by_ref().take(count));
            sent.push((rank, indices));
        }
        // The fields are interleaved.
        let mut expected = Vec::from_iter((0..len * fields).map(|at| at as f64));
        let mut u = Array::from_slice(exec, &expected, (len, [fields]))?;
        let mut packer = HaloPacker::new(exec, &pattern, buffers)?;
        packer.pack(u.view().permute([1, 0])?)?;
        if buffers == HaloBuffers::Host {
            let [outgoing, incoming] = packer.messages()?;
            assert!(outgoing.keys().eq(&[-3, 8, 9]));
            for (rank, indices) in sent.iter().filter(|(_, indices)| !indices.is_empty()) {
                let values = (0..fields)
                    .flat_map(|field| indices.iter().map(move |i| (i * fields + field) as f64));
                assert_eq!(*outgoing[rank], Vec::from_iter(values));
            }
            incoming
                .into_iter()
                .for_each(|(rank, message)| message.copy_from_slice(outgoing[&rank]));
        } else {
            let [outgoing, incoming] = packer.message_views()?;
            incoming
                .into_iter()
                .try_for_each(|(rank, message)| copy(exec, outgoing[&rank].view(), message))?;
        }
        packer.unpack(u.view_mut().permute([1, 0])?)?;
        for (ghost, index) in (owned..len).rev().zip(sent.iter().flat_map(|(_, indices)| indices)) {
            expected.copy_within(index * fields..(index + 1) * fields, ghost * fields);
        }
        assert!(u.to_vec()? == expected, "{fields} fields, {buffers:?}");

        // Only the CPU can give the messages in the other form too.
        let other = match buffers {
            HaloBuffers::Host => packer.message_views().map(drop),
            _ => packer.messages().map(drop),
        };
        let is_gpu = exec.to_string().starts_with("cuda");
        assert_eq!(other.err().map(|error| error.kind()), is_gpu.then_some(ErrorKind::WrongDevice));
    }
    Ok(())
}

fn a_bad_pattern_or_view_is_refused<E: Executor>(exec: &E) -> Result<()> {
    let packer =
        |pattern: &HaloPattern| HaloPacker::<i32, E>::new(exec, pattern, HaloBuffers::Host);
    assert_refused!(packer(HaloPattern::new(3).send(1, [3])), OutOfBounds, "below 3, found 3");
    assert_refused!(packer(HaloPattern::new(3).receive(1, [2]).receive(2, [2])), Overlap, "twice");

    let mut u = Array::from_slice(exec, &[7; 2], [2])?;
    assert_refused!(
        packer(HaloPattern::new(3).receive(0, [0]))?.unpack(u.view_mut()),
        Shape,
        "(1, [3])"
    );
    let mut idle = packer(&HaloPattern::new(2))?;
    idle.pack(u.view())?;
    idle.unpack(u.view_mut())?;
    assert!(idle.messages()?.iter().all(|side| side.is_empty()) && u.to_vec()? == [7; 2]);
    Ok(())
}
