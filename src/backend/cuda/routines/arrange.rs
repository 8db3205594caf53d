//! How a job is laid over a block: the size of a team, the items of a block, and their shared memory.

use super::shape::{Fastest, Form, Shape};
use crate::backend::cuda::driver::Card;
use crate::descriptor::{Content, Part, Routine, SLOTS};
use crate::scalar::ScalarKind;

/// A block of small teams has this many threads, unless their items would take more than
/// `BLOCK_BYTES`. `solvers --backend cuda`.
const THREADS: usize = 128;
const BLOCK_BYTES: usize = 36 << 10;

/// The team for an item that stays in global memory.
const LARGE_TEAM: usize = 256;

/// A thread that eliminates takes as many rows as fit in this, or one. `solvers --backend cuda`.
const ROWS_BYTES: usize = 128;

/// The most that a thread holds in registers. `kernels-cuda/pivot.cuh` mirrors it.
const REGISTER_BYTES: usize = 512;

/// LU goes by panels if a row has more entries than the first, or has more bytes than the second and
/// the rows fill most of a warp. `kernels-cuda/eliminate.cuh` mirrors them.
const UNROLLED_COLS: usize = 32;
const PANEL_ROW_BYTES: usize = 144;

/// It then has a warp for an item of up to this many bytes, and four for four times as many. Such
/// blocks have half the usual threads. `solvers --backend cuda`.
const WARP_ITEM_BYTES: usize = 16 << 10;

/// A dot product or norm of more entries than this is read straight from global memory.
const STAGED_SUM: usize = 32;

/// The teams' own exchanges take no more shared memory than this.
const RESERVED_BYTES: usize = 1 << 10;

const WARP: usize = 32;

/// One operand's place in shared memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub(super) offset_bytes: usize,
    /// The elements from row to row, from column to column, and from item to item.
    pub(super) strides: [usize; 2],
    pub(super) step: usize,
    pub(super) items: usize,
}

#[derive(Debug)]
pub(super) struct Arrangement {
    pub(super) team: usize,
    pub(super) items: usize,
    /// `None` for a slot that stays in global memory.
    pub(super) tiles: [Option<Tile>; SLOTS],
    pub(super) shared_bytes: usize,
    /// The scalars of global memory that a block needs.
    pub(super) workspace: usize,
}

fn eliminates(routine: Routine) -> bool {
    matches!(
        routine,
        Routine::Lu
            | Routine::Solve
            | Routine::Invert
            | Routine::Determinant
            | Routine::LogDeterminant
    )
}

/// Whether it factors a first operand of these extents by panels.
fn takes_panels(routine: Routine, scalar: ScalarKind, [m, n, _]: [usize; 3]) -> bool {
    eliminates(routine)
        && routine != Routine::Invert
        && (n > UNROLLED_COLS || (m > WARP / 2 && n * scalar.bytes() > PANEL_ROW_BYTES))
}

/// The threads that one item can use well, from the extents of its slots. It is a power of two.
pub(in crate::backend::cuda) fn team_size(
    routine: Routine,
    scalar: ScalarKind,
    extents: [[usize; 3]; SLOTS],
) -> usize {
    let [m, n, _] = extents[0];
    let entries: usize = extents.iter().map(|extents| extents.iter().product::<usize>()).sum();
    let threads = match routine {
        _ if takes_panels(routine, scalar, extents[0]) => {
            match (entries * scalar.bytes()).div_ceil(WARP_ITEM_BYTES) {
                ..=1 => WARP,
                2..=4 => 4 * WARP,
                _ => LARGE_TEAM,
            }
        }
        _ if eliminates(routine) => {
            let row_bytes = (n * scalar.bytes()).max(1);
            let rows = (ROWS_BYTES / row_bytes).max(1);
            if row_bytes > REGISTER_BYTES {
                LARGE_TEAM
            } else {
                m.div_ceil(rows).max(entries / 256)
            }
        }
        Routine::Dot | Routine::Norm => {
            // A sum across warps costs more than many more terms for each thread. `solvers dot --backend cuda`.
            if m * n <= STAGED_SUM { 1 } else { (m * n / 16).min(WARP).max(m * n / 128) }
        }
        _ if routine.is_spectral() && m.min(n) <= 4 => 1,
        // Jacobi's method has work for a thread on each pair of columns. Larger items are so few to a multiprocessor that
        // they need more. `solvers eigh svd --backend cuda`.
        _ if routine.is_spectral() && m.min(n) <= WARP => m.min(n).div_ceil(2),
        _ if routine.is_spectral() => m.min(n),
        // A step of these has only a few diagonals, a block or the right-hand sides to share out.
        Routine::BandLu { .. } | Routine::BandCholesky { .. } => m / 4,
        Routine::BandLuSolve { .. } => (m / 4).max(extents[2][1]),
        Routine::BandCholeskySolve { .. } => (m / 4).max(extents[1][1]),
        Routine::TridiagonalSolve => extents[3][1],
        Routine::BlockLu | Routine::BlockLuSolve { .. } => n,
        Routine::Product => (extents[2][0] * extents[2][1] / 8).max(entries / 32),
        _ if entries * scalar.bytes() <= REGISTER_BYTES => 1,
        _ => extents.iter().flatten().copied().max().unwrap_or(1),
    };
    threads.clamp(1, LARGE_TEAM).next_power_of_two()
}

