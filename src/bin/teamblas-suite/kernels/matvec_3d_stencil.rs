//! The listed rows of the product of a vector with a symmetric 27-point matrix, of which 14 diagonals are stored.

use crate::common::grid::Grid;
use crate::common::point::Real;
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_MATVEC_3D_STENCIL", MILLION, 100, |size| product(Grid::new(size)))];

fn product(grid @ Grid { n, m }: Grid) -> Box<dyn Kernel> {
    let (size, len) = (grid.zones(), grid.long_range().end);
    // Each diagonal is read on the real zones, and on the same zones moved by its offset.
    let overlaps = size + 3 * n * n * (n - 1) + 6 * n * (n - 1).pow(2) + 4 * (n - 1).pow(3);
    let mut k = Recipe::new(size, 53 * size, 8 * (30 * size - overlaps + (n + 2).pow(3)));
    let ([b], [x]) = (k.zeros(len), k.ramps(len));
    let diagonals = k.array(14 * len, move |all, _| {
        fill::from_fn(all, |i| fill::ramp_at([0.2, 0.1][i / len % 2], i % len))
    });
    let below = std::array::from_fn(|t| {
        (grid.corner(7) - (t % 3 + m * (t / 3 % 3 + m * (t / 9)))) as isize
    });
    grid.list_zones(&mut k);
    k.pass(Domain::listed(grid.real_range()), move |p| {
        p.write(
            b,
            row(
                &below,
                |t, shift| p.at(diagonals, (t * len) as isize + shift),
                |shift| p.at(x, shift),
            ),
        )
    });
    k.check([b]);
    k.plain_listed(move |[b, x, diagonals], zones| {
        for &zone in zones {
            let at = |shift: isize| (zone as isize + shift) as usize;
            b[at(0)] = row(&below, |t, shift| diagonals[t * len + at(shift)], |shift| x[at(shift)]);
        }
    })
}

/// `below` has each diagonal's distance below the main one, which is last. The others read at a shift from the row's own entry.
#[inline(always)]
fn row<V: Real>(
    below: &[isize; 13],
    diagonal: impl Fn(usize, isize) -> V,
    x: impl Fn(isize) -> V,
) -> V {
    below.iter().enumerate().fold(diagonal(13, 0) * x(0), |sum, (t, &distance)| {
        sum + diagonal(t, 0).times_plus(x(-distance), diagonal(t, distance) * x(distance))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_the_explicit_matrix(variant: &Variant) -> Result<()> {
        for (size, kept) in [(8, 1.0), (1400, 0.5), (30_000, 1.0)] {
            let grid @ Grid { m, .. } = Grid::new(size);
            let mut data = perturbed(&*product(grid), 0.0, 1.0)?;
            let rows = shuffle_and_thin(&mut data, kept)?;
            let [[mut expected, x, diagonals], [found, ..]] =
                run(variant, &*product(grid), &mut data)?;
            let place = |i: usize| [i % m, i / m % m, i / m / m];
            // The lower triangle is stored by rows.
            let entry = |row: usize, col: usize| {
                let [i, j, k] = [0, 1, 2].map(|r| (place(col)[r] + 1).wrapping_sub(place(row)[r]));
                if i.max(j).max(k) < 3 {
                    diagonals[(i + 3 * j + 9 * k) * x.len() + row]
                } else {
                    0.0
                }
            };
            for row in rows {
                let near = row - grid.corner(7)..=row + grid.corner(7);
                expected[row] = near.map(|col| entry(row.max(col), row.min(col)) * x[col]).sum();
            }
            assert_close(&found, &expected);
        }
        Ok(())
    }
    on_every_variant!(is_the_explicit_matrix);
}
