//! Eigenvalues and singular values, and the decompositions that are made of them.

use super::declare::terms::*;

declare! {
    /// The eigenvalues of each symmetric or Hermitian item in ascending order, and its orthonormal
    /// eigenvectors as the columns of `vectors`.
    ///
    /// Up to order 8, and at any order where its rows differ widely in size, an item takes at most 60 sweeps of Jacobi
    /// rotations. Any other is reduced to a tridiagonal matrix, as in LAPACK.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (stress, mut principal, mut axes) = (View::new(&[2.0, 1.0, 1.0, 2.0], [2, 2])?, [0.0; 2], [0.0; 4]);
    /// let (values, vectors) = (ViewMut::new(&mut principal, [2])?, ViewMut::new(&mut axes, [2, 2])?);
    /// eigh(&Cpu::new(), Triangle::Lower, stress, values, vectors)?.check()?;
    /// assert_eq!(principal, [1.0, 3.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn eigh(triangle: Triangle) -> Status {
        read a: scalars "A" = Size::square(a);
        write values: reals "values" = Size::vector(a.rows(), "one for each row of A");
        write vectors: scalars "vectors" = like(a);
    }
    runs(Routine::Eigh, [triangle.as_lower(a), values, vectors]);
    /// It gives the values and the vectors. A derivative that needs those of the vectors fails an item in which two values
    /// agree to half their digits; [`map_eigenvalues`](Self::map_eigenvalues) has no such limit.
    step(a[2]) -> (Self, Self) = |[_, values, vectors]| rules::eigh(a, triangle, [values, vectors]);

    /// As [`eigh`], without the vectors.
    fn eigenvalues(triangle: Triangle) -> Status {
        read a: scalars "A" = Size::square(a);
        write values: reals "values" = Size::vector(a.rows(), "one for each row of A");
    }
    runs(Routine::Eigh, [triangle.as_lower(a), values]);
    step(a[2]) -> Self = |[_, values]| values.like(|| Ok(a.eigh(triangle).0));

    /// Solves `A v = λ B v` for each symmetric or Hermitian A and positive definite B, of which it reads one triangle.
    ///
    /// The values are in ascending order, and the vectors are the columns of a V with `Vᴴ B V = I` and `Vᴴ A V` diagonal, as
    /// fast diagonalisation needs them. A B that is not positive definite is reported as
    /// [`Indefinite`](crate::Cause::Indefinite).
    ///
    /// ```
    /// # use teamblas::*;
    /// let (stiffness, mass) = (View::new(&[1.0, -1.0, -1.0, 1.0], [2, 2])?, View::new(&[2.0, 1.0, 1.0, 2.0], [2, 2])?);
    /// let (mut squares, mut modes) = ([0.0_f64; 2], [0.0; 4]);
    /// let (values, vectors) = (ViewMut::new(&mut squares, [2])?, ViewMut::new(&mut modes, [2, 2])?);
    /// generalised_eigh(&Cpu::new(), Triangle::Lower, stiffness, mass, values, vectors)?.check()?;
    /// assert!(squares[0].abs() + (squares[1] - 2.0).abs() < 1e-14);
    /// # Ok::<(), Error>(())
    /// ```
    fn generalised_eigh(triangle: Triangle) -> Status {
        read a: scalars "A" = Size::square(a);
        read b: scalars "B" = like(a);
        write values: reals "values" = Size::vector(a.rows(), "one for each row of A");
        write vectors: scalars "vectors" = like(a);
    }
    work {
        factor: scalars = like(a);
        reduced: scalars = like(a);
    }
    runs(Routine::GeneralisedEigh, [triangle.as_lower(a), triangle.as_lower(b), values, vectors, factor, reduced]);
    /// It gives the values and the vectors, whose derivatives are limited as those of [`eigh`](Self::eigh) are.
    step(a[2], b[2]) -> (Self, Self)
        = |[_, _, values, vectors, ..]| Ok(rules::generalised_eigh(triangle, [a, b], [values, vectors]));

    /// The thin decomposition `A = U diag(values) Vᴴ` of each m x n item, with the values in descending order.
    ///
    /// For k = min(m, n), U is m x k and V is n x k. Their columns are orthonormal whatever the rank of A.
    /// It uses at most 60 sweeps of Jacobi rotations, which suits small items.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (a, [mut u, mut v], mut s) = (View::new(&[0.0, 2.0, -3.0, 0.0], [2, 2])?, [[0.0; 4]; 2], [0.0; 2]);
    /// let (u, v) = (ViewMut::new(&mut u, [2, 2])?, ViewMut::new(&mut v, [2, 2])?);
    /// svd(&Cpu::new(), a, u, ViewMut::new(&mut s, [2])?, v)?.check()?;
    /// assert_eq!(s, [3.0, 2.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn svd() -> Status {
        read a: scalars "A" = Size::any(a);
        write u: scalars "U" = left_vectors(a);
        write values: reals "values" = Size::shorter_side(a);
        write v: scalars "V" = right_vectors(a);
    }
    runs(Routine::Svd, as_tall([a, u, values, v]));
    /// It gives U, the values and V. Their derivatives are limited as those of [`eigh`](Self::eigh) are.
    step(a[2]) -> (Self, Self, Self) = |[_, u, values, v]| rules::svd(a, [u, values, v]);

    /// As [`svd`], without the vectors.
    fn singular_values() -> Status {
        read a: scalars "A" = Size::any(a);
        write values: reals "values" = Size::shorter_side(a);
    }
    runs(Routine::Svd, as_tall([a, Slot::ABSENT, values, Slot::ABSENT]));
    step(a[2]) -> Self = |[_, values]| values.like(|| Ok(a.svd().1));

    /// The polar decomposition `A = Q H` of each m x n item, such as that of a deformation gradient into a rotation and
    /// a stretch.
    ///
    /// Q is m x n, with orthonormal columns, or rows if it is wide. H is n x n, exactly symmetric or Hermitian, and positive
    /// semidefinite to within rounding. Any rank is accepted. Where A has a negative determinant, Q is a reflection.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (f, [mut rotation, mut stretch]) = (View::new(&[0.0, -3.0, 2.0, 0.0], [2, 2])?, [[0.0; 4]; 2]);
    /// polar(&Cpu::new(), f, ViewMut::new(&mut rotation, [2, 2])?, ViewMut::new(&mut stretch, [2, 2])?)?.check()?;
    /// assert_eq!((rotation, stretch), ([0.0, -1.0, 1.0, 0.0], [2.0, 0.0, 0.0, 3.0]));
    /// # Ok::<(), Error>(())
    /// ```
    fn polar() -> Status {
        read a: scalars "A" = Size::any(a);
        write q: scalars "Q" = like(a);
        write h: scalars "H" = Size::matrix([a.cols(); 2], "a row and a column for each column of A");
    }
    work {
        u: scalars = left_vectors(a);
        values: reals = Size::shorter_side(a);
        v: scalars = right_vectors(a);
    }
    runs(Routine::Polar { wide: a.rows() < a.cols() }, [a, q, h, u, values, v]);
    /// It gives Q and H. Their derivatives are right wherever this item has full rank, at repeated singular values too.
    step(a[2]) -> (Self, Self) = |[_, q, h, u, values, v]| rules::polar(a, [q, h], [u, values, v]);
}

fn like(a: Slot) -> Size {
    Size::matrix([a.rows(), a.cols()], "the size of A")
}

fn left_vectors(a: Slot) -> Size {
    Size::matrix([a.rows(), a.shorter_side()], "the rows of A by its shorter side")
}

fn right_vectors(a: Slot) -> Size {
    Size::matrix([a.cols(), a.shorter_side()], "the columns of A by its shorter side")
}

/// The adjoint of a wide A has the same values, with U and V exchanged.
fn as_tall(slots @ [a, u, values, v]: [Slot; 4]) -> [Slot; 4] {
    if a.rows() < a.cols() {
        [a.transposed_if(true).conjugated_if(true), v, values, u]
    } else {
        slots
    }
}
