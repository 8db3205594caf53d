//! Netlib's LAPACK, loaded at run time. Every scalar type is checked against its double complex routines.

use std::ffi::c_int;
use std::sync::LazyLock;

use libloading::Library;
use teamblas::C64;

use super::matrix::Mat;
use crate::netlib;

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
    ($lapack:ident.$name:ident($($argument:expr),+)) => {{
        let mut info: c_int = 0;
        // SAFETY: these are the routine's arguments in its order, and each array is as long as it needs.
        unsafe {
            type Routine = unsafe extern "C" fn($(call!(@type $argument),)+ *mut c_int, usize, usize);
            $lapack.0.get::<Routine>(concat!(stringify!($name), "_")).unwrap()($(<*const _>::cast($argument),)+ &mut info, 1, 1);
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
}

pub fn factorises(lapack: &&Lapack) -> teamblas::Result<()> {
    assert_eq!(lapack.lu(&Mat::of_rows(&[[1.0, 2.0], [2.0, 4.0]])), (vec![1, 1], Some(1)));
    Ok(())
}
