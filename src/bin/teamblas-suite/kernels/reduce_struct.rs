//! The centroid and bounding box of points in the plane.

use teamblas::{Max, Min, Reducer, Sum, parallel_reduce};

use crate::common::device::{Reduction, input};
use crate::common::prelude::*;

pub const ENTRIES: &[Entry] =
    &[Entry::new("Basic_REDUCE_STRUCT", MILLION, 50, |size| Box::new(Bounds(size)))];

const REDUCER: (Sum, Min, Max) = (Sum, Min, Max);
/// The points of one leaf of the tree, and the running results within it.
const BLOCK: usize = 2048;
const LANES: usize = 16;

struct Bounds(usize);

#[inline(always)]
fn of_block(values: &[f64]) -> (f64, f64, f64) {
    let (mut sums, mut least, mut most) =
        ([0.0; LANES], [f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    let (vectors, rest) = values.as_chunks::<LANES>();
    for vector in vectors {
        for (lane, &x) in vector.iter().enumerate() {
            sums[lane] += x;
            least[lane] = if x < least[lane] { x } else { least[lane] };
            most[lane] = if x > most[lane] { x } else { most[lane] };
        }
    }
    // Seeing the rest, the optimiser would split the loop's vectors unevenly.
    let [sums, least, most] = std::hint::black_box([sums, least, most]);
    let all = (0..LANES)
        .map(|lane| (sums[lane], least[lane], most[lane]))
        .chain(rest.iter().map(|&x| (x, x, x)));
    all.fold(REDUCER.identity(), |all, one| REDUCER.combine(all, one))
}

impl Bounds {
    /// The mean, least and most of x, and then of y.
    fn results(&self, axes: [(f64, f64, f64); 2]) -> Vec<f64> {
        axes.into_iter().flat_map(|(sum, least, most)| [sum / self.0 as f64, least, most]).collect()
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

    fn rayon(&self, cpu: &Cpu, data: &mut Data, clock: &mut Clock) -> Result<()> {
        let [x, y] = slices(&mut data.reals);
        clock.repeat(cpu, || {
            let both =
                parallel_reduce(cpu, 0..self.0.div_ceil(BLOCK), (REDUCER, REDUCER), |block| {
                    let own = block * BLOCK..self.0.min((block + 1) * BLOCK);
                    cpu.vectorise(
                        #[inline(always)]
                        || (of_block(&x[own.clone()]), of_block(&y[own.clone()])),
                    )
                });
            data.scalars = self.results(both.into());
            Ok(())
        })
    }

    fn cuda(&self, gpu: &Cuda, data: &mut Data<Device>, clock: &mut Clock) -> Result<()> {
        let ([x, y], mut reduction) = (
            arrays(&mut data.reals),
            Reduction::<6>::new(gpu, include_str!("reduce_struct.cu"), self.0)?,
        );
        clock.repeat(gpu, || {
            // SAFETY: both arrays have an entry for each index.
            let all = unsafe { reduction.run([input(x), input(y)]) }?;
            data.scalars = self.results([0, 3].map(|i| (all[i], all[i + 1], all[i + 2])));
            Ok(())
        })
    }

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
