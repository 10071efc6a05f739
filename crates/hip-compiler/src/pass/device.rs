use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use super::dependencies::Built;
use super::rejection::Rejection;
use super::{PASS_VARIABLE, WHOLE_CRATE};
use crate::arch::Vendor;
use crate::cargo::{DepInfo, Dependency, Graph, Invocation};
use crate::diagnostic::Failure;
use crate::sysroot::{self, Sysroot};
use crate::toolchain::{Toolchain, output_of};
use crate::{files, hash_of, llvm, parallel};

/// The options of the host's command line that say what the crate is.
const KEPT: [&str; 7] = [
    "--crate-name",
    "--edition",
    "--cfg",
    "--test",
    "--remap-path-prefix",
    "-Cmetadata",
    "--env-set",
];

/// What a device pass made.
pub struct Bitcode {
    pub root: PathBuf,
    /// What the crates below it could not inline, `core` included.
    pub libraries: Vec<PathBuf>,
    /// The crate's files, and those of its dependencies that the host did not read.
    pub sources: Vec<PathBuf>,
}

/// Compiles a crate and its dependencies for one vendor.
pub struct DevicePass<'a> {
    pub(super) toolchain: &'a Toolchain,
    pub(super) sysroot: Sysroot,
    /// Holds the compiled dependencies, which all crates of a build share.
    pub(super) folder: PathBuf,
    invocation: &'a Invocation,
    pub vendor: Vendor,
    flags: Vec<String>,
}

impl<'a> DevicePass<'a> {
    pub fn new(
        toolchain: &'a Toolchain,
        library: &Path,
        invocation: &'a Invocation,
        vendor: Vendor,
        cache: &Path,
    ) -> Result<Self> {
        let sysroot = Sysroot::get(toolchain, library, vendor)?;
        let mut flags = sysroot::flags(vendor);
        flags.extend(invocation.checks());
        flags.extend([
            format!("--target={}", crate::sysroot::target(vendor)),
            format!("--sysroot={}", sysroot.root.display()),
        ]);
        let fixed = [
            "--cfg=hip_device",
            // Their default back ends are assembly.
            "--cfg=getrandom_backend=\"unsupported\"",
            "-Copt-level=3",
            "-Cpanic=abort",
            "-Zub-checks=no",
            "--cap-lints=allow",
            "--error-format=json",
        ];
        flags.extend(fixed.map(String::from));
        // A new compiler may do better than what the last one recorded.
        let compiler = files::modified(&std::env::current_exe()?);
        let folder =
            cache.join(format!("{}-{:016x}", vendor.triple(), hash_of((&flags, compiler))));
        Ok(Self { toolchain, sysroot, folder, invocation, vendor, flags })
    }

    pub fn run(&self, input: &Path, graph: &Graph, scratch: &Path) -> Result<Bitcode, Failure> {
        let built = parallel::map(&graph.units, |unit, built: &[OnceLock<Result<Built>>]| {
            self.build(unit, &|index| built[index].wait().as_ref().ok())
        });
        let built = built.into_iter().collect::<Result<Vec<_>>>()?;

        let root = scratch.join(self.vendor.triple()).with_extension("bc");
        let mut rustc = self.rustc();
        rustc.arg(input).args(self.invocation.args(|name| KEPT.contains(&name))).args(WHOLE_CRATE);
        // GPU targets have no executables.
        rustc.arg(if self.invocation.has("--test") {
            "-Zpanic-abort-tests"
        } else {
            "--crate-type=rlib"
        });
        rustc.arg(emit(&root)).arg("--out-dir").arg(root.with_extension(""));
        let absent = add_externs(&mut rustc, &graph.direct, &|index| built.get(index));
        if let Some(log) = compile(&mut rustc, &root)? {
            return Err(Rejection { package: String::new(), log, absent }
                .explain(self.vendor)
                .into());
        }
        let libraries = built.iter().flatten().map(|metadata| metadata.with_extension("bc"));
        let below = graph.units.iter().flat_map(|unit| self.own_files(unit));
        let sources = DepInfo::read(&root.with_extension("d"))?.files.into_iter().chain(below);
        Ok(Bitcode {
            root,
            libraries: libraries.chain([self.sysroot.core_bitcode()]).collect(),
            sources: sources.filter_map(|file| std::path::absolute(file).ok()).collect(),
        })
    }

    pub(super) fn rustc(&self) -> Command {
        let mut rustc = self.toolchain.unlocked_rustc();
        rustc.args(&self.flags);
        // The host's folders are searched for procedural macros.
        for folder in [self.folder.clone(), self.sysroot.root.clone()]
            .into_iter()
            .chain(self.invocation.dependency_folders())
        {
            rustc.arg(format!("-Ldependency={}", folder.display()));
        }
        rustc
    }
}

/// Asks for bitcode, with the list of the files read beside it.
pub(super) fn emit(bitcode: &Path) -> String {
    format!(
        "--emit=llvm-bc={},dep-info={}",
        bitcode.display(),
        bitcode.with_extension("d").display()
    )
}

/// Passes the dependencies that were built, and returns those that were refused: the crate may well
/// compile without them.
pub(super) fn add_externs<'a>(
    rustc: &mut Command,
    dependencies: &[(String, Dependency)],
    built: &dyn Fn(usize) -> Option<&'a Built>,
) -> Vec<(String, Rejection)> {
    let mut absent = Vec::new();
    for (name, dependency) in dependencies {
        let file = match dependency {
            Dependency::Macro(file) => Some(Ok(file)),
            Dependency::Library(index) => built(*index).map(Result::as_ref),
        };
        match file {
            Some(Ok(file)) => _ = rustc.arg(format!("--extern={name}={}", file.display())),
            Some(Err(rejection)) => absent.push((name.clone(), rejection.clone())),
            None => {}
        }
    }
    absent
}

/// Returns rustc's errors, if there are any.
///
/// `#[hip::host]` functions keep their bodies if they can, since those may name instances of kernels.
pub(super) fn compile(rustc: &mut Command, bitcode: &Path) -> Result<Option<String>> {
    let mut log = Vec::new();
    for pass in ["device", "device-without-host-bodies"] {
        let output = rustc.env(PASS_VARIABLE, pass).output().context("cannot run rustc")?;
        if output.status.success() {
            return mend(rustc, bitcode).map(|()| None);
        }
        anyhow::ensure!(output.status.code().is_some(), "rustc was stopped: {}", output.status);
        log = output.stderr;
    }
    Ok(Some(String::from_utf8_lossy(&log).into_owned()))
}

/// For AMD, rustc lists `#[used]` statics with the wrong type, and LLVM then refuses the whole bitcode.
/// A kernel has no use for that list, and in text it is one line.
fn mend(rustc: &mut Command, bitcode: &Path) -> Result<()> {
    let context = llvm::Context::new();
    if context.parse_lazily(&files::read(bitcode)?).is_ok() {
        return Ok(());
    }
    let text = bitcode.with_extension("ll");
    output_of(rustc.arg(format!("--emit=llvm-ir={}", text.display())))?;
    let mended: String = files::read_text(&text)?
        .split_inclusive('\n')
        .filter(|line| !line.starts_with("@llvm."))
        .collect();
    Ok(fs::write(bitcode, context.parse(mended.as_bytes())?.to_bitcode())?)
}
