//! Reductions of whole arrays, or of a function of the index. Each is one chain, whose results come to the host in every
//! repetition, as upstream's do.

use teamblas::{Argument, Array, Max, Min, MinLoc, Sum};

use crate::common::prelude::*;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Algorithm_REDUCE_SUM", MILLION, 50, sum),
    Entry::new("Basic_REDUCE3_INT", MILLION, 50, sum_least_most),
    Entry::new("Basic_REDUCE_STRUCT", MILLION, 50, centroid_and_box),
    Entry::new("Lcals_FIRST_MIN", MILLION, 100, first_least).exact(),
    Entry::new("Basic_PI_REDUCE", MILLION, 50, pi),
    Entry::new("Basic_TRAP_INT", MILLION, 50, trapezoids),
];

/// Its scalars are its results, and then the numbers that it is given.
struct Reduction {
    size: usize,
    flops: usize,
    bytes: usize,
    data: fn(usize) -> Result<Data>,
    /// Takes a value of each array, and then each number.
    record: for<'c> fn(&'c Chain<f64>, &[Value<'c>]),
    /// Upstream's loop, which also takes the size and the numbers.
    plain: fn(&Data, usize, &[f64]) -> Vec<f64>,
    /// How many totals those two make. With `has_place`, the one total is the place of a `MinLoc`.
    totals: usize,
    has_place: bool,
    /// Turns the totals into the results, given the size.
    finish: fn(&mut [f64], &[f64], usize),
}

const ONE_TOTAL: Reduction = Reduction {
    size: 0,
    flops: 0,
    bytes: 0,
    data: |_| Data::new([]),
    record: |_, _| {},
    plain: |_, _, _| Vec::new(),
    totals: 1,
    has_place: false,
    finish: |results, totals, _| results.copy_from_slice(totals),
};

fn sum(size: usize) -> Box<dyn Kernel> {
    Box::new(Reduction {
        size,
        flops: size,
        bytes: 8 * size,
        data: |n| Data::new([fill::ramp(n, 0.2)]),
        record: |chain, x| chain.reduce("sum", Sum, x[0]),
        plain: |data, _, _| vec![data.reals[0].as_slice().iter().sum()],
        ..ONE_TOTAL
    })
}

fn record_three<'c>(chain: &'c Chain<f64>, arrays: &[Value<'c>]) {
    for &x in arrays {
        chain.reduce("sum", Sum, x);
        chain.reduce("least", Min, x);
        chain.reduce("most", Max, x);
    }
}

/// A sum in `f64` is exact far past the point where upstream's 32 bits overflow.
fn sum_least_most(size: usize) -> Box<dyn Kernel> {
    Box::new(Reduction {
        size,
        bytes: 4 * size,
        data: |n| Ok(Data { ints: vec![fill::integers(n)?], ..Data::new([])? }),
        record: record_three,
        plain: |data, _, _| {
            let (mut sum, mut least, mut most) = (0, i32::MAX, i32::MIN);
            for &x in data.ints[0].as_slice() {
                (sum, least, most) = (sum + i64::from(x), least.min(x), most.max(x));
            }
            vec![sum as f64, least.into(), most.into()]
        },
        totals: 3,
        ..ONE_TOTAL
    })
}

/// The mean, least and most of x, and then of y.
fn centroid_and_box(size: usize) -> Box<dyn Kernel> {
    Box::new(Reduction {
        size,
        flops: 2 * size + 2,
        bytes: 16 * size,
        data: |n| {
            Data::new(
                [100.0, 50.0].map(|width| fill::from_fn(n, |i| i as f64 * (width / n as f64))),
            )
        },
        record: record_three,
        plain: |data, _, _| {
            let mut axes = [[0.0, f64::INFINITY, f64::NEG_INFINITY]; 2];
            for (&x, &y) in data.reals[0].as_slice().iter().zip(data.reals[1].as_slice()) {
                for ([sum, least, most], x) in axes.iter_mut().zip([x, y]) {
                    *sum += x;
                    *least = if x < *least { x } else { *least };
                    *most = if x > *most { x } else { *most };
                }
            }
            axes.concat()
        },
        totals: 6,
        finish: |results, totals, n| {
            results.copy_from_slice(totals);
            results.iter_mut().step_by(3).for_each(|sum| *sum /= n as f64);
        },
        ..ONE_TOTAL
    })
}

fn first_least(size: usize) -> Box<dyn Kernel> {
    Box::new(Reduction {
        size,
        bytes: 8 * size,
        data: |n| Data::new([fill::from_fn(n, |i| if i == n / 2 { -1e10 } else { 0.0 })]),
        record: |chain, x| chain.reduce("least", MinLoc, x[0]),
        plain: |data, _, _| {
            let x = data.reals[0].as_slice();
            let better =
                |best: (usize, f64), (i, &x): (usize, &f64)| if x < best.1 { (i, x) } else { best };
            vec![x.iter().enumerate().fold((0, x[0]), better).0 as f64]
        },
        has_place: true,
        ..ONE_TOTAL
    })
}

/// The midpoint rule, with the step as its number.
fn pi(size: usize) -> Box<dyn Kernel> {
    Box::new(Reduction {
        size,
        flops: 6 * size + 1,
        data: |n| Ok(Data { scalars: vec![1.0 / n as f64], ..Data::new([])? }),
        record: |chain, step| {
            chain.reduce("sum", Sum, step[0] / (((chain.position() + 0.5) * step[0]).powi(2) + 1.0))
        },
        plain: |_, n, step| {
            vec![(0..n).map(|i| step[0] / (((i as f64 + 0.5) * step[0]).powi(2) + 1.0)).sum()]
        },
        finish: |results, totals, _| results[0] = 4.0 * totals[0],
        ..ONE_TOTAL
    })
}

/// Sums the reciprocal distances from a point, and adds up over the repetitions. Its numbers are the first x, the step, and
/// the point's x and height.
fn trapezoids(size: usize) -> Box<dyn Kernel> {
    Box::new(Reduction {
        size,
        flops: 10 * size,
        data: |_| {
            let [even, odd] = [0.2, 0.1].map(|factor| fill::ramp_at(factor, 0));
            Ok(Data { scalars: vec![odd, even - odd, even, odd - even], ..Data::new([])? })
        },
        record: |chain, at| {
            let along = at[0] + chain.position() * at[1] - at[2];
            chain.reduce("sum", Sum, 1.0 / (along.powi(2) + at[3] * at[3]).sqrt())
        },
        plain: |_, n, at| {
            let along = (0..n).map(|i| at[0] + i as f64 * at[1] - at[2]);
            vec![along.map(|along| 1.0 / (along.powi(2) + at[3] * at[3]).sqrt()).sum()]
        },
        finish: |scalars, totals, _| scalars[0] += scalars[2] * totals[0],
        ..ONE_TOTAL
    })
}

impl Reduction {
    fn portable<E: Executor>(&self, Run { exec, data, clock }: Run<E>) -> Result<()> {
        let (chain, numbers) = (Chain::new(), data.scalars[self.totals..].to_vec());
        let reals = data.reals.iter().map(|_| chain.input("x", []));
        let ints = data.ints.iter().map(|_| chain.input_as::<i32>("x", []));
        (self.record)(
            &chain,
            &Vec::from_iter(reals.chain(ints).chain(numbers.iter().map(|_| chain.scalar("a")))),
        );
        // Nothing reads this one. It counts the items, for the kernels that have no array.
        chain.input("count", []);
        let (kernel, one) = (chain.compile(exec)?, Array::<f64, _, _>::zeros(exec, (1, []))?);
        let (mut totals, mut place) =
            (Array::zeros(exec, (self.totals, []))?, Array::<u64, _, _>::zeros(exec, [])?);
        let reals = data.reals.iter().map(|x| x.view().batched()).collect::<Result<Vec<_>>>()?;
        let ints = data.ints.iter().map(|x| x.view().batched()).collect::<Result<Vec<_>>>()?;
        clock.repeat(exec, || {
            let inputs =
                reals.iter().map(|&x| Argument::from(x)).chain(ints.iter().map(|&x| x.into()));
            let (mut arguments, mut rest) = (
                Vec::from_iter(inputs.chain(numbers.iter().map(|&a| a.into()))),
                totals.view_mut(),
            );
            while !rest.is_empty() {
                let total;
                (total, rest) = rest.split_at(0, 1)?;
                arguments.push(total.item(0)?.into());
            }
            arguments.extend(self.has_place.then(|| place.view_mut().into()));
            arguments.push(one.view().stretch(0, self.size)?.into());
            kernel.run(arguments)?;
            let totals =
                if self.has_place { vec![place.to_vec()?[0] as f64] } else { totals.to_vec()? };
            (self.finish)(&mut data.scalars, &totals, self.size);
            Ok(())
        })
    }
}

impl Kernel for Reduction {
    fn counts(&self) -> Counts {
        Counts::streaming(self.size, self.flops, self.bytes)
    }

