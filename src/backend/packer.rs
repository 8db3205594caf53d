//! What packing a halo asks of an executor.

use crate::argument::AnyView;
use crate::error::Result;
use crate::view::Memory;

/// The most entries of a piece. `halo.cu` is given this.
pub(super) const PIECE: usize = 256;

/// What goes into the outgoing buffer, and what comes out of the incoming one.
#[allow(missing_debug_implementations)]
pub struct Lists {
    pub(crate) fields: usize,
    pub(crate) sides: [List; 2],
}

/// The messages of one buffer, one after another. Each has the entries of its first field, then those of its second, and so on.
#[derive(Default)]
pub(crate) struct List {
    pub(crate) indices: Vec<u32>,
    pub(super) pieces: Vec<Piece>,
}

/// Some consecutive entries of one message. `Piece` in `halo.cu` mirrors it.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// Where its indices start, and how many they are.
    pub(super) first: usize,
    pub(super) len: usize,
    /// Where its first field starts in the buffer, and how far it is to the next.
    pub(super) start: usize,
    pub(super) step: usize,
}

/// One entry of a buffer, as [`Piece`] has them. `Term` in `halo_sums.cu` mirrors it.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub(super) index: usize,
    pub(super) start: usize,
    pub(super) step: usize,
}

/// What goes from the fields to a buffer, or back.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "mpi"), allow(dead_code))]
pub enum Pass {
    /// To the outgoing buffer.
    Pack,
    /// From the incoming one.
    Unpack,
    /// To the incoming one, for the way back.
    PackGhosts,
    /// From the outgoing one, adding in the order of the buffer.
    Add,
}

impl Pass {
    /// The buffer that it uses, and whether it fills that.
    pub(super) fn parts(self) -> (usize, bool) {
        (
            matches!(self, Self::Unpack | Self::PackGhosts).into(),
            matches!(self, Self::Pack | Self::PackGhosts),
        )
    }
}

impl List {
    /// All entries by their indices, and those of one index in the order of the buffer.
    pub(super) fn terms(&self) -> Vec<Term> {
        let of_piece = |&Piece { first, len, start, step }: &Piece| {
            (start..).zip(&self.indices[first..][..len]).map(move |(start, &index)| Term {
                index: index as usize,
                start,
                step,
            })
        };
        let mut terms = Vec::from_iter(self.pieces.iter().flat_map(of_piece));
        terms.sort_by_key(|term| term.index);
        terms
    }

    /// Adds a message.
    pub(crate) fn push(&mut self, indices: impl Iterator<Item = u32>, fields: usize) {
        let first = self.indices.len();
        self.indices.extend(indices);
        let step = self.indices.len() - first;
        self.pieces.extend((0..step).step_by(PIECE).map(|done| Piece {
            first: first + done,
            len: PIECE.min(step - done),
            start: first * fields + done,
            step,
        }));
    }
}

/// An outgoing and an incoming buffer, each with its list.
pub trait Packer<T, M: Memory> {
    /// Waits until the executor has finished packing and unpacking.
    fn wait(&self) -> Result<()>;

    /// Where each buffer starts, and its owner if it is in the executor's memory.
    fn buffers(&mut self) -> [(*mut T, Option<&M::Owner>); 2];

    /// # Safety
    /// `fields` must be a view that passed `check_owner`, with one vector for each field, and writable if the
    /// pass changes it. The list must be within those vectors, and the incoming one must name no index twice.
    #[allow(private_interfaces)]
    unsafe fn run(&mut self, fields: &AnyView<M>, pass: Pass) -> Result<()>;
}
