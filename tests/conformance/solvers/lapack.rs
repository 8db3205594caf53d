//! Netlib's LAPACK, loaded at run time. Its double complex routines check every scalar type, and
//! [`Lapack::run`] shows what it makes of an item in that type's own precision.

use std::ffi::c_int;
use std::sync::LazyLock;

use libloading::Library;
use teamblas::{C64, Scalar, Symmetry};

use super::matrix::Mat;
use super::routine::{Answer, BAND, Routine, mass};
use crate::netlib;
use crate::number::Number;

pub struct Lapack(Library);

pub fn load() -> Result<&'static Lapack, &'static String> {
    // Netlib's BLAS comes first, so that it is the one that LAPACK finds.
    static LAPACK: LazyLock<Result<Lapack, String>> = LazyLock::new(|| {
        netlib::load()
            .map_err(String::clone)
            .and_then(|_| netlib::open("lapack/liblapack.so.3"))
            .map(Lapack)
    });
    LAPACK.as_ref()
}

/// Calls a routine whose arguments are all pointers, and gives its `INFO`. The lengths of any strings follow.
macro_rules! call {
    ($lapack:ident.$name:ident($($argument:expr),+)) => { call!($lapack[stringify!($name)]($($argument),+)) };
    ($lapack:ident[$name:expr]($($argument:expr),+)) => {{
        let mut info: c_int = 0;
        // SAFETY: these are the routine's arguments in its order, and each array is as long as it needs.
        unsafe {
            type Routine = unsafe extern "C" fn($(call!(@type $argument),)+ *mut c_int, usize, usize, usize);
            $lapack.0.get::<Routine>(format!("{}_", $name)).unwrap()($(<*const _>::cast($argument),)+ &mut info, 1, 1, 1);
        }
        usize::try_from(info).expect("an argument was refused")
    }};
    (@type $argument:expr) => { *const u8 };
}

/// The rows, the columns and the leading dimension, and workspace with its length.
fn setting(a: &Mat) -> ([c_int; 4], Vec<C64>, Vec<f64>) {
    let len = 64 * (a.rows + a.cols + 1);
    ([a.rows, a.cols, a.rows.max(1), len].map(|x| x as c_int), vec![C64::ZERO; len], vec![0.0; len])
}

impl Lapack {
    /// The pivots, and the first that is zero. Both count from 0.
    pub fn lu(&self, a: &Mat) -> (Vec<usize>, Option<usize>) {
        let (([m, n, lda, _], ..), mut a) = (setting(a), a.clone());
        let mut pivots = vec![0 as c_int; m.min(n) as usize];
        let info = call!(self.zgetrf(&m, &n, a.data.as_mut_ptr(), &lda, pivots.as_mut_ptr()));
        (pivots.iter().map(|&pivot| pivot as usize - 1).collect(), info.checked_sub(1))
    }

    /// The first pivot that is not positive.
    pub fn cholesky(&self, a: &Mat) -> Option<usize> {
        let (([_, n, lda, _], ..), mut a) = (setting(a), a.clone());
        call!(self.zpotrf(&b'L', &n, a.data.as_mut_ptr(), &lda)).checked_sub(1)
    }

    /// The pivots of the lower triangle, in our form.
    pub fn ldl(&self, symmetry: Symmetry, a: &Mat) -> Vec<usize> {
        let (([_, n, lda, _], ..), mut a, mut pivots) =
            (setting(a), a.clone(), vec![0 as c_int; a.rows]);
        let name = if symmetry == Symmetry::Hermitian { "zhetf2" } else { "zsytf2" };
        call!(self[name](&b'L', &n, a.data.as_mut_ptr(), &lda, pivots.as_mut_ptr()));
        let mut starts_pair = false;
        let ours = pivots.iter().enumerate().map(|(k, pivot)| {
            starts_pair = *pivot < 0 && !starts_pair;
            if starts_pair { a.rows + k } else { pivot.unsigned_abs() as usize - 1 }
        });
        ours.collect()
    }

