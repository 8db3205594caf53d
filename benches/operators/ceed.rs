//! The same operators in libCEED, which is loaded from the file that `$LIBCEED` names.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use libloading::Library;

use crate::basis::{Basis, tabulate};
use crate::operators::Operator;
use crate::space::Space;

type Handle = *mut c_void;

const HOST: c_int = 0;
const DEVICE: c_int = 1;
const COPY_VALUES: c_int = 0;

/// Calls a function of the library, and returns an error unless it gives 0.
macro_rules! call {
    ($library:expr, $name:ident($($value:expr => $Type:ty),*)) => {{
        let function = $library.get::<unsafe extern "C" fn($($Type),*) -> c_int>(stringify!($name))?;
        ensure!(function($($value),*) == 0, "{} failed", stringify!($name));
    }};
}

pub struct Ceed(Library);

/// One operator in a context of its own, with its vectors.
pub struct CeedOperator<'a> {
    library: &'a Library,
    memory: c_int,
    operator: Handle,
    /// The input, the factors and the output.
    vectors: [Handle; 3],
    unknowns: usize,
    /// The steps between the factors of points, of components and of cells. The backend chooses them.
    pub factor_steps: [c_int; 3],
    /// What it must destroy, each with the function for that.
    owned: Vec<(&'static str, Handle)>,
}

// SAFETY: a context may be used by any one thread at a time.
unsafe impl Send for CeedOperator<'_> {}

impl Ceed {
    pub fn load() -> Result<Option<Self>> {
        // SAFETY: the user vouches that it is libCEED.
        let open = |path| unsafe { Library::new(&path) }.map(Self);
        Ok(std::env::var_os("LIBCEED").map(open).transpose()?)
    }

    pub fn operator(
        &self,
        resource: &str,
        space: &Space,
        basis: &Basis,
        kind: Operator,
    ) -> Result<CeedOperator<'_>> {
        let (library, name) = (&self.0, CString::new(resource)?);
        let (cells, p, q) =
            (space.cells() as c_int, basis.nodes.len() as c_int, basis.points.len() as c_int);
        let (components, unknowns) = (kind.components() as c_int, space.points.len());
        let (values, slopes) = tabulate(&basis.nodes, &basis.points);
        let (function_name, input, output) = match kind {
            Operator::Mass => (c"MassApply", c"u", c"v"),
            Operator::Diffusion => (c"Poisson3DApply", c"du", c"dv"),
        };
        let [mut ceed, mut map, mut stored, mut tensor, mut function, mut operator]: [Handle; 6] =
            [null_mut(); 6];
        let (mut vectors, mut factor_steps, mut found) = ([null_mut(); 3], [0; 3], null());
        let factors_len = space.cells() * (components * q.pow(3)) as usize;
        // SAFETY: the types are those of ceed.h, and each array has the length that goes with it.
        unsafe {
            let constant = |name: &str| library.get::<*const Handle>(name).map(|symbol| *symbol);
            call!(library, CeedInit(name.as_ptr() => *const c_char, &mut ceed => *mut Handle));
            call!(library, CeedGetResource(ceed => Handle, &mut found => *mut *const c_char));
            ensure!(CStr::from_ptr(found) == &*name, "libCEED lacks the backend {resource}");
            call!(library, CeedElemRestrictionCreate(
                ceed => Handle, cells => c_int, p.pow(3) => c_int, 1 => c_int, 1 => c_int, unknowns => usize,
                HOST => c_int, COPY_VALUES => c_int, space.indices.as_ptr() => *const u32, &mut map => *mut Handle
            ));
            call!(library, CeedElemRestrictionCreateStrided(
                ceed => Handle, cells => c_int, q.pow(3) => c_int, components => c_int, factors_len => usize,
                constant("CEED_STRIDES_BACKEND")? => *const Handle, &mut stored => *mut Handle
            ));
            call!(library, CeedElemRestrictionGetLLayout(stored => Handle, &mut factor_steps => *mut [c_int; 3]));
            call!(library, CeedBasisCreateTensorH1(
                ceed => Handle, 3 => c_int, 1 => c_int, p => c_int, q => c_int,
                values.as_ptr() => *const f64, slopes.as_ptr() => *const f64,
                basis.points.as_ptr() => *const f64, basis.weights.as_ptr() => *const f64, &mut tensor => *mut Handle
            ));
            for (vector, len) in vectors.iter_mut().zip([unknowns, factors_len, unknowns]) {
                call!(library, CeedVectorCreate(ceed => Handle, len => usize, vector => *mut Handle));
            }
            call!(library, CeedQFunctionCreateInteriorByName(
                ceed => Handle, function_name.as_ptr() => *const c_char, &mut function => *mut Handle
            ));
            let none = *constant("CEED_QFUNCTION_NONE")?;
            call!(library, CeedOperatorCreate(
                ceed => Handle, function => Handle, none => Handle, none => Handle, &mut operator => *mut Handle
            ));
            let active = *constant("CEED_VECTOR_ACTIVE")?;
            for (field, restriction, basis, vector) in [
                (input, map, tensor, active),
                (c"qdata", stored, *constant("CEED_BASIS_NONE")?, vectors[1]),
                (output, map, tensor, active),
            ] {
                call!(library, CeedOperatorSetField(
                    operator => Handle, field.as_ptr() => *const c_char, restriction => Handle, basis => Handle,
                    vector => Handle
                ));
            }
        }
        let mut owned = vec![("CeedOperatorDestroy", operator), ("CeedQFunctionDestroy", function)];
        owned.extend(vectors.map(|vector| ("CeedVectorDestroy", vector)));
        owned.extend([map, stored].map(|restriction| ("CeedElemRestrictionDestroy", restriction)));
        owned.extend([("CeedBasisDestroy", tensor), ("CeedDestroy", ceed)]);
        let memory = if resource.starts_with("/gpu") { DEVICE } else { HOST };
        Ok(CeedOperator { library, memory, operator, vectors, unknowns, factor_steps, owned })
    }
}

