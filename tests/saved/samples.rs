//! Chains that between them have every kind of parameter and step. `version-1/` has them as they were first saved.
//!
//! Those files stand for what users have stored, so they never change. A new kind of step gets a new sample.

use teamblas::{
    C32, Chain, Diagonal, Item, Max, MaxLoc, Min, MinLoc, Scalar, Side, Sum, Symmetry, Transpose,
    Triangle, gradient, root, tangent,
};

const LOWER: Triangle = Triangle::Lower;

/// Calls `$visit!(name, type)` for each.
macro_rules! each_sample {
    ($visit:ident) => {
        $visit!(ports, f64);
        $visit!(functions, f32);
        $visit!(loops, f64);
        $visit!(complex, teamblas::C32);
        $visit!(elimination, f64);
        $visit!(triangles, teamblas::C64);
        $visit!(orthogonal, f32);
        $visit!(spectral, f64);
        $visit!(bands, f64);
    };
}
pub(crate) use each_sample;

fn outputs<'c, T: Scalar>(chain: &'c Chain<T>, values: &[Item<'c, T>]) {
    values
        .iter()
        .enumerate()
        .for_each(|(number, &value)| chain.output(&format!("y{number}"), value));
}

/// A matrix whose diagonal dominates, and a vector.
fn system<T: Scalar>(chain: &Chain<T>, order: usize) -> [Item<'_, T>; 2] {
    let heavy = chain.identity(order) * T::narrow((2.0 * order as f64).into());
    [
        chain.input(&format!("a{order}"), [order; 2]) + heavy,
        chain.input(&format!("b{order}"), [order]),
    ]
}

pub fn ports(chain: &Chain<f64>) {
    let (u, weights) = (chain.gather("u", [2]), chain.shared("weights", [2]));
    let x = u * weights * chain.scalar("factor")
        + chain.position()
        + chain.input_as::<i32>("material", []);
    x.index(0, 0).less(1e6).require("it is too large");
    chain.output_as::<f32>("rounded", x);
    chain.update("total", [2], |total| total + x);
    chain.scatter_add("ordered", x);
    chain.scatter_add_atomic("atomic", x);
    chain.assemble("matrix", x.outer(x));
    chain.reduce("sum", Sum, x);
    chain.reduce("least", Min, x);
    chain.reduce("most", Max, x);
    chain.reduce("first", MinLoc, x);
    chain.reduce("last", MaxLoc, x);
}

pub fn functions(chain: &Chain<f32>) {
    let (x, y) = (chain.input("x", [3]), chain.input("y", [3]));
    let all = [
        Item::floor,
        Item::signum,
        Item::cbrt,
        Item::exp,
        Item::exp_m1,
        Item::ln,
        Item::ln_1p,
        Item::sin,
        Item::cos,
        Item::tan,
        Item::asin,
        Item::acos,
        Item::atan,
        Item::sinh,
        Item::cosh,
        Item::tanh,
        Item::asinh,
        Item::atanh,
        Item::erf,
        Item::sqrt,
        Item::abs,
    ];
    let bounds = chain.constant(&[f32::NEG_INFINITY, -0.0, 0.1], [3]);
    let pairs = [
        (x + 1.0).acosh(),
        x.atan2(y),
        x.min(y),
        x.max(bounds),
        x.mul_add(y, -x),
        x.less_or_equal(y).select(x / y, x - y),
    ];
    let derivative = tangent(|x| (y / x).powf(x) + x.cos() - (x * x).acos(), x, y);
    outputs(
        chain,
        &[chain.stack(0, all.map(|function| function(x))), chain.stack(0, pairs), derivative],
    );
}

pub fn loops(chain: &Chain<f64>) {
    let (x, basis) = (
        chain.input("x", [3, 3]),
        chain.constant(&[1.0, 2.0, 3.0, 4.0, 5.0, 4.0, 3.0, 2.0, 1.0], [3, 3]),
    );
    let halved = x.index(0, 0).map(1, |x| {
        chain.iterate(x + 9.0, 20, "the outer loop is too long", |x| {
            let next = chain
                .iterate(x, 5, "the inner loop is too long", |x| (x * 0.9, x.greater(8.0)))
                * 0.5;
            (next, next.greater(1.0))
        })
    });
    let pair = x.index(0, 1).slice(0, ..2);
    let solved = x
        .trace()
        .greater(1.5)
        .when(|| root(|y| y * y * y + y - pair, pair, 1e-12, 30, "Newton fails"), || pair);
    let slopes =
        gradient(|x| x.contract(1, basis.mirror_symmetric()).reshape([9]).dot(x.reshape([9])), x);
    outputs(chain, &[halved, solved, slopes, x.t().reshape([9])]);
}

