//! Compiles the kernels of a Rust crate for AMD and NVIDIA GPUs.
//!
//! LLVM ends its process on some errors and its options are global, so this runs as a program of its own:
//! the build script of `hip-macros` is [`main`], and the first macro of each crate runs that script again.

mod arch;
mod build;
mod cargo;
mod check;
pub mod conda;
mod diagnostic;
mod files;
mod held;
mod image;
mod instance;
mod llvm;
mod lower;
mod parallel;
mod pass;
mod search;
mod section;
mod source;
mod sysroot;
mod targets;
mod toolchain;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::Write;
use std::process::ExitCode;
use std::{env, fs, io};

use anyhow::Result;
pub use arch::{Arch, Vendor};
use build::Build;
use cargo::Invocation;
use diagnostic::Failure;
use image::Image;
pub use section::{SECTION, SECTION_FORMAT};
pub use sysroot::{Sysroot, serve_sysroot_build};
pub use toolchain::Toolchain;

/// The status that tells a macro that the crate has errors, and that they have been printed.
const REPORTED: u8 = 3;

/// With no arguments, this is a build script. With rustc's path and arguments, it prints the Rust source
/// of that crate's image; or, for cargo's build of a sysroot, runs that command.
pub fn main() -> Result<ExitCode> {
    if let Some(served) = serve_sysroot_build() {
        return served.map(|()| ExitCode::SUCCESS);
    }
    let mut args = env::args_os().skip(1);
    let Some(rustc) = args.next() else { return build_script().map(|()| ExitCode::SUCCESS) };

    let toolchain = Toolchain::of(rustc.as_ref())?;
    let invocation = Invocation::parse(args.map(|arg| arg.to_string_lossy().into_owned()))?;
    let scratch = tempfile::tempdir()?;
    let build = |input| {
        Build { toolchain: &toolchain, invocation: &invocation, input, scratch: scratch.path() }
            .run()
    };
    match invocation.input.as_deref().filter(|input| *input != "-").map(build).transpose() {
        Ok(contents) => print!("{}", Image { name: invocation.crate_name(), contents }),
        Err(Failure::Setup(error)) => {
            println!("::core::compile_error!({:?});", toolchain.explain(&error))
        }
        Err(Failure::Host(log)) => {
            return Ok(io::stderr().write_all(&log).map(|()| REPORTED.into())?);
        }
        Err(Failure::Program(diagnostics)) => {
            diagnostics.iter().for_each(|diagnostic| diagnostic.print(&invocation));
            return Ok(REPORTED.into());
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn build_script() -> Result<()> {
    anyhow::ensure!(
        env::var("CARGO_CFG_TARGET_OS")? == "linux",
        "HIP for Rust builds only on Linux so far"
    );
    println!("cargo::rustc-env=HIP_COMPILER={}", env::current_exe()?.display());
    println!("cargo::rerun-if-changed=build.rs");
    let toolchain = Toolchain::of(env::var("RUSTC")?.as_ref())?;
    if toolchain.library_source().is_none() {
        // Installing rust-src, in either place, then rebuilds every crate that has kernels.
        let spare =
            toolchain.spare_source_root().ok().filter(|root| fs::create_dir_all(root).is_ok());
        for folder in spare.into_iter().chain([toolchain.root.join("lib/rustlib")]) {
            println!("cargo::rerun-if-changed={}", folder.display());
        }
    }
    Ok(())
}

/// The same in every run of this program.
fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