impl CeedOperator<'_> {
    /// Copies the input and the factors.
    ///
    /// # Safety
    /// Both must be whole, in the backend's memory, and the factors must have its steps.
    pub unsafe fn fill(&mut self, input_and_factors: [*const f64; 2]) -> Result<()> {
        for (vector, data) in self.vectors.into_iter().zip(input_and_factors) {
            // SAFETY: passed on from the caller.
            unsafe {
                call!(self.library, CeedVectorSetArray(
                    vector => Handle, self.memory => c_int, COPY_VALUES => c_int, data => *const f64
                ));
            }
        }
        self.apply(0)
    }

    /// Applies it so many times, and waits for that.
    pub fn apply(&mut self, repeats: usize) -> Result<()> {
        type Apply = unsafe extern "C" fn(Handle, Handle, Handle, Handle) -> c_int;
        // SAFETY: the types are those of ceed.h and of CUDA's runtime, which a library with a GPU backend links.
        unsafe {
            let apply = self.library.get::<Apply>("CeedOperatorApply")?;
            let at_once = **self.library.get::<*const Handle>("CEED_REQUEST_IMMEDIATE")?;
            for _ in 0..repeats {
                ensure!(
                    apply(self.operator, self.vectors[0], self.vectors[2], at_once) == 0,
                    "libCEED failed"
                );
            }
            if self.memory == DEVICE {
                call!(self.library, cudaDeviceSynchronize());
            }
        }
        Ok(())
    }

    pub fn output(&mut self) -> Result<Vec<f64>> {
        let (vector, mut first) = (self.vectors[2], null());
        // SAFETY: the types are those of ceed.h, and the array has the vector's length until it is given back.
        unsafe {
            call!(self.library, CeedVectorGetArrayRead(vector => Handle, HOST => c_int, &mut first => *mut *const f64));
            let values = std::slice::from_raw_parts(first, self.unknowns).to_vec();
            call!(self.library, CeedVectorRestoreArrayRead(vector => Handle, &mut first => *mut *const f64));
            Ok(values)
        }
    }
}

impl Drop for CeedOperator<'_> {
    fn drop(&mut self) {
        for (name, handle) in &mut self.owned {
            // SAFETY: each of these functions takes the address of its handle, which is not used again.
            unsafe {
                self.library
                    .get::<unsafe extern "C" fn(*mut Handle) -> c_int>(*name)
                    .expect("it is libCEED")(handle)
            };
        }
    }
}
