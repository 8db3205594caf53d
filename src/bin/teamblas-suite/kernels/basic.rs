//! The elementwise kernels of the Basic group.

use crate::common::prelude::*;
use crate::common::side;

pub const ENTRIES: &[Entry] = &[
    Entry::new("Basic_ARRAY_OF_PTRS", MILLION, 50, array_of_pointers),
    Entry::new("Basic_INIT3", MILLION, 500, init3),
    // These two differ only in how upstream counts its index.
    Entry::new("Basic_INIT_VIEW1D", MILLION, 2500, init_view).with_tolerance(1e-14),
    Entry::new("Basic_INIT_VIEW1D_OFFSET", MILLION, 2500, init_view).with_tolerance(1e-14),
    Entry::new("Basic_MULADDSUB", MILLION, 350, mul_add_sub).with_tolerance(1e-14),
    Entry::new("Basic_NESTED_INIT", MILLION, 1000, nested_init).with_tolerance(1e-14),
];

fn array_of_pointers(n: usize) -> Box<dyn Kernel> {
    const TERMS: usize = 26;
    let mut k = Recipe::new(n, TERMS * n, 8 * (TERMS + 1) * n);
    let ([y], x) = (k.zeros(n), k.ramp(TERMS * n));
    k.pass(0..n, move |p| {
        p.write(y, (1..TERMS).fold(p.at(x, 0), |sum, term| sum + p.at(x, (term * n) as isize)))
    });
    k.check([y]);
    k.plain(move |[y, x], []| {
        let terms: [_; TERMS] = std::array::from_fn(|term| &x[term * n..][..n]);
        y[..n].iter_mut().enumerate().for_each(|(i, y)| *y = terms.iter().map(|x| x[i]).sum());
    })
}

fn init3(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, n, 40 * n);
    let (outputs, [a, b]) = (k.zeros::<3>(n), k.ramps(n));
    k.pass(0..n, move |p| {
        let value = -p.at(a, 0) - p.at(b, 0);
        outputs.into_iter().for_each(|output| p.write(output, value));
    });
    k.check(outputs);
    k.plain(move |arrays, []| {
        let [x, y, z, a, b] = arrays.map(|array| &mut array[..n]);
        (0..n).for_each(|i| [x[i], y[i], z[i]] = [-a[i] - b[i]; 3]);
    })
}

fn init_view(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, n, 8 * n);
    let ([a], step) = (k.zeros(n), k.number(0.00000123));
    k.pass(0..n, move |p| p.write(a, (p.position() + 1.0) * p.numbers([step])[0]));
    k.check([a]);
    k.plain(|[a], [step]| a.iter_mut().zip(1_i32..).for_each(|(a, i)| *a = f64::from(i) * step))
}

fn mul_add_sub(n: usize) -> Box<dyn Kernel> {
    let mut k = Recipe::new(n, 3 * n, 40 * n);
    let (outputs, inputs) = (k.zeros::<3>(n), k.ramps(n));
    k.pass(0..n, move |p| {
        let [a, b] = p.read(inputs);
        outputs
            .into_iter()
            .zip([a * b, a + b, a - b])
            .for_each(|(output, value)| p.write(output, value));
    });
    k.check(outputs);
    k.plain(move |arrays, []| {
        let [product, sum, difference, a, b] = arrays.map(|array| &mut array[..n]);
        (0..n).for_each(|i| {
            [product[i], sum[i], difference[i]] = [a[i] * b[i], a[i] + b[i], a[i] - b[i]]
        });
    })
}

/// The product of a point's three indices. We multiply the first two once for all planes.
fn nested_init(size: usize) -> Box<dyn Kernel> {
    let (n, size) = (side(size as f64), side(size as f64).pow(3));
    let mut k = Recipe::new(size, 3 * size, 8 * size);
    let ([array], indices) = (k.zeros(size), k.array(n, |n, _| fill::from_fn(n, |i| i as f64)));
    let (plane, [across, down]) = (k.workspace(n * n), [[0, 1, 0], [1, 0, 0]].map(Place::along));
    k.upstream_allocates(8 * size);
    k.pass(Domain::grid(n, [0..n, 0..n]), move |p| {
        p.write(plane, 1e-8 * p.from(indices, across) * p.from(indices, down))
    });
    k.pass(Domain::grid(n * n, [0..n, 0..n * n]), move |p| {
        p.write(array, p.from(plane, across) * p.from(indices, down))
    });
    k.check([array]);
    k.plain(move |[array, indices, _], []| {
        for (row, entries) in array.chunks_mut(n).enumerate() {
            let (y, z) = (indices[row % n], indices[row / n]);
            entries.iter_mut().zip(&*indices).for_each(|(entry, x)| *entry = 1e-8 * x * y * z);
        }
    })
}

#[cfg(test)]
crate::testing::variants_agree!();
