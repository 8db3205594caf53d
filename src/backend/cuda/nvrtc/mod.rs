//! One NVRTC library, and the calls that are made to it.

mod search;

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::ptr;

use cudarc::nvrtc::result::NvrtcError;
use cudarc::nvrtc::sys::{self, nvrtcProgram, nvrtcResult};

pub(super) use self::search::{SETTING, setting};
use super::library::{self, Version, functions};

// Every version has this one, so even one that is far too old can be named.
functions!(Identity -> nvrtcResult, linked from sys {
    fn nvrtcVersion(major: *mut c_int, minor: *mut c_int);
});

functions!(Functions -> nvrtcResult, linked from sys {
    fn nvrtcGetNumSupportedArchs(count: *mut c_int);
    fn nvrtcGetSupportedArchs(list: *mut c_int);
    fn nvrtcCreateProgram(
        program: *mut nvrtcProgram, text: *const c_char, name: *const c_char,
        count: c_int, contents: *const *const c_char, names: *const *const c_char,
    );
    fn nvrtcDestroyProgram(program: *mut nvrtcProgram);
    fn nvrtcCompileProgram(program: nvrtcProgram, count: c_int, options: *const *const c_char);
    fn nvrtcGetProgramLogSize(program: nvrtcProgram, size: *mut usize);
    fn nvrtcGetProgramLog(program: nvrtcProgram, log: *mut c_char);
    fn nvrtcGetCUBINSize(program: nvrtcProgram, size: *mut usize);
    fn nvrtcGetCUBIN(program: nvrtcProgram, image: *mut c_char);
    fn nvrtcGetPTXSize(program: nvrtcProgram, size: *mut usize);
    fn nvrtcGetPTX(program: nvrtcProgram, image: *mut c_char);
});

/// A library that calls itself NVRTC.
pub(super) struct Found {
    pub(super) version: Version,
    /// Its file, for messages.
    pub(super) name: String,
    /// What it offers, or else why it is of no use with any driver.
    pub(super) nvrtc: Result<Nvrtc, String>,
}

/// Every NVRTC that can be opened, the preferred one first. An error says why a file that was asked for cannot be.
pub(super) fn installed() -> impl Iterator<Item = Result<Found, String>> {
    let chosen = setting();
    let is_chosen = chosen.is_some();
    let linked = (!is_chosen && library::are_linked())
        .then(|| Found::new(Path::new("linked"), Identity::LINKED, Ok(Functions::LINKED)));
    let files = chosen.map_or_else(search::on_the_loaders_path, |path| search::under(&path));
    let open = move |file: std::path::PathBuf| match library::open(&file) {
        Ok(library) => Some(match Identity::load(library) {
            Ok(identity) => Found::new(&file, identity, Functions::load(library)),
            Err(_) => Err(format!("{} is not NVRTC", file.display())),
        }),
        Err(why) => is_chosen.then(|| {
            let cause = std::error::Error::source(&why).unwrap_or(&why);
            Err(format!("{} does not load: {cause}", file.display()))
        }),
    };
    linked.into_iter().chain(files.into_iter().filter_map(open))
}

