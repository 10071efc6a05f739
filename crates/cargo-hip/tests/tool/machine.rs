//! `setup` and `info`.

use std::fs;
use std::process::Command;

use hip_compiler::Toolchain;
use hip_core::{Device, Platform};

use crate::cargo_hip;
use crate::project::{assert_has, fails, succeeds};

/// The line that `info` printed on a subject.
fn line<'a>(info: &'a str, subject: &str) -> &'a str {
    info.lines()
        .find(|line| line.get(2..).is_some_and(|rest| rest.starts_with(subject)))
        .expect(info)
}

#[test]
fn info_finds_what_setup_made() {
    let made = succeeds(&mut cargo_hip("setup"));
    let info = succeeds(&mut cargo_hip("info"));
    for subject in ["rust-src", "AMD sysroot", "NVIDIA sysroot"] {
        let path = line(&info, subject)[2 + subject.len()..].trim();
        assert_has(&made, &format!("{subject}: {path}\n"));
    }
}

#[test]
fn what_is_missing_comes_with_its_remedy() {
    let (empty, toolchain) = (tempfile::tempdir().unwrap(), Toolchain::current().unwrap());
    let bare = |args| {
        let mut command = cargo_hip(args);
        command.envs(["PATH", "XDG_CACHE_HOME", "CUDA_PATH"].map(|name| (name, empty.path())));
        command.env("RUSTC", toolchain.root.join("bin/rustc"));
        command
    };
    let info = succeeds(&mut bare("info"));
    assert_has(line(&info, "AMD sysroot"), "`cargo hip setup`");
    assert_has(line(&info, "ptxas"), "set CUDA_PATH");
    assert_has(line(&succeeds(bare("info").env_remove("RUSTC")), "rustc"), "install Rust");

    if toolchain.library_source().is_some_and(|source| source.starts_with(&toolchain.root)) {
        return eprintln!("skipped: rust-src is part of this toolchain, so it cannot be hidden");
    }
    assert_has(
        line(&info, "rust-src"),
        "! rust-src        it is not installed; run `cargo hip setup`",
    );
    let error = fails(&mut bare("setup"));
    assert_has(&error, "cannot run rustup");
    assert_has(&error, "micromamba, mamba and conda are all missing");
}

#[test]
fn libraries_and_tools_are_found_under_the_vendors_folders() {
    let root = tempfile::tempdir().unwrap();
    let (lib, ptxas) = (root.path().join("lib"), root.path().join("bin/ptxas"));
    ["lib", "bin"].iter().for_each(|folder| fs::create_dir(root.path().join(folder)).unwrap());
    let source = r#"
        #include <stdio.h>
        int rocblas_get_version_string(char *text, size_t len) { snprintf(text, len, "5.1.0.abc"); return 0; }
        int cufftGetProperty(int part, int *number) { *number = 12 - part; return 0; }
        int ncclGetVersion(int *number) { *number = 22703; return 0; }"#;
    fs::write(lib.join("all.c"), source).unwrap();
    succeeds(
        Command::new("cc").args(["-shared", "-fPIC", "all.c", "-o", "all.so"]).current_dir(&lib),
    );
    for name in ["librocblas.so.5", "libcufft.so.12", "librccl.so.1", "libcusparse.so.12"] {
        fs::copy(lib.join("all.so"), lib.join(name)).unwrap();
    }
    fs::write(lib.join("librocfft.so.0"), "not a library").unwrap();
    fs::write(&ptxas, "").unwrap();

    let info =
        succeeds(cargo_hip("info").env("ROCM_PATH", root.path()).env("CUDA_PATH", root.path()));
    for (subject, wanted) in [
        ("rocBLAS", "5.1.0.abc, in "),
        ("cuFFT", "12.11.10, in "),
        ("RCCL", "2.27, in "),
        ("cuSPARSE", "libcusparse.so.12"),
        ("rocFFT", "cannot load "),
        ("rocSPARSE", "install ROCm's rocsparse, or set ROCM_PATH"),
        ("ptxas", "bin/ptxas"),
    ] {
        match line(&info, subject) {
            line if line.contains(root.path().to_str().unwrap()) => assert_has(line, wanted),
            line if line.starts_with('!') => panic!("the folder was not searched: {line}"),
            _ => eprintln!("skipped: this machine's own {subject} comes first"),
        }
    }
}

#[test]
fn each_platform_has_its_devices_or_a_reason() {
    let info = succeeds(cargo_hip("info").env("HIP_PLATFORM", "cpu"));
    for platform in [Platform::Amd, Platform::Nvidia, Platform::Cpu] {
        let section = info.split("\n\n").find(|it| it.starts_with(&platform.to_string())).unwrap();
        match Device::of(platform) {
            Ok(devices) => devices.iter().for_each(|device| assert_has(section, device.name())),
            Err(error) => assert_has(&error.to_string(), line(section, "devices")[9..].trim()),
        }
    }
    assert_has(line(&info, "Device::best"), "(CPU, ");
    assert_has(&succeeds(cargo_hip("info").env("HIP_PLATFORM", "tpu")), "! Device::best");
}
