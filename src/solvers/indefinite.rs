//! Symmetric and Hermitian matrices that need not be definite.

use super::declare::terms::*;

declare! {
    /// Factorises each symmetric or Hermitian item in place from one triangle, whether it is definite or not. It suits the
    /// saddle-point blocks of mixed elements.
    ///
    /// From the lower triangle it makes `P A Pᵀ = L D Lᵀ`, and from the upper `Uᵀ D U`; a Hermitian item has adjoints for
    /// those transposes. D has blocks of order 1 and 2, which Bunch and Kaufman's rule chooses, as in LAPACK. The entries
    /// of D replace the ones on the diagonal of L, and the zero beside them in a block of order 2.
    ///
    /// An n x n item has n pivots. Step k exchanged row and column k with number `pivots[k] % n`, counted from 0, and a
    /// block of order 2 starts at k if `pivots[k] >= n`. An item with a zero pivot fails with
    /// [`Singular`](crate::Cause::Singular), and its factors are still complete.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut pivots, symmetric, lower) = (Cpu::new(), [0; 4], Symmetry::Symmetric, Triangle::Lower);
    /// let (mut a, mut b) = ([0.0, f64::NAN, 2.0, 0.0, 1.0, f64::NAN, 1.0, -1.0], [2.0, 6.0, 3.0, 1.0]);
    /// let (mut a, mut pivots) = (ViewMut::new(&mut a, (2, [2, 2]))?, ViewMut::new(&mut pivots, (2, [2]))?);
    /// ldl(&cpu, symmetric, lower, a.view_mut(), pivots.view_mut())?.check()?;
    /// ldl_solve(&cpu, symmetric, lower, a.view(), pivots.view(), ViewMut::new(&mut b, (2, [2]))?)?.check()?;
    /// assert_eq!(b, [3.0, 1.0, 2.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn ldl(symmetry: Symmetry, triangle: Triangle) -> Status {
        update a: scalars "A" = Size::square(a);
        write pivots: indices "pivots" = Size::one_for_each_row(a.rows());
    }
    runs(Routine::Ldl { hermitian: symmetry.is_hermitian() }, [triangle.turn_down(a), pivots]);
    /// It returns the factors, which have no derivative, and the pivots.
    step(a[2]) -> (Self, Self) = |[factors, pivots]| Ok([factors, pivots.constant()]);

    /// Replaces each B by the solution of `A X = B`, given the factors and pivots that [`ldl`] made of an n x n matrix A
    /// with the same options. That function has an example.
    ///
    /// B is a vector or a matrix of n rows. An item fails with [`Singular`](crate::Cause::Singular) if a block of order 1 in
    /// D is zero, and with [`BadPivot`](crate::Cause::BadPivot) if a pivot is out of range or its blocks do not pair up.
    fn ldl_solve(symmetry: Symmetry, triangle: Triangle) -> Status {
        read factors: scalars "factors" = Size::square(factors);
        read pivots: indices "pivots" = Size::one_for_each_row(factors.rows());
        update b: scalars "B" = Size::acted_on(Side::Left, factors.rows(), b);
    }
    runs(
        Routine::LdlSolve { hermitian: symmetry.is_hermitian() },
        [symmetry.conjugate_upper(triangle, triangle.turn_down(factors)), pivots, b]
    );
    /// It returns the solution. Only `b` may vary in a derivative.
    step(factors[2], pivots[1], b[2]) -> Self
        = |[.., x]| x.linear_in(b, |b| factors.ldl_solve(symmetry, triangle, pivots, b));
}
