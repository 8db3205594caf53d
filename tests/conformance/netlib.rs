//! Netlib's reference BLAS, loaded at run time.

use std::ffi::c_int;
use std::sync::LazyLock;

use libloading::Library;

use crate::number::Number;

pub struct Netlib(Library);

pub fn load() -> Result<&'static Netlib, &'static String> {
    static NETLIB: LazyLock<Result<Netlib, String>> =
        LazyLock::new(|| open("blas/libblas.so.3").map(Netlib));
    NETLIB.as_ref()
}

/// By its path, since the bare name becomes OpenBLAS once that is installed. `NETLIB_DIR` lists the
/// folders that may hold `file`.
pub fn open(file: &str) -> Result<Library, String> {
    let folders = std::env::var("NETLIB_DIR")
        .unwrap_or(format!("/usr/lib/{}-linux-gnu", std::env::consts::ARCH));
    let path =
        std::env::split_paths(&folders).map(|folder| folder.join(file)).find(|path| path.exists());
    let path = path.ok_or(format!("{file} is not in {folders}"))?;
    // SAFETY: the library's initialisers are sound to run.
    unsafe { Library::new(&path) }.map_err(|error| format!("{}: {error}", path.display()))
}

/// An input in column-major order with no gaps, and its `TRANS` argument.
pub struct Input<T> {
    pub trans: u8,
    pub data: Vec<T>,
}

impl<T> Input<T> {
    /// The stored sides of an input that is used as `rows` x `cols`.
    fn stored(&self, rows: c_int, cols: c_int) -> [c_int; 2] {
        assert_eq!(self.data.len() as c_int, rows * cols);
        if self.trans == b'N' { [rows, cols] } else { [cols, rows] }
    }
}

type Int<'a> = &'a c_int;

impl Netlib {
    /// Calls GEMV where it can express the product, and otherwise GEMM.
    pub fn product<T: Number>(
        &self,
        sizes: [usize; 3],
        alpha: T,
        a: &Input<T>,
        b: &Input<T>,
        beta: T,
        c: &mut [T],
    ) {
        #[rustfmt::skip]
        type Gemm<T> = unsafe extern "C" fn(
            &u8, &u8, Int, Int, Int, &T, *const T, Int, *const T, Int, &T, *mut T, Int, usize, usize);
        #[rustfmt::skip]
        type Gemv<T> = unsafe extern "C" fn(
            &u8, Int, Int, &T, *const T, Int, *const T, Int, &T, *mut T, Int, usize);

        let [m, n, k] = sizes.map(|size| size as c_int);
        assert_eq!(c.len() as c_int, m * n);
        let ([rows, cols], ldb) = (a.stored(m, k), b.stored(k, n)[0].max(1));
        let (ta, tb, lda, ldc) = (&a.trans, &b.trans, rows.max(1), m.max(1));
        let (a, b, c) = (a.data.as_ptr(), b.data.as_ptr(), c.as_mut_ptr());
        // SAFETY: these are the Fortran signatures, and the lengths were checked.
        unsafe {
            if n == 1 && k > 0 && *tb != b'C' {
                let gemv = self.0.get::<Gemv<T>>(format!("{}gemv_", T::PREFIX)).unwrap();
                gemv(ta, &rows, &cols, &alpha, a, &lda, b, &1, &beta, c, &1, 1);
            } else {
                let gemm = self.0.get::<Gemm<T>>(format!("{}gemm_", T::PREFIX)).unwrap();
                gemm(ta, tb, &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc, 1, 1);
            }
        }
    }
}

pub fn multiplies(netlib: &&Netlib) -> teamblas::Result<()> {
    let input = |trans| Input { trans, data: vec![1.0, 2.0, 3.0, 4.0] };
    let mut c = [1.0; 4];
    netlib.product([2, 2, 2], 2.0, &input(b'T'), &input(b'N'), 1.0, &mut c);
    assert_eq!(c, [11.0, 23.0, 23.0, 51.0]);
    Ok(())
}
