//! Plain complex matrices, in which the solvers' results are checked.

use std::ops::{Index, Mul, Sub};

use teamblas::{C64, Diagonal, Side, Transpose, Triangle};

use crate::number::Number;

#[derive(Clone, Debug, PartialEq)]
pub struct Mat {
    pub rows: usize,
    pub cols: usize,
    /// Column by column.
    pub data: Vec<C64>,
}

impl Mat {
    pub fn from_fn<X: Into<C64>>(
        rows: usize,
        cols: usize,
        mut entry: impl FnMut(usize, usize) -> X,
    ) -> Self {
        Self {
            rows,
            cols,
            data: (0..rows * cols).map(|e| entry(e % rows, e / rows).into()).collect(),
        }
    }

    pub fn of_rows<const N: usize>(rows: &[[f64; N]]) -> Self {
        Self::from_fn(rows.len(), N, |i, j| rows[i][j])
    }

    pub fn identity(rows: usize, cols: usize) -> Self {
        Self::from_fn(rows, cols, |i, j| f64::from(i == j))
    }

    pub fn map<X: Into<C64>>(&self, mut entry: impl FnMut(usize, usize, C64) -> X) -> Self {
        Self::from_fn(self.rows, self.cols, |i, j| entry(i, j, self[(i, j)]))
    }

    pub fn rounded<T: Number>(&self) -> Self {
        self.map(|_, _, x| T::of(x).to_c64())
    }

    pub fn times(&self, factor: impl Into<C64> + Copy) -> Self {
        self.map(|_, _, x| x * factor.into())
    }

    /// Each column times its entry of a vector.
    pub fn columns_times(&self, factors: &Self) -> Self {
        self.map(|_, j, x| x * factors.data[j])
    }

    pub fn corner(&self, rows: usize, cols: usize) -> Self {
        Self::from_fn(rows, cols, |i, j| self[(i, j)])
    }

    pub fn t(&self) -> Self {
        Self::from_fn(self.cols, self.rows, |i, j| self[(j, i)])
    }

    pub fn adjoint(&self) -> Self {
        self.t().map(|_, _, x| x.conj())
    }

    pub fn form(&self, transpose: Transpose) -> Self {
        match transpose {
            Transpose::No => self.clone(),
            Transpose::Yes => self.t(),
            Transpose::Conjugate => self.adjoint(),
        }
    }

    /// With `other` outside the triangle.
    pub fn triangle(&self, triangle: Triangle, diagonal: Diagonal, other: f64) -> Self {
        self.map(|i, j, x| match i == j {
            true if diagonal == Diagonal::Unit => C64::ONE,
            false if (i > j) != (triangle == Triangle::Lower) => other.into(),
            _ => x,
        })
    }

    /// With zeros beyond so many diagonals below and above the main one.
    pub fn within_band(&self, [below, above]: [usize; 2]) -> Self {
        self.map(|i, j, x| if i <= j + below && j <= i + above { x } else { C64::ZERO })
    }

    /// Those diagonals as LAPACK stores them, under some rows of `room`. What stands for no entry is NaN.
    pub fn as_band(&self, room: usize, [below, above]: [usize; 2]) -> Self {
        Self::from_fn(room + above + 1 + below, self.cols, |row, j| {
            match (row + j).checked_sub(room + above) {
                Some(i) if row >= room && i < self.rows => self[(i, j)],
                _ => f64::NAN.into(),
            }
        })
    }

    /// The blocks of this order below, on and above the diagonal, each kind one above the other.
    pub fn blocks(&self, order: usize) -> [Self; 3] {
        [[order, 0], [0, 0], [0, order]].map(|[down, right]| {
            let rows = self.rows.saturating_sub(down + right);
            Self::from_fn(rows, order, |i, j| self[(down + i, right + i / order * order + j)])
        })
    }

    pub fn indices(&self) -> Vec<usize> {
        self.data.iter().map(|index| index.re as usize).collect()
    }

    pub fn acting_on(&self, side: Side, other: &Self) -> Self {
        if side == Side::Left { self * other } else { other * self }
    }

    /// The 1-norm, or NaN if any entry is.
    pub fn norm(&self) -> f64 {
        let sums = (0..self.cols).map(|j| (0..self.rows).map(|i| self[(i, j)].norm()).sum::<f64>());
        sums.fold(0.0, |most, sum| if sum > most || sum.is_nan() { sum } else { most })
    }
}

impl Index<(usize, usize)> for Mat {
    type Output = C64;
    fn index(&self, (i, j): (usize, usize)) -> &C64 {
        assert!(i < self.rows);
        &self.data[i + j * self.rows]
    }
}

impl Mul for &Mat {
    type Output = Mat;
    fn mul(self, other: Self) -> Mat {
        assert_eq!(self.cols, other.rows);
        let mut data = vec![C64::ZERO; self.rows * other.cols];
        for (e, factor) in other.data.iter().enumerate() {
            let (column, sums) =
                (&self.data[e % self.cols * self.rows..], &mut data[e / self.cols * self.rows..]);
            sums.iter_mut().zip(&column[..self.rows]).for_each(|(sum, x)| *sum += x * factor);
        }
        Mat { rows: self.rows, cols: other.cols, data }
    }
}

impl Sub<&Mat> for Mat {
    type Output = Mat;
    fn sub(self, other: &Mat) -> Mat {
        assert_eq!((self.rows, self.cols), (other.rows, other.cols));
        self.map(|i, j, x| x - other[(i, j)])
    }
}
