//! The projects of `examples/interop`.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use hip::{Device, Platform};

use crate::common::skip;
use crate::project::{CHECKOUT, Project, assert_has, fails, succeeds, target_dir};

fn examples() -> Project {
    let project = Project::copy_of(&Path::new(CHECKOUT).join("examples/interop"), "");
    project.edit("Cargo.toml", "\"../..", &format!("\"{CHECKOUT}"));
    project
}

/// Builds a package for the best device, and returns the folder of its files.
fn build(cargo: &mut Command) -> PathBuf {
    let device = Device::best().unwrap();
    if device.platform() != Platform::Cpu {
        cargo.env("HIP_TARGETS", device.architecture());
    }
    succeeds(cargo);
    target_dir().join("debug")
}

/// Both programs print the same, and say why if they have no GPU of their platform.
fn shares_both_ways(program: &mut Command, platform: Platform) {
    if Device::of(platform).is_ok() {
        assert_has(&succeeds(program), "[42, 42, 42, 42] [4, 8, 12, 16]");
    } else {
        assert_has(&fails(program), &format!("cannot use the {platform} GPU"));
        skip(format!("there is no {platform} GPU; the program was only built and started"));
    }
}

#[test]
fn gcc_links_a_static_library_with_its_kernels() {
    let project = examples();
    // Then each module is an object of its own, which the linker can leave out.
    let apart = "build -p from-c --config profile.dev.package.from-c.incremental=true";
    let built = build(project.cargo(apart).env_remove("CARGO_INCREMENTAL"));
    let mut gcc = Command::new("gcc");
    gcc.arg("from-c/main.c").arg(built.join("libfrom_c.a")).arg("-lm");
    succeeds(gcc.current_dir(&project.root));
    assert_has(&succeeds(&mut Command::new(project.root.join("a.out"))), "the dot product is 32");
}

/// `hip-sys` knows ROCm by a header that it does not read, and that conda-forge leaves out.
fn with_header(rocm: &Path) -> PathBuf {
    let root = target_dir().join("rocm");
    _ = fs::remove_dir_all(&root);
    fs::create_dir_all(root.join("include/hip")).unwrap();
    fs::write(root.join("include/hip/hip_runtime_api.h"), "").unwrap();
    symlink(rocm.join("lib"), root.join("lib")).unwrap();
    root
}

#[test]
fn hip_sys_shares_memory_and_streams() {
    let rocm = match env::var_os("TEST_ROCM") {
        _ if Device::of(Platform::Amd).is_ok() => hip_ffi::Vendor::Amd.root(),
        Some(rocm) => with_header(rocm.as_ref()),
        None => return skip("TEST_ROCM is not set"),
    };
    let project = examples();
    let built = build(project.cargo("build -p with-hip-sys").env("HIP_PATH", &rocm));
    let mut program = Command::new(built.join("with-hip-sys"));
    shares_both_ways(program.env("LD_LIBRARY_PATH", rocm.join("lib")), Platform::Amd);
}

#[test]
fn cudarc_shares_memory_and_streams() {
    let project = examples();
    let built = build(&mut project.cargo("build -p with-cudarc"));
    shares_both_ways(&mut Command::new(built.join("with-cudarc")), Platform::Nvidia);
}

#[test]
fn pytorch_calls_a_shared_library() {
    let project = examples();
    let library = build(&mut project.cargo("build -p from-pytorch")).join("libfrom_pytorch.so");
    let python = |script: &str| {
        let mut python = Command::new("python3");
        python.args(["-c", script]).arg(&library);
        python
    };
    match python("import torch; torch.zeros(1).cuda()").output().map(|it| it.status.success()) {
        Ok(true) => {
            let script = fs::read_to_string(project.root.join("from-pytorch/saxpy.py")).unwrap();
            assert_has(&succeeds(&mut python(&script)), "PyTorch and Rust agree");
        }
        Ok(false) => {
            skip("there is no PyTorch with a GPU; the library is only given host memory");
            let script = "import sys; from ctypes import *
x, y = (c_float * 2)(1, 2), (c_float * 2)(10, 20)
CDLL(sys.argv[1]).saxpy(c_size_t(0), None, c_float(2), x, y, c_size_t(2))
print(list(y))";
            assert_has(&succeeds(python(script).env("HIP_PLATFORM", "cpu")), "[12.0, 24.0]");
        }
        Err(_) => skip("there is no python3"),
    }
}