    /// From the factors of LU or the lower one of Cholesky, and the norm of their matrix. Real factors go to the real
    /// routine, which measures and breaks ties otherwise.
    pub fn rcond(&self, is_cholesky: bool, factors: &Mat, norm: f64) -> f64 {
        let (([_, n, lda, _], mut work, mut more), mut rcond) = (setting(factors), [0.0]);
        let reals = Vec::from_iter(factors.data.iter().map(|x| x.re));
        let (prefix, data) = match factors.data.iter().all(|x| x.im == 0.0) {
            true => ('d', reals.as_ptr()),
            false => ('z', factors.data.as_ptr().cast()),
        };
        let (stem, option) = if is_cholesky { ("pocon", b'L') } else { ("gecon", b'1') };
        call!(self[format!("{prefix}{stem}")](
            &option,
            &n,
            data,
            &lda,
            &norm,
            rcond.as_mut_ptr(),
            work.as_mut_ptr(),
            more.as_mut_ptr()
        ));
        rcond[0]
    }

    pub fn qr(&self, a: &Mat) -> [Mat; 2] {
        let (([m, n, lda, len], mut work, _), mut a) = (setting(a), a.clone());
        let mut tau = Mat::identity(a.rows.min(a.cols), 1);
        call!(self.zgeqrf(
            &m,
            &n,
            a.data.as_mut_ptr(),
            &lda,
            tau.data.as_mut_ptr(),
            work.as_mut_ptr(),
            &len
        ));
        [a, tau]
    }

    /// `b` has the rows of the longer side.
    pub fn least_squares(&self, a: &Mat, b: &Mat) -> Mat {
        let (([m, n, lda, len], mut work, _), ([_, cols, ldb, _], ..)) = (setting(a), setting(b));
        let (mut a, mut b) = (a.clone(), b.clone());
        call!(self.zgels(
            &b'N',
            &m,
            &n,
            &cols,
            a.data.as_mut_ptr(),
            &lda,
            b.data.as_mut_ptr(),
            &ldb,
            work.as_mut_ptr(),
            &len
        ));
        b.corner(a.cols, b.cols)
    }

    pub fn eigenvalues(&self, a: &Mat) -> Mat {
        let (([_, n, lda, len], mut work, mut reals), mut a, mut values) =
            (setting(a), a.clone(), vec![0.0; a.rows]);
        call!(self.zheev(
            &b'N',
            &b'L',
            &n,
            a.data.as_mut_ptr(),
            &lda,
            values.as_mut_ptr(),
            work.as_mut_ptr(),
            &len,
            reals.as_mut_ptr()
        ));
        Mat::from_fn(values.len(), 1, |i, _| values[i])
    }

    pub fn singular_values(&self, a: &Mat) -> Mat {
        let (([m, n, lda, len], mut work, mut reals), mut a, mut values) =
            (setting(a), a.clone(), vec![0.0; a.rows.min(a.cols)]);
        let (data, unused) = (a.data.as_mut_ptr(), std::ptr::null::<C64>());
        call!(self.zgesvd(
            &b'N',
            &b'N',
            &m,
            &n,
            data,
            &lda,
            values.as_mut_ptr(),
            unused,
            &1,
            unused,
            &1,
            work.as_mut_ptr(),
            &len,
            reals.as_mut_ptr()
        ));
        Mat::from_fn(values.len(), 1, |i, _| values[i])
    }