impl Arrangement {
    /// Whether a block takes one set of items through its shared memory. Otherwise it takes many in turn.
    pub(super) fn is_staged(&self) -> bool {
        self.tiles.iter().any(Option::is_some)
    }

    pub(super) fn new(shape: &Shape, card: Card) -> Self {
        let mut team = team_size(shape.routine, shape.scalar, shape.forms.map(|form| form.extents));
        if matches!(shape.routine, Routine::Dot | Routine::Norm)
            && shape.forms[0].len() > STAGED_SUM
        {
            let items = if team > WARP { 1 } else { THREADS / team };
            return Self { team, items, tiles: [None; SLOTS], shared_bytes: 0, workspace: 0 };
        }
        // A block is whole warps, so larger items need larger teams. A team's size affects its bits, so
        // it must not depend on whether this batch has an operand in common.
        let apart =
            Shape { forms: shape.forms.map(|form| Form { is_shared: false, ..form }), ..*shape };
        while team < WARP && place(&apart, team, WARP / team).1 > BLOCK_BYTES {
            team *= 2;
        }
        let by_panels = takes_panels(shape.routine, shape.scalar, shape.forms[0].extents);
        let threads = if by_panels { THREADS / 2 } else { THREADS };
        let fewer = |&items: &usize| (items * team > WARP).then_some(items / 2);
        let mut choices =
            std::iter::successors(Some(if team > WARP { 1 } else { threads / team }), |items| {
                fewer(items).filter(|&items| items > 0)
            });
        let items = choices.find(|&items| place(shape, team, items).1 <= BLOCK_BYTES).unwrap_or(1);
        match place(shape, team, items) {
            (tiles, shared_bytes) if shared_bytes <= card.shared_memory - RESERVED_BYTES => {
                Self { team, items, tiles, shared_bytes, workspace: 0 }
            }
            _ => Self {
                team: LARGE_TEAM,
                items: 1,
                tiles: [None; SLOTS],
                shared_bytes: 0,
                workspace: shape.room_before(SLOTS),
            },
        }
    }
}

/// The tiles of a block, and their bytes. Odd pitches and steps keep the threads of a warp in different banks.
fn place(shape: &Shape, team: usize, items: usize) -> ([Option<Tile>; SLOTS], usize) {
    let (mut tiles, mut bytes) = ([None; SLOTS], 0);
    for (slot, form) in shape.forms.iter().enumerate().filter(|(_, form)| form.is_in_memory()) {
        let Form { extents: [rows, cols, third], content, is_shared, .. } = *form;
        // A large product goes from registers to its place, which leaves room for more blocks. `solvers integrate --backend cuda`.
        if team > WARP
            && shape.routine.slot_of(Part::C) == Some(slot)
            && form.fastest != Fastest::Items
        {
            continue;
        }
        let size = Content::bytes(content, shape.scalar);
        // Rows that go to registers move 16 bytes at a time.
        let unit = if slot == 0 && team > 1 && eliminates(shape.routine) { 16 / size } else { 1 };
        let odd = |len: usize| (len.div_ceil(unit) | 1) * unit;
        let (strides, step) =
            if slot == 0 && takes_panels(shape.routine, shape.scalar, form.extents) {
                let pitch = if rows % 2 == 1 { rows } else { odd(rows) };
                ([1, pitch], pitch * cols)
            } else {
                let pitch = if team == 1 { cols * third } else { odd(cols * third) };
                ([pitch, 1], odd(rows * pitch))
            };
        let items = if is_shared && !(slot == 0 && shape.needs_copy()) { 1 } else { items };
        tiles[slot] = Some(Tile { offset_bytes: bytes, strides, step, items });
        bytes += (items * step * size).next_multiple_of(16);
    }
    (tiles, bytes)
}
