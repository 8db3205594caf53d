//! One product on random data, checked against the reference executor and against Netlib.

use approx::abs_diff_eq;
use fastrand::Rng;
use teamblas::{Array, C64, Executor, GemmPlan, Reference, Result, gemm, gemv};

use crate::netlib::{self, Input, Netlib};
use crate::number::Number;
use crate::placement::{Layout, Placement};

#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// m, n and k. With n = 1 the call is `gemv`.
    pub sizes: [usize; 3],
    pub batch: [usize; 2],
    pub layouts: [Layout; 3],
    pub conjugated: [bool; 2],
    pub alpha: C64,
    pub beta: C64,
    /// Whether it runs through a kept plan.
    pub planned: bool,
    pub seed: u64,
}

impl Case {
    /// `C = A * B`.
    pub fn new(sizes: [usize; 3], count: usize, layouts: [Layout; 3]) -> Self {
        let (alpha, beta) = (C64::ONE, C64::ZERO);
        Self {
            sizes,
            batch: [1, count],
            layouts,
            conjugated: [false; 2],
            alpha,
            beta,
            planned: false,
            seed: 0,
        }
    }

    /// Whatever must not be read is NaN: all gaps, C if beta is 0, and A and B if alpha is.
    pub fn data<T: Number>(self) -> Data<T> {
        let ([m, n, k], [outer, inner]) = (self.sizes, self.batch);
        let mut rng = Rng::with_seed(self.seed);
        let sides = [[m, k], [k, n], [m, n]];
        let placements = [0, 1, 2].map(|x| {
            Placement::new(
                self.layouts[x],
                [outer, inner, sides[x][0], sides[x][1]],
                x == 2,
                &mut rng,
            )
        });
        let buffers = [0, 1, 2].map(|x| {
            let gap = if x == 2 { T::of(CANARY) } else { T::nan() };
            let unread = T::of([self.alpha, self.alpha, self.beta][x]) == T::ZERO;
            let mut buffer = vec![gap; placements[x].len];
            for at in placements[x].by_columns() {
                buffer[at] = if unread { T::nan() } else { T::random(&mut rng) };
            }
            buffer
        });
        Data { case: self, placements, buffers }
    }
}

const CANARY: C64 = C64::new(-777.25, 555.5);

pub struct Data<T> {
    case: Case,
    placements: [Placement; 3],
    buffers: [Vec<T>; 3],
}

impl<T: Number> Data<T> {
    /// The whole buffer of C afterwards, and the kernel.
    pub fn run(&self, exec: &impl Executor) -> Result<(Vec<T>, String)> {
        let Case { sizes: [_, n, _], conjugated, planned, .. } = self.case;
        let (alpha, beta) = (T::of(self.case.alpha), T::of(self.case.beta));
        let upload = |x: usize| Array::from_slice(exec, &self.buffers[x], [self.buffers[x].len()]);
        let (inputs, mut output) = ([upload(0)?, upload(1)?], upload(2)?);
        let input = |x: usize| {
            let place = &self.placements[x];
            let view = inputs[x].strided(place.offset, place.shape(), place.strides);
            view.map(|view| if conjugated[x] { view.conj() } else { view })
        };
        let (a, b, place) = (input(0)?, input(1)?, &self.placements[2]);
        let mut c = output.strided_mut(place.offset, place.shape(), place.strides)?;

        let plan = GemmPlan::new(exec, a, b, c.view_mut())?;
        match (planned, n) {
            (true, _) => plan.run(alpha, a, b, beta, c)?,
            (_, 1) => gemv(exec, alpha, a, b, beta, c)?,
            _ => gemm(exec, alpha, a, b, beta, c)?,
        }
        Ok((output.to_vec()?, plan.kernel().to_owned()))
    }

    /// Panics on any difference, and returns the kernel.
    pub fn check(&self, exec: &impl Executor) -> Result<String> {
        let (found, kernel) = self.run(exec)?;
        let mut oracles = vec![("the reference", self.run(&Reference::new())?.0)];
        oracles.extend(netlib::load().map(|netlib| ("Netlib", self.by_netlib(netlib))));

        let Case { sizes: [.., k], alpha, beta, .. } = self.case;
        let unit = (k + 2) as f64 * T::EPSILON;
        for (oracle, expected) in oracles {
            for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
                let (found, expected) = (found.to_c64(), expected.to_c64());
                let is_canary = self.buffers[2][at] == T::of(CANARY);
                let bound = unit * (4.0 * (alpha.norm() + beta.norm()) + expected.norm());
                assert!(
                    if is_canary {
                        T::of(found) == T::of(CANARY)
                    } else {
                        abs_diff_eq!(found, expected, epsilon = bound)
                    },
                    "element {at} is {found}, but {expected} by {oracle}\n{kernel}\n{:?}\n{:?}",
                    self.case,
                    self.placements
                );
            }
        }
        Ok(kernel)
    }

    /// Netlib transposes and conjugates for itself whatever is stored by rows or conjugated.
    fn by_netlib(&self, netlib: &Netlib) -> Vec<T> {
        let Case { sizes, batch, conjugated, alpha, beta, .. } = self.case;
        let inputs = [0, 1].map(|x| {
            let place = self.placements[x];
            match (conjugated[x], place.strides[3].abs() < place.strides[2].abs()) {
                (true, _) => (b'C', place.transposed().by_columns()),
                (_, true) => (b'T', place.transposed().by_columns()),
                _ => (b'N', place.by_columns()),
            }
        });
        let (outputs, count) = (self.placements[2].by_columns(), batch[0] * batch[1]);
        let mut result = self.buffers[2].clone();
        for item in 0..count {
            let part =
                |all: &[usize]| all[item * all.len() / count..][..all.len() / count].to_vec();
            let gather =
                |x: usize, all| part(all).iter().map(|&at| self.buffers[x][at]).collect::<Vec<_>>();
            let [a, b] =
                [0, 1].map(|x| Input { trans: inputs[x].0, data: gather(x, &inputs[x].1) });
            let mut c = gather(2, &outputs);
            netlib.product(sizes, T::of(alpha), &a, &b, T::of(beta), &mut c);
            part(&outputs).into_iter().zip(c).for_each(|(at, value)| result[at] = value);
        }
        result
    }
}
