//! How generated code covers an item with tiles of C, each of which stays in registers for the whole k loop.

use super::Product;
use crate::backend::cpu::gemm::kernel::split_evenly;
use crate::descriptor::{A, C};

/// The rows that one register holds.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) row: usize,
    /// A power of two, unless the piece is the whole column and the processor has masks.
    pub(super) lanes: usize,
}

/// A column in pieces of so many lanes. What is left over takes a narrower piece, which is moved back to end on the
/// last row.
#[derive(Clone, Copy)]
struct Column {
    rows: usize,
    lanes: usize,
}

/// Rows of tiles that differ only in where they start.
#[derive(Clone, Copy)]
pub(super) struct Band {
    column: Column,
    /// Its first piece, and the pieces of one tile.
    first: usize,
    pub(super) tall: usize,
    pub(super) count: usize,
    /// The width of a tile, and how many there are of it side by side.
    pub(super) strips: [(usize, usize); 2],
}

impl Column {
    fn of(product: &Product) -> Self {
        let rows = product.sizes[0];
        let are_contiguous = [A, C].iter().all(|&x| product.rows[x] == product.element as isize);
        let most = if are_contiguous { product.vector_bytes / product.element } else { 1 };
        Self { rows, lanes: most.min(if product.has_masks() { rows } else { 1 << rows.ilog2() }) }
    }

    fn pieces(self) -> usize {
        self.rows.div_ceil(self.lanes)
    }
}

impl Band {
    /// `None` if the registers do not hold a tile so tall.
    fn new(product: &Product, first: usize, tall: usize, count: usize) -> Option<Self> {
        // Beside its sums, a tile holds its shorter side and one register of the other.
        let fits = |&wide: &usize| count == 0 || tall * wide + tall.min(wide) < product.registers();
        let n = product.sizes[1];
        let strips = split_evenly(n, (1..=n).take_while(fits).last()?);
        Some(Self { column: Column::of(product), first, tall, count, strips })
    }

    /// Piece `i` of its first row of tiles.
    pub(super) fn piece(&self, i: usize) -> Piece {
        let (Column { rows, lanes }, row) = (self.column, (self.first + i) * self.column.lanes);
        let lanes = lanes.min((rows - row).next_power_of_two());
        Piece { row: row.min(rows - lanes), lanes }
    }

    /// The rows from one of these to the next.
    pub(super) fn height(&self) -> usize {
        self.tall * self.column.lanes
    }

    pub(super) fn tiles(&self) -> usize {
        self.count * (self.strips[0].1 + self.strips[1].1)
    }

    /// The time of one turn of k over all the tiles. A processor starts two multiply-adds and two loads in a cycle, and
    /// a sum is ready after four. Between equals, fewer loads win. The dearer ones are those of a whole cache line, which
    /// mostly lie across two, and otherwise those that repeat a number. `compare every`.
    fn cost(&self, product: &Product) -> usize {
        let tall = self.tall;
        let loads =
            |wide: usize| tall + wide + if product.vector_bytes == 64 { tall } else { wide };
        let of_tile = |wide: usize| 4 * (tall * wide).max(loads(wide)).max(9) + loads(wide);
        self.count * self.strips.iter().map(|&(wide, count)| count * of_tile(wide)).sum::<usize>()
    }
}

pub(super) fn cover(product: &Product) -> [Band; 3] {
    // The last piece may overlap the one before. They share a band, so that neither reads what the other has written.
    let ways =
        (1..=(Column::of(product).pieces() / 2).max(1)).filter_map(|count| bands(product, count));
    ways.min_by_key(|bands| bands.iter().map(|band| band.cost(product)).sum::<usize>())
        .expect("three pieces fit in the registers")
}

/// A column in `count` rows of tiles: the shorter, the taller, and the last if it has a narrower piece.
fn bands(product: &Product, count: usize) -> Option<[Band; 3]> {
    let column = Column::of(product);
    let (pieces, apart) = (column.pieces(), usize::from(!column.rows.is_multiple_of(column.lanes)));
    let (short, tall) = (pieces / count, pieces.div_ceil(count));
    let shorter = if tall > short { count * tall - pieces } else { 0 };
    Some([
        Band::new(product, 0, short, shorter)?,
        Band::new(product, shorter * short, tall, count - shorter - apart)?,
        Band::new(product, pieces - tall, tall, apart)?,
    ])
}
