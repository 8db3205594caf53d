//! How generated code covers an item with tiles of C, each of which stays in registers for the whole k loop.

use super::Product;
use crate::descriptor::{A, C};

/// The rows that one register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Piece {
    pub(super) row: usize,
    /// A power of two, unless the piece is the whole column and the processor has masks.
    pub(super) lanes: usize,
}

/// Rows of tiles that differ only in where they start.
#[derive(Debug)]
pub(super) struct Band {
    /// Those of the first.
    pub(super) pieces: Vec<Piece>,
    pub(super) count: usize,
    /// The width of a tile, and how many there are of it side by side.
    pub(super) strips: [(usize, usize); 2],
}

impl Band {
    /// The rows from one of these to the next.
    pub(super) fn height(&self) -> usize {
        self.pieces.iter().map(|piece| piece.lanes).sum()
    }

    pub(super) fn tiles(&self) -> usize {
        self.count * (self.strips[0].1 + self.strips[1].1)
    }

    /// The time of one turn of k over all the tiles. A processor starts two multiply-adds and two loads in a cycle, and
    /// a sum is ready after four. Between equals, fewer loads win. The dearer ones are those of a whole cache line, which
    /// mostly lie across two, and otherwise those that repeat a number. `compare every`.
    fn cost(&self, product: &Product) -> usize {
        let tall = self.pieces.len();
        let loads =
            |wide: usize| tall + wide + if product.vector_bytes == 64 { tall } else { wide };
        let of_tile = |wide: usize| 4 * (tall * wide).max(loads(wide)).max(9) + loads(wide);
        self.count * self.strips.iter().map(|&(wide, count)| count * of_tile(wide)).sum::<usize>()
    }
}

pub(super) fn cover(product: &Product) -> Vec<Band> {
    let pieces = pieces(product);
    // The last piece may overlap the one before. They share a band, so that neither reads what the other has written.
    let ways = (1..=(pieces.len() / 2).max(1)).filter_map(|count| bands(product, &pieces, count));
    ways.min_by_key(|bands| bands.iter().map(|band| band.cost(product)).sum::<usize>())
        .expect("three pieces fit in the registers")
}

fn pieces(product: &Product) -> Vec<Piece> {
    let m = product.sizes[0];
    let are_contiguous = [A, C].iter().all(|&x| product.rows[x] == product.element as isize);
    let most = if are_contiguous { product.vector_bytes / product.element } else { 1 };
    if m < most && product.has_masks() {
        return vec![Piece { row: 0, lanes: m }];
    }
    let lanes = most.min(1 << m.ilog2());
    let rest = (!m.is_multiple_of(lanes)).then(|| (m % lanes).next_power_of_two());
    let whole = (0..m / lanes).map(|piece| Piece { row: piece * lanes, lanes });
    whole.chain(rest.map(|lanes| Piece { row: m - lanes, lanes })).collect()
}

/// The pieces in `count` bands, if the registers hold that.
fn bands(product: &Product, pieces: &[Piece], count: usize) -> Option<Vec<Band>> {
    let (n, mut bands, mut left) = (product.sizes[1], Vec::<Band>::new(), pieces);
    for remaining in (1..=count).rev() {
        let own;
        (own, left) = left.split_at(left.len() / remaining);
        let lanes = |pieces: &[Piece]| Vec::from_iter(pieces.iter().map(|piece| piece.lanes));
        let follows = |band: &Band| {
            let shift = band.count * band.height();
            let starts = band.pieces.iter().map(|piece| piece.row + shift);
            lanes(&band.pieces) == lanes(own) && starts.eq(own.iter().map(|piece| piece.row))
        };
        match bands.last_mut() {
            Some(band) if follows(band) => band.count += 1,
            _ => {
                // Beside its sums, a tile holds its shorter side and one register of the other.
                let fits =
                    |wide: &usize| own.len() * wide + own.len().min(*wide) < product.registers();
                let parts = n.div_ceil((1..=n).take_while(fits).last()?);
                let strips = [(n / parts + 1, n % parts), (n / parts, parts - n % parts)];
                bands.push(Band { pieces: own.to_vec(), count: 1, strips });
            }
        }
    }
    Some(bands)
}
