//! The divergence of a nodal velocity on each quadrilateral, in coordinates whose radius is y.

use std::ops::Range;

use teamblas::TeamKernel;

use crate::common::device::{input, number, output, threads};
use crate::common::lanes::{Formula, Number, evaluate};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[Entry::new("Apps_DEL_DOT_VEC_2D", MILLION, 100, |size| {
    Box::new(Divergences(((size as f64).sqrt() + std::f64::consts::SQRT_2 - 1.0) as usize))
})];

/// So many real zones along each axis, with four more nodes.
struct Divergences(usize);

impl Divergences {
    fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        (2..self.0 + 2).map(|j| 2 + j * (self.0 + 4)).map(|zone| zone..zone + self.0)
    }
}

/// The nodes of a row, and the fields x, y, u and v.
struct Divergence<'a>(usize, [&'a [f64]; 4]);

/// Twice a field's slope along each axis of a zone, and four times its mean.
#[inline(always)]
fn slopes<V: Number>(field: &[f64], zone: usize, m: usize) -> [V; 3] {
    let (a, b, c, d) = (
        V::load(field, zone),
        V::load(field, zone + 1),
        V::load(field, zone + m),
        V::load(field, zone + m + 1),
    );
    [(d - a) + (b - c), (d - a) - (b - c), (a + d) + (b + c)]
}

impl Formula for Divergence<'_> {
    #[inline(always)]
    fn at<V: Number>(&self, zone: usize) -> V {
        let Self(m, [x, y, u, v]) = *self;
        let [x, y, u, v]: [[V; 3]; 4] =
            [slopes(x, zone, m), slopes(y, zone, m), slopes(u, zone, m), slopes(v, zone, m)];
        let area = x[0] * y[1] - x[1] * y[0] + V::of(4e-20);
        ((u[0] * y[1] - u[1] * y[0]) + (x[0] * v[1] - x[1] * v[0])) / area + v[2] / y[2]
    }
}

impl Kernel for Divergences {
    fn counts(&self) -> Counts {
        let (n, size) = (self.0, self.0.pow(2));
        Counts {
            size,
            flops: 54 * size,
            bytes_moved: 16 * size + 32 * (n + 1).pow(2),
            bytes_allocated: 8 * size + 40 * (n + 4).pow(2),
        }
    }

    fn data(&self) -> Result<Data> {
        let (m, nodes) = (self.0 + 4, (self.0 + 4).pow(2));
        let (x, y) = (
            fill::from_fn(nodes, |i| 0.2 * (i % m) as f64),
            fill::from_fn(nodes, |i| 0.1 * (i / m) as f64),
        );
        let longs =
            vec![fill::collect(self.0.pow(2), self.rows().flatten().map(|zone| zone as i64))?];
        Ok(Data {
            longs,
            ..Data::new([
                x,
                y,
                fill::ramp(nodes, 0.1),
                fill::ramp(nodes, 0.2),
                fill::constant(nodes, 0.0),
            ])?
        })
    }

    fn plain(&self, data: &mut Data) {
        let ([x, y, u, v, out], [zones]) = (slices(&mut data.reals), slices(&mut data.longs));
        let formula = Divergence(self.0 + 4, [x, y, u, v]);
        zones.iter().for_each(|&zone| out[zone as usize] = formula.at(zone as usize));
    }

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let [x, y, u, v, out] = slices(&mut data.reals);
        clock.repeat(cpu, || evaluate(cpu, &Divergence(self.0 + 4, [x, y, u, v]), out, self.rows()))
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([x, y, u, v, out], n) = (arrays(&mut data.reals), self.0);
        let kernel = TeamKernel::new(gpu, include_str!("del_dot_vec_2d.cu"), "divergence");
        // SAFETY: each real zone goes to one thread, and its corners are nodes.
        clock.repeat(gpu, || unsafe {
            kernel.launch(
                threads(n * n),
                [number(n), input(x), input(y), input(u), input(v), output(out)],
            )
        })
    }

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of(data.reals[4].as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn is_exact_for_an_affine_velocity(variant: &Variant) -> Result<()> {
        for kernel in [3, 21].map(Divergences) {
            let (mut data, m) = (perturbed(&kernel, 1.0, 0.02)?, kernel.0 + 4);
            let [x, y, u, v, _] = slices(&mut data.reals);
            (0..m * m).for_each(|i| {
                (u[i], v[i]) = (0.7 * x[i] - 0.4 * y[i] + 0.1, 0.9 * x[i] + 1.6 * y[i] - 0.3)
            });
            let [[_, y, _, v, mut expected], [.., found]] = run(variant, &kernel, &mut data)?;
            for zone in (0..m * m)
                .filter(|zone| [zone % m, zone / m].iter().all(|i| (2..m - 2).contains(i)))
            {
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
