//! Tests against stand-ins for NVIDIA's libraries. A process loads its driver once, so each starts this program again.

mod programs;

use std::path::{Path, PathBuf};
use std::process::Command;

use teamblas::Result;
use tempfile::TempDir;

pub use self::programs::run_if_child;
use crate::harness::{Group, add_tests};

pub fn add(mut group: Group<()>) {
    add_tests!(group:
        versions_that_do_not_suit_are_named_with_their_cure,
        a_driver_that_lacks_a_function_is_an_error,
        the_newest_nvrtc_that_suits_is_taken,
        the_setting_finds_nvrtc_from_pip_or_conda_ahead_of_a_toolkit,
        a_wrong_setting_is_an_error,
    );
    for (name, _) in programs::CHECKS {
        group.add(name, move |_| {
            let machine = Machine::new(13000, 90).with_nvrtc("system", 13, 0);
            machine.compile("system/libcublas.so.13", include_str!("cublas.c"), &[]);
            assert_eq!(machine.run(name, None), "done");
            Ok(())
        });
    }
}

/// A folder of stand-ins. Those in `system` are on the loader's path.
struct Machine(TempDir);

impl Machine {
    fn new(driver: u32, card: u32) -> Self {
        Self::with_driver(&[format!("-DVERSION={driver}"), format!("-DCARD={card}")])
    }

