//! NVRTC: from CUDA C++ to an image that the driver loads. It needs no GPU.

use std::ffi::{CStr, CString};
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;

use super::driver::library_loads;
use super::source::FILES;
use crate::error::{Result, ensure, error};

/// NVRTC, set to one architecture. It prints as all that affects its output besides the source.
#[derive(Debug)]
pub(super) struct Compiler {
    version: (i32, i32),
    /// `sm_90` for a CUBIN, or `compute_90` for PTX.
    target: String,
    files_hash: u64,
}

impl Compiler {
    /// Emits a CUBIN if NVRTC knows `architecture`, and otherwise PTX for the nearest older one.
    pub(super) fn new(architecture: u32) -> Result<Self> {
        ensure!(
            library_loads!(cudarc::nvrtc::sys),
            NoNvrtc,
            "CUDA: the NVRTC library (libnvrtc) was not found; install the CUDA toolkit or the \
             nvidia-cuda-nvrtc wheel, and put its library folder on the loader's path"
        );
        let (version, known) = capabilities().map_err(failure)?;
        let (major, minor) = version;
        let target = match known
            .into_iter()
            .map(|known| known as u32)
            .filter(|&known| known <= architecture)
            .max()
        {
            Some(nearest) if nearest == architecture => format!("sm_{nearest}"),
            Some(nearest) => format!("compute_{nearest}"),
            None => {
                return Err(error!(
                    NoNvrtc,
                    "CUDA: NVRTC {major}.{minor} is too new for sm_{architecture}"
                ));
            }
        };
        let mut hasher = DefaultHasher::new();
        FILES.hash(&mut hasher);
        Ok(Self { version, target, files_hash: hasher.finish() })
    }

    /// `text` may include any embedded file.
    pub(super) fn compile(&self, text: &str) -> Result<Vec<u8>> {
        let program = Program::new(text).map_err(failure)?;
        let target = format!("--gpu-architecture={}", self.target);
        let options = ["--std=c++20".into(), "--device-as-default-execution-space".into(), target];
        // SAFETY: the program is live.
        let outcome = unsafe { result::compile_program::<String>(program.0, &options) };
        if let Err(NvrtcError(code)) = outcome {
            return Err(error!(
                Compile,
                "CUDA: {code:?} from {self}:\n{}",
                program.log().map_err(failure)?
            ));
        }
        program.image(self.target.starts_with("sm_")).map_err(failure)
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version: (major, minor), target, files_hash } = self;
        write!(f, "NVRTC {major}.{minor} for {target} (sources {files_hash:016x})")
    }
}

fn failure(NvrtcError(code): NvrtcError) -> crate::Error {
    error!(Compile, "CUDA: NVRTC failed with {code:?}")
}

/// NVRTC's version, and the architectures that it knows.
fn capabilities() -> Result<((i32, i32), Vec<i32>), NvrtcError> {
    let (mut major, mut minor, mut count) = (0, 0, 0);
    // SAFETY: the library has been found, and the list is as long as it said.
    unsafe {
        sys::nvrtcVersion(&mut major, &mut minor).result()?;
        sys::nvrtcGetNumSupportedArchs(&mut count).result()?;
        let mut known = vec![0; count as usize];
        sys::nvrtcGetSupportedArchs(known.as_mut_ptr()).result()?;
        Ok(((major, minor), known))
    }
}

/// Owns an NVRTC program. cudarc's own wrapper takes no headers and gives no CUBIN.
struct Program(sys::nvrtcProgram);

impl Program {
    fn new(text: &str) -> Result<Self, NvrtcError> {
        let invalid = |_| NvrtcError(sys::nvrtcResult::NVRTC_ERROR_INVALID_INPUT);
        let c_string = |text: &str| CString::new(text).map_err(invalid);
        let text = c_string(text)?;
        let names = FILES.iter().map(|file| c_string(file.0)).collect::<Result<Vec<_>, _>>()?;
        let contents = FILES.iter().map(|file| c_string(file.1)).collect::<Result<Vec<_>, _>>()?;
        let pointers = |strings: &[CString]| strings.iter().map(|s| s.as_ptr()).collect::<Vec<_>>();
        let mut program = std::ptr::null_mut();
        // SAFETY: all the strings are terminated and outlive the call, which copies them.
        unsafe {
            sys::nvrtcCreateProgram(
                &mut program,
                text.as_ptr(),
                c"kernel.cu".as_ptr(),
                FILES.len() as i32,
                pointers(&contents).as_ptr(),
                pointers(&names).as_ptr(),
            )
        }
        .result()?;
        Ok(Self(program))
    }

    fn log(&self) -> Result<String, NvrtcError> {
        // SAFETY: the program is live, and NVRTC terminates its log.
        unsafe {
            let log = result::get_program_log(self.0)?;
            Ok(CStr::from_ptr(log.as_ptr()).to_string_lossy().into_owned())
        }
    }

    fn image(&self, cubin: bool) -> Result<Vec<u8>, NvrtcError> {
        let mut size = 0;
        // SAFETY: the program has been compiled, and the buffer is as long as NVRTC said.
        unsafe {
            let (get_size, get): (unsafe fn(_, _) -> _, unsafe fn(_, _) -> _) = match cubin {
                true => (sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN),
                false => (sys::nvrtcGetPTXSize, sys::nvrtcGetPTX),
            };
            get_size(self.0, &raw mut size).result()?;
            let mut image = vec![0_u8; size];
            get(self.0, image.as_mut_ptr().cast()).result()?;
            Ok(image)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the program is live and is not used again.
        let _ = unsafe { result::destroy_program(self.0) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    #[ignore = "needs NVRTC"]
    fn nvrtc_errors_carry_the_log() {
        let error = Compiler::new(90).unwrap().compile("\nint x = undeclared;").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Compile);
        assert!(error.to_string().contains("kernel.cu(2)"), "{error}");
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn nvrtc_emits_a_cubin_for_a_known_card_and_ptx_for_a_newer_one() {
        let compile = |architecture| Compiler::new(architecture)?.compile("__global__ void f() {}");
        assert!(compile(90).unwrap().starts_with(b"\x7fELF"));
        let ptx = String::from_utf8(compile(990).unwrap()).unwrap();
        assert!(ptx.contains(".target sm_") && ptx.ends_with('\0'), "{ptx}");
        assert_eq!(compile(10).unwrap_err().kind(), ErrorKind::NoNvrtc);
    }
}
