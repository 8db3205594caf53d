//! Which entries go where.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::backend::Lists;
use crate::error::{Result, ensure, error};

/// A `HaloPattern` lists the entries of a vector that one rank sends to its neighbours, and those that it receives into.
///
/// A *rank* is a process, or any other holder of one part of a mesh. The entries that it receives are its *ghosts*, which
/// are copies of entries that other ranks own, and together they are its *halo*.
///
/// The k-th entry that one rank sends to another lands in the k-th that the other receives from it. A rank may be
/// its own neighbour, and may be named many times; all that it gets is one message.
///
/// Nothing is checked until the pattern is used. [`HaloPacker`](crate::HaloPacker) has an example, and with the feature
/// `mpi` so has `HaloExchange`.
#[derive(Clone, Debug)]
pub struct HaloPattern {
    pub(crate) len: usize,
    pub(crate) fields: usize,
    /// The indices sent to each rank, and those received from it.
    pub(crate) sides: [BTreeMap<i32, Vec<usize>>; 2],
}

/// One rank's part of a buffer, in elements. It is not empty.
#[derive(Clone)]
pub(crate) struct Message {
    pub(crate) rank: i32,
    pub(crate) values: Range<usize>,
}

/// The outgoing messages and the incoming ones, each in the order of their ranks, which is that of their values.
pub(crate) type Messages = [Vec<Message>; 2];

impl HaloPattern {
    /// Makes a pattern with no messages yet, for one vector of `len` entries, ghosts included. That length must be below
    /// 2^32.
    pub fn new(len: usize) -> Self {
        Self { len, fields: 1, sides: Default::default() }
    }

    /// Makes the pattern exchange the same entries of `fields` vectors at once, which are then passed as a batch.
    pub fn fields(&mut self, fields: usize) -> &mut Self {
        self.fields = fields;
        self
    }

    /// Adds entries to those that are sent to `rank`.
    pub fn send(&mut self, rank: i32, indices: impl IntoIterator<Item = usize>) -> &mut Self {
        self.sides[0].entry(rank).or_default().extend(indices);
        self
    }

    /// Adds entries to those that are overwritten by what `rank` sends.
    pub fn receive(&mut self, rank: i32, indices: impl IntoIterator<Item = usize>) -> &mut Self {
        self.sides[1].entry(rank).or_default().extend(indices);
        self
    }

    /// Checks all that this rank can by itself, and gives the packer's lists and the messages.
    pub(crate) fn laid_out<T>(&self) -> Result<(Lists, Messages)> {
        let Self { len, fields, .. } = *self;
        ensure!(
            u32::try_from(len).is_ok(),
            Overflow,
            "expected fewer than 2^32 entries, found {len}"
        );
        ensure!(
            (1..=1 << 20).contains(&fields),
            Shape,
            "expected 1 to 2^20 fields, found {fields}"
        );
        let (mut lists, mut messages) =
            (Lists { fields, sides: Default::default() }, Messages::default());
        for ((neighbours, list), messages) in
            self.sides.iter().zip(&mut lists.sides).zip(&mut messages)
        {
            for (&rank, indices) in neighbours.iter().filter(|(_, indices)| !indices.is_empty()) {
                if let Some(index) = indices.iter().find(|&&index| index >= len) {
                    return Err(error!(
                        OutOfBounds,
                        "expected indices below {len}, found {index} for rank {rank}"
                    ));
                }
                let bytes = indices.len().saturating_mul(fields * size_of::<T>());
                ensure!(
                    i32::try_from(bytes).is_ok(),
                    Overflow,
                    "expected a message below 2 GiB, found {bytes} bytes for rank {rank}"
                );
                let start = list.indices.len() * fields;
                list.push(indices.iter().map(|&index| index as u32), fields);
                messages.push(Message { rank, values: start..list.indices.len() * fields });
            }
        }
        let mut ghosts = lists.sides[1].indices.clone();
        ghosts.sort_unstable();
        match ghosts.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(error!(Overlap, "index {} is received twice", pair[0])),
            None => Ok((lists, messages)),
        }
    }
}
