//! Eigenvalues and singular values, and the decompositions that are made of them.

use super::declare::terms::*;

declare! {
    /// Computes the eigenvalues and eigenvectors of each symmetric or Hermitian n x n item, of which it reads one triangle.
    ///
    /// The n real `values` are in ascending order, and the orthonormal eigenvectors are the columns of the n x n `vectors`.
    /// An item fails with [`NonFinite`](crate::Cause::NonFinite) if it holds an infinity or a NaN, and with
    /// [`Unconverged`](crate::Cause::Unconverged) if the iteration reaches its limit.
    ///
    /// Up to order 8, and at any order where its rows differ widely in size, an item takes at most 60 sweeps of Jacobi
    /// rotations. Any other is reduced to a tridiagonal matrix, as in LAPACK.
    ///
    /// ```
    /// # use teamblas::*;
    /// let stresses = View::new(&[2.0, 1.0, 1.0, 2.0, 5.0, 0.0, 0.0, 4.0], (2, [2, 2]))?;
    /// let (mut principal, mut axes) = ([0.0; 4], [0.0; 8]);
    /// let (values, vectors) = (ViewMut::new(&mut principal, (2, [2]))?, ViewMut::new(&mut axes, (2, [2, 2]))?);
    /// eigh(&Cpu::new(), Triangle::Lower, stresses, values, vectors)?.check()?;
    /// assert_eq!(principal, [1.0, 3.0, 4.0, 5.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn eigh(triangle: Triangle) -> Status {
        read a: scalars "A" = Size::square(a);
        write values: reals "values" = Size::vector(a.rows(), "one for each row of A");
        write vectors: scalars "vectors" = like(a);
    }
    runs(Routine::Eigh, [triangle.as_lower(a), values, vectors]);
    /// It returns the values and the vectors.
    ///
    /// If a derivative needs those of the vectors, an item fails when two of its values agree to half their digits.
    /// [`map_eigenvalues`](Self::map_eigenvalues) has no such limit.
    step(a[2]) -> (Self, Self) = |[_, values, vectors]| rules::eigh(a, triangle, [values, vectors]);

    /// Computes the n eigenvalues of each symmetric or Hermitian n x n item, in ascending order. It works and fails as
    /// [`eigh`] does, but leaves out the vectors.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (a, mut values) = (View::new(&[2.0, 1.0, 1.0, 2.0, 5.0, 0.0, 0.0, 4.0], (2, [2, 2]))?, [0.0; 4]);
    /// eigenvalues(&Cpu::new(), Triangle::Lower, a, ViewMut::new(&mut values, (2, [2]))?)?.check()?;
    /// assert_eq!(values, [1.0, 3.0, 4.0, 5.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn eigenvalues(triangle: Triangle) -> Status {
        read a: scalars "A" = Size::square(a);
        write values: reals "values" = Size::vector(a.rows(), "one for each row of A");
    }
    runs(Routine::Eigh, [triangle.as_lower(a), values]);
    /// It returns the values.
    step(a[2]) -> Self = |[_, values]| values.like(|| Ok(a.eigh(triangle).0));

    /// Solves `A v = λ B v` for each symmetric or Hermitian A and positive definite B. Both are n x n, and it reads one
    /// triangle of each.
    ///
    /// The n real values are in ascending order. The vectors are the columns of an n x n matrix V for which `Vᴴ B V = I` and
    /// `Vᴴ A V` is diagonal, as fast diagonalisation needs them. An item whose B is not positive definite fails with
    /// [`Indefinite`](crate::Cause::Indefinite), and others can fail as in [`eigh`].
    ///
    /// ```
    /// # use teamblas::*;
    /// let stiffness = View::new(&[1.0, -1.0, -1.0, 1.0, 3.0, -3.0, -3.0, 3.0], (2, [2, 2]))?;
    /// let (mass, mut squares, mut modes) = (View::new(&[2.0, 1.0, 1.0, 2.0], [2, 2])?, [0.0_f64; 4], [0.0; 8]);
    /// let (values, vectors) = (ViewMut::new(&mut squares, (2, [2]))?, ViewMut::new(&mut modes, (2, [2, 2]))?);
    /// generalised_eigh(&Cpu::new(), Triangle::Lower, stiffness, mass, values, vectors)?.check()?;
    /// assert!(squares.iter().zip([0.0, 2.0, 0.0, 6.0]).all(|(found, exact)| (found - exact).abs() < 1e-13));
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
    /// It returns the values and the vectors, whose derivatives are limited as those of [`eigh`](Self::eigh) are.
    step(a[2], b[2]) -> (Self, Self)
        = |[_, _, values, vectors, ..]| Ok(rules::generalised_eigh(triangle, [a, b], [values, vectors]));

    /// Computes the thin singular value decomposition `A = U diag(values) Vᴴ` of each m x n item.
    ///
    /// For k = min(m, n), there are k real values in descending order, U is m x k and V is n x k. Their columns are
    /// orthonormal whatever the rank of A. It uses at most 60 sweeps of Jacobi rotations, which suits small items. An item
    /// fails with [`NonFinite`](crate::Cause::NonFinite) if it holds an infinity or a NaN, and with
    /// [`Unconverged`](crate::Cause::Unconverged) if it needs more sweeps.
    ///
    /// ```
    /// # use teamblas::*;
    /// let a = View::new(&[0.0, 2.0, -3.0, 0.0, 1.0, 0.0, 0.0, 4.0], (2, [2, 2]))?;
    /// let ([mut u, mut v], mut values) = ([[0.0; 8]; 2], [0.0; 4]);
    /// let (u, v) = (ViewMut::new(&mut u, (2, [2, 2]))?, ViewMut::new(&mut v, (2, [2, 2]))?);
    /// svd(&Cpu::new(), a, u, ViewMut::new(&mut values, (2, [2]))?, v)?.check()?;
    /// assert_eq!(values, [3.0, 2.0, 4.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn svd() -> Status {
        read a: scalars "A" = Size::any(a);
        write u: scalars "U" = left_vectors(a);
        write values: reals "values" = Size::shorter_side(a);
        write v: scalars "V" = right_vectors(a);
    }
    runs(Routine::Svd, as_tall([a, u, values, v]));
    /// It returns U, the values and V. Their derivatives are limited as those of [`eigh`](Self::eigh) are.
    step(a[2]) -> (Self, Self, Self) = |[_, u, values, v]| rules::svd(a, [u, values, v]);

    /// Computes the min(m, n) singular values of each m x n item, in descending order. It works and fails as [`svd`] does,
    /// but leaves out the vectors.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (a, mut values) = (View::new(&[0.0, 2.0, -3.0, 0.0, 1.0, 0.0, 0.0, 4.0], (2, [2, 2]))?, [0.0; 4]);
    /// singular_values(&Cpu::new(), a, ViewMut::new(&mut values, (2, [2]))?)?.check()?;
    /// assert_eq!(values, [3.0, 2.0, 4.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn singular_values() -> Status {
        read a: scalars "A" = Size::any(a);
        write values: reals "values" = Size::shorter_side(a);
    }
    runs(Routine::Svd, as_tall([a, Slot::ABSENT, values, Slot::ABSENT]));
    /// It returns the values.
    step(a[2]) -> Self = |[_, values]| values.like(|| Ok(a.svd().1));

    /// Computes the polar decomposition `A = Q H` of each m x n item, such as that of a deformation gradient into a rotation
    /// and a stretch.
    ///
    /// Q is m x n, with orthonormal columns, or rows if it is wide. H is n x n, exactly symmetric or Hermitian, and positive
    /// semidefinite to within rounding. Any rank is accepted. Where A has a negative determinant, Q is a reflection. An item
    /// fails as it does in [`svd`].
    ///
    /// ```
    /// # use teamblas::*;
    /// let (f, [mut q, mut h]) = (View::new(&[0.0, -3.0, 2.0, 0.0, 4.0, 0.0, 0.0, 1.0], (2, [2, 2]))?, [[0.0; 8]; 2]);
    /// polar(&Cpu::new(), f, ViewMut::new(&mut q, (2, [2, 2]))?, ViewMut::new(&mut h, (2, [2, 2]))?)?.check()?;
    /// assert_eq!(q, [0.0, -1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
    /// assert_eq!(h, [2.0, 0.0, 0.0, 3.0, 4.0, 0.0, 0.0, 1.0]);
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
    /// It returns Q and H. Their derivatives are right wherever this item has full rank, at repeated singular values too.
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
