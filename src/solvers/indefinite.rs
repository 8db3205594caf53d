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
    /// For an item of order n, step k exchanged row and column k with number `pivots[k] % n`, counted from 0, and a block of
    /// order 2 starts at k if `pivots[k] >= n`. A singular item is reported, and its factors are still complete.
    ///
    /// ```
    /// # use teamblas::*;
    /// let (cpu, mut a, mut pivots, mut b) = (Cpu::new(), [0.0, f64::NAN, 2.0, 0.0], [0; 2], [2.0, 6.0]);
    /// let (mut a, mut pivots) = (ViewMut::new(&mut a, [2, 2])?, ViewMut::new(&mut pivots, [2])?);
    /// let (symmetric, lower) = (Symmetry::Symmetric, Triangle::Lower);
    /// ldl(&cpu, symmetric, lower, a.view_mut(), pivots.view_mut())?.check()?;
    /// ldl_solve(&cpu, symmetric, lower, a.view(), pivots.view(), ViewMut::new(&mut b, [2])?)?.check()?;
    /// assert_eq!(b, [3.0, 1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    fn ldl(symmetry: Symmetry, triangle: Triangle) -> Status {
        update a: scalars "A" = Size::square(a);
        write pivots: indices "pivots" = Size::one_for_each_row(a.rows());
    }
    runs(Routine::Ldl { hermitian: symmetry.is_hermitian() }, [triangle.turn_down(a), pivots]);
    /// It gives the factors, which have no derivative, and the pivots.
    step(a[2]) -> (Self, Self) = |[factors, pivots]| Ok([factors, pivots.constant()]);

    /// Replaces B by the solution of `A X = B`, given what [`ldl`] made of A with the same options. Pivots are checked.
    fn ldl_solve(symmetry: Symmetry, triangle: Triangle) -> Status {
        read factors: scalars "factors" = Size::square(factors);
        read pivots: indices "pivots" = Size::one_for_each_row(factors.rows());
        update b: scalars "B" = Size::acted_on(Side::Left, factors.rows(), b);
    }
    runs(
        Routine::LdlSolve { hermitian: symmetry.is_hermitian() },
        [symmetry.conjugate_upper(triangle, triangle.turn_down(factors)), pivots, b]
    );
    /// This item is the factors, and it gives the solution. Only `b` may vary in a derivative.
    step(factors[2], pivots[1], b[2]) -> Self
        = |[.., x]| x.linear_in(b, |b| factors.ldl_solve(symmetry, triangle, pivots, b));
}