    /// The outputs that [`Subject::run`](super::routine::Subject::run) gives, unless it reports a failure.
    pub fn run<T: Number<Real: Number>>(
        &self,
        routine: Routine,
        a: &Mat,
        b: &Mat,
    ) -> Option<Answer> {
        let ([m, n, lda, len], [_, cols, ldb, _]) = (setting(a).0, setting(b).0);
        let entries = |item: &Mat| Vec::from_iter(item.data.iter().map(|&x| T::of(x)));
        let [mut x, mut y] = [a, b].map(entries);
        let [mut work, mut u, mut v] = [len, m * n, n * n].map(|len| vec![T::ZERO; len as usize]);
        let [mut values, mut reals] = [n, len].map(|len| vec![T::Real::ZERO; len as usize]);
        let mut pivots = vec![0 as c_int; n as usize];
        let [xs, ys, ws, us, vs] =
            [&mut x, &mut y, &mut work, &mut u, &mut v].map(|list| list.as_mut_ptr());
        let (ps, ss, rs) = (pivots.as_mut_ptr(), values.as_mut_ptr(), reals.as_mut_ptr());
        let (name, is_real) = (|stem| format!("{}{stem}", T::PREFIX), "sd".contains(T::PREFIX));
        let getrf = || call!(self[name("getrf")](&m, &n, xs, &lda, ps));
        let (no, lower, some) = (&b'N', &b'L', &b'S');
        let info = match routine {
            Routine::Lu | Routine::Determinant | Routine::LogDeterminant => getrf(),
            Routine::Ldl => {
                call!(self[name(if is_real { "sysv" } else { "hesv" })](
                    lower, &n, &cols, xs, &lda, ps, ys, &ldb, ws, &len
                ))
            }
            Routine::BandLu => {
                let ([below, above], mut band) =
                    (BAND.map(|x| x as c_int), entries(&a.as_band(BAND[0], BAND)));
                call!(self[name("gbsv")](
                    &n,
                    &below,
                    &above,
                    &cols,
                    band.as_mut_ptr(),
                    &(2 * below + above + 1),
                    ps,
                    ys,
                    &ldb
                ))
            }
            Routine::BandCholesky => {
                let (width, mut band) = (BAND[0] as c_int, entries(&a.as_band(0, [BAND[0], 0])));
                call!(self[name("pbsv")](
                    lower,
                    &n,
                    &width,
                    &cols,
                    band.as_mut_ptr(),
                    &(width + 1),
                    ys,
                    &ldb
                ))
            }
            Routine::Tridiagonal => {
                let mut diagonals = a.blocks(1).map(|own| entries(&own));
                let [below, main, above] = diagonals.each_mut().map(|own| own.as_mut_ptr());
                call!(self[name("gtsv")](&n, &cols, below, main, above, ys, &ldb))
            }
            Routine::LeastNorm => {
                let mut rank: c_int = 0;
                let (zero, rank) = (&T::Real::ZERO, std::ptr::from_mut(&mut rank));
                match is_real {
                    true => call!(self[name("gelsy")](
                        &m, &n, &cols, xs, &lda, ys, &ldb, ps, zero, rank, ws, &len
                    )),
                    false => call!(self[name("gelsy")](
                        &m, &n, &cols, xs, &lda, ys, &ldb, ps, zero, rank, ws, &len, rs
                    )),
                }
            }
            Routine::GeneralisedEigh => {
                let mut mass = entries(&mass(a.rows));
                let ms = mass.as_mut_ptr();
                match is_real {
                    true => call!(self[name("sygv")](
                        &1, &b'V', lower, &n, xs, &lda, ms, &lda, ss, ws, &len
                    )),
                    false => call!(self[name("hegv")](
                        &1, &b'V', lower, &n, xs, &lda, ms, &lda, ss, ws, &len, rs
                    )),
                }
            }
            Routine::Solve | Routine::LuSolve => {
                call!(self[name("gesv")](&n, &cols, xs, &lda, ps, ys, &ldb))
            }
            Routine::Invert => getrf() + call!(self[name("getri")](&n, xs, &lda, ps, ws, &len)),
            Routine::Cholesky => call!(self[name("potrf")](lower, &n, xs, &lda)),
            Routine::CholeskySolve => {
                call!(self[name("posv")](lower, &n, &cols, xs, &lda, ys, &ldb))
            }
            Routine::Trsm => {
                call!(self[name("trtrs")](&b'U', no, no, &n, &cols, xs, &lda, ys, &ldb))
            }
            Routine::Qr => call!(self[name("geqrf")](&m, &n, xs, &lda, us, ws, &len)),
            Routine::LeastSquares => {
                call!(self[name("gels")](no, &m, &n, &cols, xs, &lda, ys, &ldb, ws, &len))
            }
            Routine::Eigh if is_real => {
                call!(self[name("syev")](&b'V', lower, &n, xs, &lda, ss, ws, &len))
            }
            Routine::Eigh => {
                call!(self[name("heev")](&b'V', lower, &n, xs, &lda, ss, ws, &len, rs))
            }
            Routine::Svd | Routine::Polar if is_real => call!(self[name("gesvd")](
                some, some, &m, &n, xs, &lda, ss, us, &m, vs, &n, ws, &len
            )),
            Routine::Svd | Routine::Polar => call!(self[name("gesvd")](
                some, some, &m, &n, xs, &lda, ss, us, &m, vs, &n, ws, &len, rs
            )),
            _ => unreachable!("{routine:?} is not in LAPACK"),
        };
        let read =
            |data: &[T], rows, cols| Mat::from_fn(rows, cols, |i, j| data[i + j * rows].to_c64());
        let (m, n, x) = (a.rows, a.cols, read(&x, a.rows, a.cols));
        let values = Mat::from_fn(n, 1, |i, _| values[i].to_c64());
        let signed = |k: usize| if pivots[k] as usize == k + 1 { x[(k, k)] } else { -x[(k, k)] };
        let number = |x: C64| Mat::from_fn(1, 1, |_, _| x).rounded::<T>();
        (info == 0).then(|| match routine {
            Routine::Lu => vec![x.clone(), Mat::from_fn(n, 1, |i, _| f64::from(pivots[i] - 1))],
            Routine::Determinant => vec![number((0..n).map(signed).product())],
            Routine::LogDeterminant => {
                let logarithm: C64 = (0..n).map(|k| signed(k).ln()).sum();
                vec![number(C64::cis(logarithm.im)), number(logarithm.re.into())]
            }
            Routine::Polar => {
                // LAPACK has none, so its SVD is multiplied out with sums of this precision.
                let (u, v) = (read(&u, m, n), read(&v, n, n));
                let product = |left: Mat| {
                    let sum = |i, j| {
                        (0..n).fold(C64::ZERO, |sum, k| {
                            T::of(sum + left[(i, k)] * v[(k, j)]).to_c64()
                        })
                    };
                    Mat::from_fn(left.rows, n, sum)
                };
                vec![product(v.adjoint().columns_times(&values)), product(u)]
            }
            Routine::Invert | Routine::Cholesky => vec![x.clone()],
            Routine::Qr => vec![x.clone(), read(&u, n, 1)],
            Routine::Eigh | Routine::GeneralisedEigh => vec![values, x.clone()],
            Routine::Svd => vec![values, read(&u, m, n), read(&v, n, n).adjoint()],
            _ => vec![read(&y, b.rows, b.cols)],
        })
    }

    /// The natural logarithm of the determinant.
    pub fn log_determinant(&self, a: &Mat) -> C64 {
        let (([m, n, lda, _], ..), mut a) = (setting(a), a.clone());
        let mut pivots = vec![0 as c_int; n as usize];
        call!(self.zgetrf(&m, &n, a.data.as_mut_ptr(), &lda, pivots.as_mut_ptr()));
        let signed = |k: usize| if pivots[k] as usize == k + 1 { a[(k, k)] } else { -a[(k, k)] };
        (0..a.cols).map(|k| signed(k).ln()).sum()
    }
}

pub fn factorises(lapack: &&Lapack) -> teamblas::Result<()> {
    assert_eq!(lapack.lu(&Mat::of_rows(&[[1.0, 2.0], [2.0, 4.0]])), (vec![1, 1], Some(1)));
    Ok(())
}