    fn with_driver(flags: &[String]) -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        machine.compile("system/libcuda.so", include_str!("driver.c"), flags);
        // These hide any real NVRTC, since the loader stops at a file that is no library.
        for name in [
            "libnvrtc.so",
            "libnvrtc.so.11.2",
            "libnvrtc.so.11",
            "libnvrtc.so.12",
            "libnvrtc.so.13",
        ] {
            std::fs::write(machine.path("system").join(name), "").unwrap();
        }
        machine
    }

    fn with_nvrtc(self, folder: &str, major: u32, minor: u32) -> Self {
        let flags = [format!("-DMAJOR={major}"), format!("-DMINOR={minor}")];
        let name = if major < 12 { "libnvrtc.so".into() } else { format!("libnvrtc.so.{major}") };
        self.compile(&format!("{folder}/{name}"), include_str!("nvrtc.c"), &flags);
        let builtins = format!("libnvrtc-builtins.so.{major}.{minor}");
        self.compile(
            &format!("{folder}/{builtins}"),
            "int builtins;",
            &[format!("-Wl,-soname,{builtins}")],
        );
        self
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn compile(&self, library: &str, text: &str, flags: &[String]) {
        let (library, source) = (self.path(library), self.path("source.c"));
        std::fs::create_dir_all(library.parent().unwrap()).unwrap();
        std::fs::write(&source, text).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-o"]).args([library, source]).args(flags).arg("-ldl");
        assert!(cc.status().expect("these tests need cc").success());
    }

    /// What one of the programs prints. `nvrtc` is the setting.
    fn run(&self, program: &str, nvrtc: Option<&str>) -> String {
        let output = Command::new(std::env::current_exe().unwrap())
            .args([programs::FLAG, program])
            .env("LD_LIBRARY_PATH", self.path("system"))
            .env("TEAMBLAS_CACHE_DIR", "")
            .env("TEAMBLAS_NVRTC", nvrtc.map_or(Path::new("").into(), |path| self.path(path)))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn assert_opens(&self, nvrtc: Option<&str>, parts: &[&str]) {
        let said = self.run(programs::OPEN, nvrtc);
        parts.iter().for_each(|part| assert!(said.contains(part), "{part:?} is not in: {said}"));
    }
}

fn versions_that_do_not_suit_are_named_with_their_cure(_: &()) -> Result<()> {
    let (twelve, thirteen) =
        ("`pip install nvidia-cuda-nvrtc-cu12`", "`pip install nvidia-cuda-nvrtc`");
    let cases: [(_, _, _, &[&str]); 9] = [
        (12040, 90, (11, 8), &["NoNvrtc", "CUDA 12.4", "NVRTC 11.8", twelve]),
        (13000, 90, (10, 1), &["NoNvrtc", "CUDA 13.0", "NVRTC 10.1", thirteen]),
        (12080, 90, (13, 0), &["NoNvrtc", "CUDA 12.8", "NVRTC 13.0", "580", twelve]),
        (13000, 70, (13, 0), &["NoNvrtc", "CUDA 13.0", "NVRTC 13.0", "sm_70", twelve]),
        (12020, 87, (12, 6), &["NoNvrtc", "CUDA 12.2", "NVRTC 12.6", "sm_87"]),
        (11040, 80, (12, 4), &["NoDriver", "CUDA 11.4", "NVRTC is 12.4", "525"]),
        (11080, 80, (11, 8), &["NoDriver", "CUDA 11.8", "NVRTC is 11.8", "525"]),
        (11070, 80, (13, 0), &["NoDriver", "CUDA 11.7", "NVRTC is 13.0", "580"]),
        (12020, 90, (12, 6), &["compiled by NVRTC 12.6 for sm_90"]),
    ];
    for (driver, card, (major, minor), parts) in cases {
        Machine::new(driver, card).with_nvrtc("system", major, minor).assert_opens(None, parts);
    }
    Machine::new(12040, 90).assert_opens(None, &["NoNvrtc", "not found", twelve, "TEAMBLAS_NVRTC"]);
    Ok(())
}

fn a_driver_that_lacks_a_function_is_an_error(_: &()) -> Result<()> {
    let machine =
        Machine::with_driver(&["-DVERSION=12040", "-DCARD=90", "-DINCOMPLETE"].map(String::from))
            .with_nvrtc("system", 12, 4);
    machine.assert_opens(None, &["NoDriver", "lacks cuLaunchKernelEx"]);
    machine.compile("system/libcuda.so", "int nothing;", &[]);
    machine.assert_opens(None, &["NoDriver", "lacks cuInit"]);
    Ok(())
}

fn the_newest_nvrtc_that_suits_is_taken(_: &()) -> Result<()> {
    for (driver, card, expected) in [
        (13000, 90, "13.0 for sm_90"),
        (12040, 90, "12.4 for sm_90"),
        (13000, 70, "12.4 for sm_70"),
        (13000, 120, "13.0 for compute_90"),
    ] {
        let machine =
            Machine::new(driver, card).with_nvrtc("system", 11, 8).with_nvrtc("system", 12, 4);
        machine.with_nvrtc("system", 13, 0).assert_opens(None, &["compiled by NVRTC", expected]);
    }
    Ok(())
}

fn the_setting_finds_nvrtc_from_pip_or_conda_ahead_of_a_toolkit(_: &()) -> Result<()> {
    let wheel = "venv/lib/python3.12/site-packages/nvidia/cu13/lib";
    let machine = Machine::new(13000, 90)
        .with_nvrtc("system", 12, 0)
        .with_nvrtc(wheel, 13, 1)
        .with_nvrtc("target/nvidia/cuda_nvrtc/lib", 12, 8)
        .with_nvrtc("conda/lib", 12, 6);
    for (setting, version) in [
        (None, "12.0"),
        (Some("venv"), "13.1"),
        (Some(wheel), "13.1"),
        (Some("target"), "12.8"),
        (Some("conda"), "12.6"),
        (Some("conda/lib/libnvrtc.so.12"), "12.6"),
    ] {
        machine.assert_opens(setting, &[&format!("compiled by NVRTC {version}")]);
    }
    Ok(())
}

fn a_wrong_setting_is_an_error(_: &()) -> Result<()> {
    let machine = Machine::new(13000, 90).with_nvrtc("system", 13, 0).with_nvrtc("half", 12, 1);
    std::fs::remove_file(machine.path("half/libnvrtc-builtins.so.12.1")).unwrap();
    machine.assert_opens(Some("half"), &["NoNvrtc", "cannot find libnvrtc-builtins.so.12.1"]);
    machine.assert_opens(Some("nowhere"), &["NoNvrtc", "TEAMBLAS_NVRTC is", "nowhere"]);
    machine.assert_opens(Some("source.c"), &["NoNvrtc", "does not load"]);
    machine.assert_opens(Some("system/libcuda.so"), &["NoNvrtc", "is not NVRTC"]);
    Ok(())
}
