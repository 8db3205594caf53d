//! The files that may be NVRTC.

use std::path::{Path, PathBuf};

use crate::backend::cuda::library::Version;

/// The environment variable that says where NVRTC is.
pub(in crate::backend::cuda) const SETTING: &str = "TEAMBLAS_NVRTC";

pub(in crate::backend::cuda) fn setting() -> Option<PathBuf> {
    std::env::var_os(SETTING).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// Names for the system's loader, the newest first. Those of CUDA 11 serve to say what is wrong.
pub(super) fn on_the_loaders_path() -> Vec<PathBuf> {
    let names: &[&str] = match cfg!(windows) {
        true => &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll", "nvrtc64_112_0.dll"],
        false => &[
            "libnvrtc.so.13",
            "libnvrtc.so.12",
            "libnvrtc.so",
            "libnvrtc.so.11.2",
            "libnvrtc.so.11",
        ],
    };
    names.iter().map(PathBuf::from).collect()
}

/// The libraries under `path`, the newest first. It may be one itself, their folder, a toolkit, an environment of
/// conda or Python, or a folder that pip installs into.
pub(super) fn under(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return Vec::from_iter(path.canonicalize());
    }
    let pythons = entries(&path.join("lib")).map(|python| python.join("site-packages"));
    let wheels = pythons
        .chain([path.join("Lib/site-packages"), path.to_owned()])
        .flat_map(|packages| entries(&packages.join("nvidia")));
    let mut files: Vec<_> = wheels
        .chain([path.to_owned()])
        .flat_map(|root| {
            ["", "lib", "lib64", "bin", "bin/x86_64", "Library/bin"].map(|part| root.join(part))
        })
        .flat_map(|folder| entries(&folder))
        .filter(|file| is_nvrtc(&file.file_name().unwrap_or_default().to_string_lossy()))
        .filter_map(|file| file.canonicalize().ok())
        .collect();
    files.sort_by(|a, b| (b.file_name(), b).cmp(&(a.file_name(), a)));
    files.dedup();
    files
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_nvrtc(name: &str) -> bool {
    name.starts_with("libnvrtc.so") || name.starts_with("nvrtc64_") && name.ends_with("_0.dll")
}

/// The name of the second library that this version of NVRTC needs.
pub(super) fn builtins(Version(major, minor): Version) -> String {
    match cfg!(windows) {
        true => format!("nvrtc-builtins64_{major}{minor}.dll"),
        false => format!("libnvrtc-builtins.so.{major}.{minor}"),
    }
}
