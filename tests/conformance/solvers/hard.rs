//! Families of hard matrices. Each is a moderate one, its core, with its rows and columns scaled by powers of two.
//!
//! That scaling is exact, so a result can be scaled back and then judged in `f64` with no fear of the range.

use fastrand::Rng;
use teamblas::{C64, Diagonal, Triangle};

use super::matrix::Mat;
use super::routine::{BAND, Routine, Subject};

/// `x` times two to this power, which may itself be out of range.
pub fn shifted(x: C64, exponent: i32) -> C64 {
    x * 2_f64.powi(exponent / 3)
        * 2_f64.powi(exponent / 3)
        * 2_f64.powi(exponent - exponent / 3 * 2)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Core {
    Random,
    /// Its singular values are within a few roundings of each other.
    Clustered,
    /// Its last column is within some thousands of roundings of its first.
    NearlyDependent,
    Tridiagonal,
}

/// How the exponents run along one side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slope {
    Flat,
    Down,
    Up,
    Shuffled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Family {
    pub core: Core,
    /// The exponent of the middle of each side.
    pub middle: i32,
    /// Along the rows and along the columns.
    pub slopes: [Slope; 2],
    /// From the least exponent of a side that slopes to the greatest.
    pub span: i32,
}

impl Family {
    pub fn all(subject: &Subject, routine: Routine) -> Vec<Self> {
        use {Core::*, Slope::*};
        let (top, digits) = (subject.top, -subject.epsilon.log2() as i32);
        let flat =
            |core, exponent: i32| Self { core, middle: exponent / 2, slopes: [Flat; 2], span: 0 };
        let mut all = Vec::new();
        for exponent in [
            -top - digits / 2,
            -top - 1,
            3 - top,
            -top / 2 - 9,
            0,
            top / 2 + 3,
            top - 9,
            top - 3,
            top,
        ] {
            all.extend([Random, Clustered, NearlyDependent].map(|core| flat(core, exponent)));
        }
        // Underflow would leave that one exactly dependent.
        all.retain(|family| family.core != NearlyDependent || 2 * family.middle >= -top - 1);
        let both = [[Down; 2], [Up; 2], [Shuffled; 2]];
        let others = [[Down, Flat], [Up, Flat], [Flat, Down], [Flat, Up], [Flat, Shuffled]];
        for slopes in both.into_iter().chain(others.into_iter().filter(|_| !is_hermitian(routine)))
        {
            for span in [digits / 2, digits + 4, top * 3 / 5] {
                all.extend([Random, Tridiagonal].map(|core| Self {
                    core,
                    middle: 0,
                    slopes,
                    span,
                }));
            }
        }
        all
    }
}

fn is_hermitian(routine: Routine) -> bool {
    use Routine::*;
    matches!(routine, Cholesky | CholeskySolve | BandCholesky | Ldl | Eigh | GeneralisedEigh)
}

/// A system `a x = b`, in the subject's scalar type.
pub struct Hard {
    pub a: Mat,
    pub b: Mat,
    /// The exponents of the rows and of the columns.
    pub exponents: [Vec<i32>; 2],
}

impl Hard {
    pub fn new(
        subject: &Subject,
        routine: Routine,
        family: Family,
        [m, n, cols]: [usize; 3],
        rng: &mut Rng,
    ) -> Self {
        let mut side = |len: usize, slope| {
            let fall =
                |i: usize| family.span / 2 - family.span * i as i32 / (len as i32 - 1).max(1);
            let mut all = Vec::from_iter(
                (0..len).map(|i| family.middle + if slope == Slope::Flat { 0 } else { fall(i) }),
            );
            match slope {
                Slope::Up => all.reverse(),
                Slope::Shuffled => rng.shuffle(&mut all),
                _ => {}
            }
            all
        };
        let rows = side(m, family.slopes[0]);
        let columns = if is_hermitian(routine) { rows.clone() } else { side(n, family.slopes[1]) };
        let core = core(subject, routine, family, [m, n], rng);
        let a = (subject.round)(&core.map(|i, j, x| shifted(x, rows[i] + columns[j])));
        let mut hard = Self { a, b: Mat::identity(0, 0), exponents: [rows, columns] };
        // The system has a solution that is in range, whatever the size of the matrix.
        let (b, rows) = (
            &hard.core() * &subject.random(rng, n, cols).times(1.0 / n as f64),
            &hard.exponents[0],
        );
        let entry =
            |i, j| if i < m { shifted(b[(i, j)], rows[i] + family.middle) } else { C64::ZERO };
        hard.b = (subject.round)(&Mat::from_fn(m.max(n), cols, entry));
        hard
    }

    /// What `a` is the scaled form of, after any loss to underflow.
    pub fn core(&self) -> Mat {
        let [rows, cols] = &self.exponents;
        self.a.map(|i, j, x| shifted(x, -rows[i] - cols[j]))
    }
}

fn core(
    subject: &Subject,
    routine: Routine,
    family: Family,
    [m, n]: [usize; 2],
    rng: &mut Rng,
) -> Mat {
    let (random, epsilon) = (subject.random(rng, m, n), subject.epsilon);
    // A heavy diagonal keeps each leading block well conditioned, so that the entries fix the small values.
    let heavy = if family.span > 0 { 2.0 * (n as f64).sqrt() } else { 0.0 };
    let plain = random.map(|i, j, x| match family.core {
        Core::Clustered => f64::from(i == j) + x * 8.0 * epsilon,
        Core::NearlyDependent if m < n && i + 1 == m && i > 0 => {
            random[(0, j)] + x * 4000.0 * epsilon * m as f64
        }
        Core::NearlyDependent if m >= n && j + 1 == n && j > 0 => {
            random[(i, 0)] + x * 4000.0 * epsilon * n as f64
        }
        Core::Tridiagonal if i.abs_diff(j) > 1 => C64::ZERO,
        _ => x + heavy * f64::from(i == j),
    });
    match routine {
        Routine::Eigh | Routine::GeneralisedEigh | Routine::Ldl => {
            plain.map(|i, j, x| (x + plain[(j, i)].conj()) / 2.0)
        }
        Routine::BandLu => plain.within_band(BAND),
        Routine::Tridiagonal => plain.within_band([1, 1]),
        Routine::Cholesky | Routine::CholeskySolve | Routine::BandCholesky => {
            let plain = if routine == Routine::BandCholesky {
                plain.within_band([0, BAND[0]])
            } else {
                plain
            };
            let gram = (&plain.adjoint() * &plain).times(1.0 / (n as f64).sqrt());
            gram.map(
                |i, j, x| {
                    if i == j { (x.re * (1.0 + 200.0 * n as f64 * epsilon)).into() } else { x }
                },
            )
        }
        Routine::Trsm => plain.triangle(Triangle::Upper, Diagonal::Stored, 0.0),
        _ => plain,
    }
}