pub fn complex(chain: &Chain<C32>) {
    let (x, turn) = (chain.input("x", [2, 2]), chain.constant(&[C32::new(0.6, -0.8)], []));
    outputs(
        chain,
        &[
            x.matmul(x.conj()) * turn,
            x.re() / x.im(),
            x.abs(),
            x.equal(x.t()).select(x, -x),
            x.norm(),
        ],
    );
}

/// Its matrices of order 2 become arithmetic, and those of order 5 go to the batch routines.
pub fn elimination(chain: &Chain<f64>) {
    let ([small, short], [a, b]) = (system(chain, 2), system(chain, 5));
    let ((factors, pivots), plain, (sign, logarithm)) =
        (a.lu(), small.lu_no_pivoting(), small.log_determinant());
    let (inverse, volume) = small.invert_with_determinant();
    let at_points = chain.stack(0, [small, small.t()]).invert();
    outputs(
        chain,
        &[
            factors.lu_solve(Transpose::Yes, pivots, b),
            plain.lu_solve_no_pivoting(Transpose::No, short),
            small.solve(short),
            inverse * volume,
            at_points,
            a.determinant(),
            sign * logarithm,
            factors.lu_rcond(),
        ],
    );
}

pub fn triangles(chain: &Chain<teamblas::C64>) {
    let ([a, b], upper) = (system(chain, 2), Triangle::Upper);
    let (factor, (factors, pivots)) = (a.cholesky(upper), a.ldl(Symmetry::Hermitian, LOWER));
    outputs(
        chain,
        &[
            factor.cholesky_solve(upper, b),
            factor.cholesky_rcond(upper),
            a.trsm(Side::Left, LOWER, Diagonal::Stored, b),
            a.trmm(Side::Right, upper, Diagonal::Unit, a),
            a.syrk(Symmetry::Symmetric, LOWER, a),
            factors.ldl_solve(Symmetry::Hermitian, LOWER, pivots, b),
        ],
    );
}

pub fn orthogonal(chain: &Chain<f32>) {
    let ([a, b], tolerance) = (system(chain, 5), chain.constant(&[0.0], []));
    let (wide, (reflectors, tau)) = (a.slice(0, ..2), a.qr());
    let (_, _, permutation, rank) = a.pivoted_qr(tolerance);
    outputs(
        chain,
        &[
            reflectors.apply_q(Side::Left, Transpose::Conjugate, tau, b),
            wide.least_squares(b.slice(0, ..2)),
            permutation + rank,
            wide.least_norm(tolerance, b.slice(0, ..2)).0,
        ],
    );
}

pub fn spectral(chain: &Chain<f64>) {
    let ([small, _], [a, _]) = (system(chain, 2), system(chain, 5));
    let (u, _, v) = a.svd();
    outputs(
        chain,
        &[
            small.eigh(LOWER).1,
            a.eigenvalues(LOWER),
            a.generalised_eigh(LOWER, a.t()).0,
            u + v,
            a.singular_values(),
            a.polar().0,
        ],
    );
}

pub fn bands(chain: &Chain<f64>) {
    let (band, b, [block, _]) =
        (chain.input("band", [4, 4]), chain.input("b", [4]), system(chain, 2));
    let heavy = band + chain.constant(&[0.0, 0.0, 9.0, 0.0], [4, 1]);
    let ((factors, pivots), beside, small) =
        (heavy.band_lu(1, 1), b.slice(0, 1..), band.slice(0, ..2).slice(1, ..2));
    let (diagonal, upper, rows) =
        small.block_tridiagonal_lu(chain.concat(0, [block, block]), small);
    outputs(
        chain,
        &[
            factors.band_lu_solve(Transpose::No, 1, 1, pivots, b),
            heavy.slice(0, 2..).band_cholesky(LOWER).band_cholesky_solve(LOWER, b),
            beside.tridiagonal_solve(heavy.index(0, 2), beside, b),
            small.block_tridiagonal_lu_solve(Transpose::No, diagonal, upper, rows, b),
        ],
    );
}