    fn data(&self) -> Result<Data> {
        let data = (self.data)(self.size)?;
        Ok(Data { scalars: [vec![0.0; self.totals], data.scalars].concat(), ..data })
    }

    fn plain(&self, data: &mut Data) {
        let totals = (self.plain)(data, self.size, &data.scalars[self.totals..]);
        (self.finish)(&mut data.scalars, &totals, self.size);
    }

    portable!();

    fn checksum(&self, data: &Data) -> Checksum {
        Checksum::of_scalars(&data.scalars[..self.totals])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Variant;
    use crate::testing::*;

    fn the_box_agrees_with_a_sort(variant: &Variant) -> Result<()> {
        for size in [1, 20_011] {
            let mut data = perturbed(&*centroid_and_box(size), 0.0, 1.0)?;
            data.reals[1].as_mut_slice().iter_mut().for_each(|y| *y -= 3.0);
            let [axes, _] = run::<2>(variant, &*centroid_and_box(size), &mut data)?;
            for (mut axis, found) in axes.into_iter().zip(data.scalars.chunks(3)) {
                axis.sort_by(f64::total_cmp);
                assert_close(
                    found,
                    &[axis.iter().sum::<f64>() / size as f64, axis[0], axis[size - 1]],
                );
            }
            assert_eq!(data.scalars.len(), 6);
        }
        Ok(())
    }
    on_every_variant!(the_box_agrees_with_a_sort);
    variants_agree!();
}