impl Found {
    fn new(
        file: &Path,
        identity: Identity,
        functions: Result<Functions, &str>,
    ) -> Result<Self, String> {
        let (mut version, name) = (Version(0, 0), file.display().to_string());
        // SAFETY: it writes two integers.
        unsafe { (identity.nvrtcVersion)(&mut version.0, &mut version.1) }
            .result()
            .map_err(|NvrtcError(code)| format!("{name} fails with {code:?}"))?;
        let nvrtc = match functions {
            _ if version < Version::OLDEST => Err(format!("is older than {}", Version::OLDEST)),
            Ok(functions) => Nvrtc(functions).with_builtins(file, version),
            Err(function) => Err(format!("lacks {function}")),
        };
        Ok(Self { version, name, nvrtc })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Nvrtc(Functions);

impl Nvrtc {
    /// NVRTC opens a second library by name when it first compiles, and some releases do not look beside
    /// themselves. One that is open already is found.
    fn with_builtins(self, file: &Path, version: Version) -> Result<Self, String> {
        let builtins = search::builtins(version);
        let is_missed = || {
            let outcome = self.program("", &[]).and_then(|program| program.compile(&[]));
            outcome == Err(NvrtcError(nvrtcResult::NVRTC_ERROR_BUILTIN_OPERATION_FAILURE))
        };
        match library::open(file.with_file_name(&builtins)).is_err() && is_missed() {
            true => Err(format!("cannot find {builtins}")),
            false => Ok(self),
        }
    }

    /// The architectures that it knows, such as 90.
    pub(super) fn architectures(&self) -> Result<Vec<u32>, NvrtcError> {
        let mut count = 0;
        // SAFETY: the list is as long as NVRTC said.
        unsafe {
            (self.0.nvrtcGetNumSupportedArchs)(&mut count).result()?;
            let mut known = vec![0_u32; count.max(0) as usize];
            (self.0.nvrtcGetSupportedArchs)(known.as_mut_ptr().cast()).result()?;
            Ok(known)
        }
    }

    /// `text` may include any of `files`, which are names and contents.
    pub(super) fn program(
        &self,
        text: &str,
        files: &[(&str, &str)],
    ) -> Result<Program<'_>, NvrtcError> {
        let text = c_strings([text])?;
        let names = c_strings(files.iter().map(|file| file.0))?;
        let contents = c_strings(files.iter().map(|file| file.1))?;
        let mut raw = ptr::null_mut();
        // SAFETY: all the strings are terminated and outlive the call, which copies them.
        unsafe {
            (self.0.nvrtcCreateProgram)(
                &mut raw,
                text[0].as_ptr(),
                c"kernel.cu".as_ptr(),
                files.len() as c_int,
                pointers(&contents).as_ptr(),
                pointers(&names).as_ptr(),
            )
        }
        .result()?;
        Ok(Program { functions: &self.0, raw })
    }
}

fn c_strings<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Vec<CString>, NvrtcError> {
    let invalid = |_| NvrtcError(nvrtcResult::NVRTC_ERROR_INVALID_INPUT);
    texts.into_iter().map(|text| CString::new(text).map_err(invalid)).collect()
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).collect()
}

/// A source, and what has been made of it.
pub(super) struct Program<'a> {
    functions: &'a Functions,
    raw: nvrtcProgram,
}

impl Program<'_> {
    pub(super) fn compile(&self, options: &[&str]) -> Result<(), NvrtcError> {
        let options = c_strings(options.iter().copied())?;
        let (count, options) = (options.len() as c_int, pointers(&options));
        // SAFETY: the program is live, and the options are terminated and outlive the call.
        unsafe { (self.functions.nvrtcCompileProgram)(self.raw, count, options.as_ptr()) }.result()
    }

    pub(super) fn log(&self) -> Result<String, NvrtcError> {
        let log =
            self.output(self.functions.nvrtcGetProgramLogSize, self.functions.nvrtcGetProgramLog)?;
        Ok(CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy().into_owned())
    }

    pub(super) fn cubin(&self) -> Result<Vec<u8>, NvrtcError> {
        self.output(self.functions.nvrtcGetCUBINSize, self.functions.nvrtcGetCUBIN)
    }

    pub(super) fn ptx(&self) -> Result<Vec<u8>, NvrtcError> {
        self.output(self.functions.nvrtcGetPTXSize, self.functions.nvrtcGetPTX)
    }

    fn output(
        &self,
        get_size: unsafe extern "C" fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        get: unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>, NvrtcError> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer is as long as NVRTC said.
        unsafe {
            get_size(self.raw, &mut size).result()?;
            let mut bytes = vec![0_u8; size];
            get(self.raw, bytes.as_mut_ptr().cast()).result()?;
            Ok(bytes)
        }
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: the program is live and is not used again.
        let _ = unsafe { (self.functions.nvrtcDestroyProgram)(&mut self.raw) };
    }
}
