//! The divergence of a nodal velocity on each listed quadrilateral, in coordinates whose radius is y.

use crate::common::point::Real;
use crate::common::prelude::*;
use crate::common::square_side;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Apps_DEL_DOT_VEC_2D", MILLION, 100, |size| divergences(square_side(size)))];

/// There are `n` real zones along each axis, and four more nodes.
fn divergences(n: usize) -> Box<dyn Kernel> {
    let (m, size, nodes) = (n + 4, n * n, (n + 4).pow(2));
    let (mut k, corners) =
        (Recipe::new(size, 54 * size, 16 * size + 32 * (n + 1).pow(2)), [0, 1, m, m + 1]);
    let [x, y] = [(0.2, 1), (0.1, m)].map(|(step, stride)| {
        k.array(nodes, move |len, _| fill::from_fn(len, |i| step * (i / stride % m) as f64))
    });
    let [u, v] = [0.1, 0.2].map(|factor| k.array(nodes, move |len, _| fill::ramp(len, factor)));
    let [out] = k.zeros(nodes);
    k.list(size, move || fill::from_fn(size, |zone| (2 + zone % n + m * (2 + zone / n)) as i64));
    k.pass(Domain::listed(2 * (m + 1)..(n + 1) * (m + 1) + 1), move |p| {
        p.write(
            out,
            divergence(
                [x, y, u, v].map(|field| corners.map(|corner| p.at(field, corner as isize))),
            ),
        )
    });
    k.check([out]);
    k.plain_listed(move |[x, y, u, v, out], zones| {
        for zone in zones.iter().map(|&zone| zone as usize) {
            out[zone] =
                divergence([&*x, y, u, v].map(|field| corners.map(|corner| field[zone + corner])));
        }
    })
}

/// From the fields x, y, u and v at the corners of a zone.
#[inline(always)]
fn divergence<V: Real>(fields: [[V; 4]; 4]) -> V {
    // Twice a field's slope along each axis, and four times its mean.
    let [x, y, u, v] =
        fields.map(|[a, b, c, d]| [(d - a) + (b - c), (d - a) - (b - c), (a + d) + (b + c)]);
    let area = x[0] * y[1] - x[1] * y[0] + 4e-20;
    ((u[0] * y[1] - u[1] * y[0]) + (x[0] * v[1] - x[1] * v[0])) / area + v[2] / y[2]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_exact_for_an_affine_velocity(variant: &Variant) -> Result<()> {
        for (n, kept) in [(3, 1.0), (21, 0.5), (70, 1.0), (70, 0.98)] {
            let kernel = divergences(n);
            let (mut data, m) = (perturbed(&*kernel, 1.0, 0.02)?, n + 4);
            let zones = shuffle_and_thin(&mut data, kept)?;
            let [x, y, u, v, _] = slices(&mut data.reals);
            (0..m * m).for_each(|i| {
                (u[i], v[i]) = (0.7 * x[i] - 0.4 * y[i] + 0.1, 0.9 * x[i] + 1.6 * y[i] - 0.3)
            });
            let [[_, y, _, v, mut expected], [.., found]] = run(variant, &*kernel, &mut data)?;
            for zone in zones {
                let sum = |field: &[f64]| {
                    [0, 1, m, m + 1].iter().map(|step| field[zone + step]).sum::<f64>()
                };
                expected[zone] = 0.7 + 1.6 + sum(&v) / sum(&y);
            }
            assert_close(&found, &expected);
        }
        Ok(())
    }
    on_every_variant!(is_exact_for_an_affine_velocity);
}
