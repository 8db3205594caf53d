//! Upstream's input values.

use teamblas::{Array, Cpu, Element, Result};

use super::Vector;

/// The first `len` of `values`, aligned as the library aligns its arrays.
pub fn collect<T: Element>(len: usize, values: impl IntoIterator<Item = T>) -> Result<Vector<T>> {
    let mut array = Array::zeros(&Cpu::new(), [len])?;
    array.as_mut_slice().iter_mut().zip(values).for_each(|(entry, value)| *entry = value);
    Ok(array)
}

pub fn from_fn<T: Element>(len: usize, value: impl FnMut(usize) -> T) -> Result<Vector<T>> {
    collect(len, (0..len).map(value))
}

/// Zeros are written too, so that no page is first touched while the clock runs.
pub fn constant(len: usize, value: f64) -> Result<Vector<f64>> {
    from_fn(len, |_| value)
}

/// Entry `i` of a ramp. Upstream's `factor` alternates between 0.2 and 0.1 from fill to fill.
pub fn ramp_at(factor: f64, i: usize) -> f64 {
    factor * (i as f64 + 1.1) / (i as f64 + 1.12345)
}

pub fn ramp(len: usize, factor: f64) -> Result<Vector<f64>> {
    from_fn(len, |i| ramp_at(factor, i))
}

/// A ramp with random signs.
pub fn signed_ramp(len: usize, factor: f64) -> Result<Vector<f64>> {
    collect(len, stream().enumerate().map(|(i, u)| ramp_at(factor, i).copysign(u - 0.5)))
}

pub fn uniform(len: usize) -> Result<Vector<f64>> {
    collect(len, stream())
}

/// Random numbers from `-most` to `most`, which are no part of upstream's data.
pub fn moves(most: f64) -> impl FnMut() -> f64 {
    let mut stream = stream();
    move || stream.next().map_or(0.0, |u| most * (2.0 * u - 1.0))
}

/// Random signs, and then two other values in random places.
pub fn integers(len: usize) -> Result<Vector<i32>> {
    let mut stream = stream();
    let mut array = collect(len, stream.by_ref().map(|u| if u < 0.5 { -1 } else { 1 }))?;
    for (value, u) in [-58, 19].into_iter().zip(stream) {
        array.as_mut_slice()[((len as f64 * u) as usize).min(len - 1)] = value;
    }
    Ok(array)
}

/// What glibc's `rand` gives after upstream's seed, over its largest value. Every fill restarts it.
pub fn stream() -> impl Iterator<Item = f64> {
    const LARGEST: u32 = i32::MAX as u32;
    const LAG: usize = 31;
    let mut state = [4793_u32; LAG];
    for k in 1..LAG {
        state[k] = (16807 * u64::from(state[k - 1]) % u64::from(LARGEST)) as u32;
    }
    let next = move |k: usize| {
        state[k % LAG] = state[k % LAG].wrapping_add(state[(k - 3) % LAG]);
        f64::from(state[k % LAG] >> 1) / f64::from(LARGEST)
    };
    (34..).map(next).skip(310)
}
