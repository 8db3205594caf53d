//! The 3 x 3 inverse that the examples need for their Jacobians.

/// The inverse and determinant of a row-major 3 x 3 matrix.
pub fn invert(matrix: &[f64]) -> ([[f64; 3]; 3], f64) {
    let at = |i: usize, j: usize| matrix[i % 3 * 3 + j % 3];
    let cofactor = |i: usize, j: usize| {
        at(i + 1, j + 1) * at(i + 2, j + 2) - at(i + 1, j + 2) * at(i + 2, j + 1)
    };
    let determinant: f64 = (0..3).map(|j| at(0, j) * cofactor(0, j)).sum();
    ([0, 1, 2].map(|i| [0, 1, 2].map(|j| cofactor(j, i) / determinant)), determinant)
}
