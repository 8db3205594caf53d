//! From CUDA C++ to an image that the driver loads, by an NVRTC that suits the driver and the card. It needs no GPU.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use cudarc::nvrtc::result::NvrtcError;

use super::library::Version;
use super::nvrtc::{self, Found, Nvrtc, Program, SETTING};
use super::source::FILES;
use crate::error::{Error, Result, error};

const ANY_DRIVER: Version = Version(i32::MAX, 0);

/// NVRTC, set to one architecture. It prints as all that affects its output besides the source.
#[derive(Debug)]
pub(super) struct Compiler {
    nvrtc: Nvrtc,
    version: Version,
    architecture: u32,
    /// Whether NVRTC knows the card. If not, it emits PTX for the nearest older one.
    emits_cubin: bool,
    files_hash: u64,
}

impl Compiler {
    /// Takes the first NVRTC whose code for `architecture` a driver of this version can load.
    pub(super) fn for_driver(architecture: u32, driver: Version) -> Result<Self> {
        Self::first(|nvrtc, version| Self::of(nvrtc, version, architecture, driver))
            .map_err(|faults| none_suits(&faults, architecture, driver))
    }

    /// Takes the first NVRTC that knows this very architecture, whatever the driver.
    pub(super) fn exactly_for(architecture: u32) -> Result<Self> {
        let suited = |nvrtc, version| {
            let compiler = Self::of(nvrtc, version, architecture, ANY_DRIVER)?;
            compiler
                .emits_cubin
                .then_some(compiler)
                .ok_or(format!("does not know sm_{architecture}"))
        };
        Self::first(suited).map_err(|faults| none_suits(&faults, architecture, ANY_DRIVER))
    }

    /// The first that is `suited`, or else what is wrong with each.
    fn first(suited: impl Fn(Nvrtc, Version) -> Result<Self, String>) -> Result<Self, Vec<String>> {
        let mut faults = Vec::new();
        for found in nvrtc::installed() {
            let compiler = found.and_then(|Found { version, name, nvrtc }| {
                nvrtc
                    .and_then(|nvrtc| suited(nvrtc, version))
                    .map_err(|why| format!("NVRTC {version} ({name}) {why}"))
            });
            match compiler {
                Ok(compiler) => return Ok(compiler),
                Err(fault) => faults.push(fault),
            }
        }
        Err(faults)
    }

    /// For tests, which have no driver to suit.
    #[cfg(test)]
    pub(super) fn new(architecture: u32) -> Result<Self> {
        Self::for_driver(architecture, ANY_DRIVER)
    }

    fn of(nvrtc: Nvrtc, version: Version, card: u32, driver: Version) -> Result<Self, String> {
        if version.0 > driver.0 {
            return Err(format!("needs a driver for {}", version.drivers()));
        }
        let known = nvrtc.architectures().map_err(|why| format!("fails with {:?}", why.0))?;
        let nearest = known.into_iter().filter(|&known| known <= card).max();
        let architecture = nearest.ok_or_else(|| format!("is too new for sm_{card}"))?;
        let emits_cubin = architecture == card;
        // A CUBIN loads into any driver of its major version, but PTX only into one that is as new.
        if !emits_cubin && version > driver {
            return Err(format!("does not know sm_{card}, and needs a driver for CUDA {version}"));
        }
        let mut hasher = DefaultHasher::new();
        FILES.hash(&mut hasher);
        Ok(Self { nvrtc, version, architecture, emits_cubin, files_hash: hasher.finish() })
    }

    /// The architecture that it compiles for, which is older than the card's if NVRTC does not know that.
    pub(super) fn architecture(&self) -> u32 {
        self.architecture
    }

    fn target(&self) -> String {
        format!("{}_{}", if self.emits_cubin { "sm" } else { "compute" }, self.architecture)
    }

    /// `text` may include any embedded file.
    pub(super) fn compile(&self, text: &str) -> Result<Vec<u8>> {
        let program = self.compiled(text, &[])?;
        if self.emits_cubin { program.cubin() } else { program.ptx() }.map_err(failure)
    }

    /// What the assembler says of the registers and the memory that `text` takes.
    pub(super) fn report(&self, text: &str) -> Result<String> {
        // Later versions keep a cache of their own, and say nothing of what they find there.
        let options = ["--ptxas-options=--verbose", "--no-cache"];
        self.compiled(text, &options[..1 + usize::from(self.version >= Version(12, 9))])?
            .log()
            .map_err(failure)
    }

    fn compiled(&self, text: &str, more: &[&str]) -> Result<Program<'_>> {
        let program = self.nvrtc.program(text, FILES).map_err(failure)?;
        let target = format!("--gpu-architecture={}", self.target());
        let options = ["--std=c++20", "--device-as-default-execution-space", &target];
        if let Err(NvrtcError(code)) = program.compile(&[&options, more].concat()) {
            let log = program.log().map_err(failure)?;
            return Err(error!(Compile, "CUDA: {code:?} from {self}:\n{log}"));
        }
        Ok(program)
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { version, files_hash, .. } = self;
        write!(f, "NVRTC {version} for {} (sources {files_hash:016x})", self.target())
    }
}

fn failure(NvrtcError(code): NvrtcError) -> Error {
    error!(Compile, "CUDA: NVRTC failed with {code:?}")
}

/// Says what is wrong with each NVRTC that was found, and which to install.
fn none_suits(faults: &[String], architecture: u32, driver: Version) -> Error {
    let found = match (faults, nvrtc::setting()) {
        ([], None) => "the NVRTC library (libnvrtc) was not found".into(),
        ([], Some(path)) => format!("{SETTING} is {}, which holds no NVRTC", path.display()),
        _ => faults.join(", and "),
    };
    // CUDA 13 has dropped the cards before sm_75.
    let (major, package) = match driver.0 < 13 || architecture < 75 {
        true => (12, "nvidia-cuda-nvrtc-cu12"),
        false => (13, "nvidia-cuda-nvrtc"),
    };
    let driver = if driver == ANY_DRIVER {
        String::new()
    } else {
        format!("the driver is for CUDA {driver}, but ")
    };
    error!(
        NoNvrtc,
        "CUDA: {driver}{found}; install NVRTC {major} \
         (`pip install {package}`), and set {SETTING} to its folder or its Python environment"
    )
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
