//! The centroid and bounding box of points in the plane.

use teamblas::{Max, Min, Sum};

use crate::common::prelude::*;
use crate::common::totals::Totals;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Basic_REDUCE_STRUCT", MILLION, 50, |size| Box::new(Bounds(size)))];

struct Bounds(usize);

impl Bounds {
    /// The mean, least and most of x, and then of y.
    fn results(&self, axes: [(f64, f64, f64); 2]) -> Vec<f64> {
        axes.into_iter().flat_map(|(sum, least, most)| [sum / self.0 as f64, least, most]).collect()
    }

    fn portable<E: Executor>(
        &self,
        exec: &E,
        data: &mut Data<E::Memory>,
        clock: &mut Clock,
    ) -> Result<()> {
        let (chain, [x, y]) = (Chain::new(), arrays(&mut data.reals));
        let point = chain.stack(0, ["x", "y"].map(|name| chain.input(name, [])));
        chain.reduce("sums", Sum, point);
        chain.reduce("least", Min, point);
        chain.reduce("most", Max, point);
        let mut totals = Totals::new(exec, &chain, [2; 3])?;
        clock.repeat(exec, || {
            let all = totals.run([x.view().batched()?.into(), y.view().batched()?.into()])?;
            data.scalars =
                self.results([0, 1].map(|axis| (all[axis], all[2 + axis], all[4 + axis])));
            Ok(())
        })
    }
}

impl Kernel for Bounds {
    fn counts(&self) -> Counts {
        Counts {
            size: self.0,
            flops: 2 * self.0 + 2,
            bytes_moved: 16 * self.0,
            bytes_allocated: 16 * self.0,
        }
    }

    fn data(&self) -> Result<Data> {
        Data::new(
            [100.0, 50.0]
                .map(|width| fill::from_fn(self.0, |i| i as f64 * (width / self.0 as f64))),
        )
    }

    fn plain(&self, data: &mut Data) {
        let ([x, y], mut axes) =
            (slices(&mut data.reals), [(0.0, f64::INFINITY, f64::NEG_INFINITY); 2]);
        for (&x, &y) in x.iter().zip(&*y) {
            for ((sum, least, most), x) in axes.iter_mut().zip([x, y]) {
                (*sum, *least, *most) = (
                    *sum + x,
                    if x < *least { x } else { *least },
                    if x > *most { x } else { *most },
                );
            }
        }
        data.scalars = self.results(axes);
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of_scalars(&data.scalars)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn agrees_with_a_sort(variant: &Variant) -> Result<()> {
        for kernel in [1, 20_011].map(Bounds) {
            let mut data = perturbed(&kernel, 0.0, 1.0)?;
            data.reals[1].as_mut_slice().iter_mut().for_each(|y| *y -= 3.0);
            let [axes, _] = run::<2>(variant, &kernel, &mut data)?;
            for (mut axis, found) in axes.into_iter().zip(data.scalars.chunks(3)) {
                axis.sort_by(f64::total_cmp);
                assert_close(
                    found,
                    &[axis.iter().sum::<f64>() / kernel.0 as f64, axis[0], axis[kernel.0 - 1]],
                );
            }
            assert_eq!(data.scalars.len(), 6);
        }
        Ok(())
    }
    on_every_variant!(agrees_with_a_sort);
}
