//! A driver that is absent, incomplete, old or without a device is an error that says so.
//!
//! A process opens each driver once, so every case runs in a child. `cargo xtask test` sets
//! `TEST_ROCM` to a real ROCm 6.3, and the other drivers are mocks that `cc` builds.

mod common;

use std::mem::{self, ManuallyDrop};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use common::skip;
use hip::Device;
use hip_ffi::Vendor;
use hip_ffi::runtime::Runtime;
use tempfile::TempDir;

struct Driver {
    platform: &'static str,
    soname: &'static str,
    /// What the names of its functions start with.
    prefix: &'static str,
    version_function: &'static str,
    /// The oldest version that we support, as that function gives it.
    oldest: u32,
    /// An older one, and its usual name.
    too_old: (u32, &'static str),
    /// C for the function that describes errors.
    describe: &'static str,
    remedy: &'static str,
}

const AMD: Driver = Driver {
    platform: "amd",
    soname: "libamdhip64.so.7",
    prefix: "hip",
    version_function: "hipRuntimeGetVersion",
    oldest: 60_400_000,
    too_old: (60_342_134, "6.3"),
    describe: r#"const char *hipGetErrorString(int code) { return "a mock's words"; }"#,
    remedy: "ROCm 6.4 or later",
};

const NVIDIA: Driver = Driver {
    platform: "nvidia",
    soname: "libcuda.so.1",
    prefix: "cu",
    version_function: "cuDriverGetVersion",
    oldest: 12_000,
    too_old: (11_080, "11.8"),
    describe: r#"int cuGetErrorString(int code, const char **s) { *s = "a mock's words"; return 0; }"#,
    remedy: "CUDA 12.0 or later",
};

/// The same number for both vendors.
const NO_DEVICE: u32 = 100;

#[test]
#[ignore = "the other tests run it"]
fn child() {
    println!("outcome: {:?}", Device::best());
}

impl Driver {
    /// What opening the driver gives, with `libraries` first on the search path, and the first of
    /// them as `ROCM_PATH`.
    fn outcome(&self, libraries: &[&Path]) -> String {
        let mut child = Command::new(env::args_os().next().unwrap());
        child.args(["child", "--exact", "--ignored", "--nocapture"]);
        child
            .env("LD_LIBRARY_PATH", env::join_paths(libraries).unwrap())
            .env("ROCM_PATH", libraries[0]);
        child.env("HIP_PLATFORM", self.platform).env("ROCR_VISIBLE_DEVICES", "-1");
        let output = child.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().split_once("outcome: ").unwrap().1.into()
    }

    #[track_caller]
    fn assert_refused(&self, libraries: &[&Path], words: &[&str]) {
        let outcome = self.outcome(libraries);
        let has_all = words.iter().all(|words| outcome.contains(words));
        assert!(outcome.starts_with("Err(") && has_all, "{words:?} are not in {outcome}");
    }

    /// A library that gives `version`, and has what `source` and `flags` add.
    fn mock(&self, version: u32, source: &str, flags: &[&str]) -> TempDir {
        let (folder, function) = (tempfile::tempdir().unwrap(), self.version_function);
        let source = format!("int {function}(int *v) {{ *v = {version}; return 0; }}\n{source}");
        fs::write(folder.path().join("mock.c"), source).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "mock.c", "-o", self.soname]).args(flags);
        assert!(cc.current_dir(&folder).status().unwrap().success());
        folder
    }

    /// Adds to a mock whichever function the last error names, until none is missing. All return
    /// `STATUS`.
    fn complete_source(&self) -> String {
        let is_function = |word: &&str| {
            word.strip_prefix(self.prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase))
        };
        let mut source = self.describe.to_owned();
        loop {
            let outcome = self.outcome(&[self.mock(self.oldest, &source, &["-DSTATUS=3"]).path()]);
            let Some((_, rest)) = outcome.split_once("symbol") else { return source };
            assert!(outcome.starts_with("Err(") && outcome.contains(self.remedy), "{outcome}");
            let mut words = rest.split(|c: char| !c.is_alphanumeric() && c != '_');
            source += &format!("\nint {}() {{ return STATUS; }}", words.find(is_function).unwrap());
        }
    }
}

fn is_installed(sonames: &[&str]) -> bool {
    // SAFETY: it is the vendor's library, if anything.
    let found = unsafe { Vendor::Amd.find(sonames) }.map(ManuallyDrop::new);
    found.inspect(|found| skip(format!("this machine has {}", found.path.display()))).is_ok()
}

#[test]
fn an_absent_or_unreadable_library_is_named() {
    for (driver, sonames) in [(AMD, Runtime::SONAMES), (NVIDIA, &[NVIDIA.soname])] {
        if is_installed(sonames) {
            continue;
        }
        let folder = tempfile::tempdir().unwrap();
        driver.assert_refused(&[folder.path()], &[driver.soname, driver.remedy]);
        fs::write(folder.path().join(driver.soname), "not a library").unwrap();
        driver.assert_refused(&[folder.path()], &[driver.soname, driver.remedy]);
    }
}

#[test]
fn each_missing_symbol_an_old_version_and_a_failure_to_start_are_named() {
    for driver in [AMD, NVIDIA] {
        let source = driver.complete_source();
        assert!(source.contains("LaunchKernel()"), "{source}");
        let (too_old, its_name) = driver.too_old;
        for (version, status, words) in [
            (too_old, 0, [its_name, driver.remedy]),
            (driver.oldest, NO_DEVICE, ["finds no device", "_VISIBLE_DEVICES"]),
            (driver.oldest, 3, ["Init failed", "a mock's words"]),
        ] {
            let mock = driver.mock(version, &source, &[&format!("-DSTATUS={status}")]);
            driver.assert_refused(&[mock.path()], &words);
        }
    }
}

#[test]
fn rocm_path_is_searched() {
    let (mock, root) = (AMD.mock(AMD.oldest, "", &[]), tempfile::tempdir().unwrap());
    symlink(mock.path(), root.path().join("lib")).unwrap();
    if !is_installed(Runtime::SONAMES) {
        AMD.assert_refused(&[root.path()], &[root.path().to_str().unwrap(), "symbol"]);
    }
}

/// The folder of the real libraries.
fn rocm() -> Option<PathBuf> {
    let root = env::var_os("TEST_ROCM").map(PathBuf::from);
    if root.is_none() {
        skip("TEST_ROCM is not set");
    }
    Some(root?.join("lib"))
}

#[test]
fn the_real_runtime_has_every_symbol() {
    let Some(rocm) = rocm() else { return };
    // SAFETY: it is the HIP runtime. It stays loaded, since it does not expect to be unloaded.
    mem::forget(unsafe { Runtime::new(rocm.join("libamdhip64.so")) }.unwrap());
}

#[test]
fn the_real_rocm_6_3_is_too_old() {
    let Some(rocm) = rocm() else { return };
    let folder = tempfile::tempdir().unwrap();
    // The newest name hides any ROCm of the system's.
    symlink(rocm.join("libamdhip64.so"), folder.path().join(AMD.soname)).unwrap();
    AMD.assert_refused(&[folder.path(), &rocm], &["6.3", AMD.remedy]);
}

#[test]
fn the_real_runtime_finds_no_device() {
    let Some(rocm) = rocm() else { return };
    // The mock gives a later version, and has its other functions from the real library.
    let flags = ["-Wl,--no-as-needed", "-L", rocm.to_str().unwrap(), "-lamdhip64"];
    let mock = AMD.mock(AMD.oldest, "", &flags);
    AMD.assert_refused(&[mock.path(), &rocm], &["finds no device", "/dev/kfd"]);
}
