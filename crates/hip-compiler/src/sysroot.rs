//! Builds the standard library for a GPU target, once per user and toolchain.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::arch::Vendor;
use crate::toolchain::{Toolchain, output_of};
use crate::{files, hash_of};

/// Set while cargo runs this program as its rustc wrapper.
const WRAPPER_VARIABLE: &str = "HIP_SYSROOT_WRAPPER";

const MANIFEST: &str = r#"
[package]
name = "sysroot"
version = "0.0.0"
edition = "2024"

[lib]
path = "lib.rs"

[profile.release]
panic = "abort"
debug = "line-tables-only"
codegen-units = 1

[workspace]
"#;

/// Every GPU compilation uses these.
pub fn flags(vendor: Vendor) -> Vec<String> {
    let fixed = [
        // rustc does not know that a barrier must not be copied into two branches, so it may run no pass
        // that copies code. Lowering optimises, once it has marked the functions convergent.
        "-Cno-prepopulate-passes",
        "-Zmir-enable-passes=-JumpThreading",
        "-Clinker-plugin-lto",
        "-Csymbol-mangling-version=v0",
        "-Zcross-crate-inline-threshold=always",
        // Host code has to type-check too, so it sees the host's system.
        "-Aexplicit_builtin_cfgs_in_flags",
        "--cfg=unix",
        "--cfg=target_family=\"unix\"",
        "--cfg=target_os=\"linux\"",
        "--cfg=target_env=\"gnu\"",
        // For a target of our own.
        "-Zunstable-options",
    ];
    fixed
        .into_iter()
        .map(String::from)
        .chain([format!("-Ctarget-cpu={}", vendor.stand_in())])
        .collect()
}

/// The name of our variant of the vendor's target, whose description is in the sysroot.
pub fn target(vendor: Vendor) -> String {
    format!("{}_hip", vendor.triple())
}

/// Describes that target. NVIDIA's own refuses statics that refer to each other, wherever they are, and host
/// code has those: each of `tracing`'s macros makes a pair.
fn description(toolchain: &Toolchain, vendor: Vendor) -> Result<String> {
    let mut rustc = toolchain.unlocked_rustc();
    rustc.args(["-Zunstable-options", "--print=target-spec-json", "--target", vendor.triple()]);
    let mut description: serde_json::Value = serde_json::from_str(&output_of(&mut rustc)?)?;
    description["static-initializer-must-be-acyclic"] = false.into();
    Ok(description.to_string())
}

/// The standard library of one GPU target.
pub struct Sysroot {
    /// What rustc takes as `--sysroot`.
    pub root: PathBuf,
}

impl Sysroot {
    /// Where the sysroot is, once it has been built.
    pub fn place(toolchain: &Toolchain, vendor: Vendor) -> Result<PathBuf> {
        let recipe = hash_of((flags(vendor), MANIFEST, AS_CORE));
        Ok(toolchain.cache()?.join(format!("{}-{recipe:016x}", vendor.triple())))
    }

    /// Finds the sysroot, and builds it first if this is its first use. A build runs this program again,
    /// so its `main` must start with [`serve_sysroot_build`].
    pub fn get(toolchain: &Toolchain, library: &Path, vendor: Vendor) -> Result<Self> {
        let root = Self::place(toolchain, vendor)?;
        if !root.exists() {
            let _lock = files::lock(&root)?;
            if !root.exists() {
                build(toolchain, library, vendor, &root).with_context(|| {
                    format!("cannot build the standard library for {vendor} GPUs")
                })?;
            }
        }
        Ok(Self { root })
    }

    /// The functions of `core` that cannot be inlined.
    pub(crate) fn core_bitcode(&self) -> PathBuf {
        self.root.join("core.bc")
    }

    /// A `core` in which `asm!` accepts the host's registers, and cannot be reached from a kernel.
    pub(crate) fn core_without_assembly(&self) -> PathBuf {
        self.root.join("libcore_without_assembly.rmeta")
    }
}

const AS_CORE: &str = r#"
#![no_std]
#![feature(decl_macro)]
pub use core::*;
pub mod arch {
    unsafe extern "C" {
        pub safe fn __hip_host_only() -> !;
    }
    pub macro asm($($anything:tt)*) { __hip_host_only() }
    pub macro global_asm($($anything:tt)*) {}
}
"#;

/// Works beside `root` and renames at the end, so that a sysroot is either whole or absent.
fn build(toolchain: &Toolchain, library: &Path, vendor: Vendor, root: &Path) -> Result<()> {
    let work = tempfile::tempdir_in(toolchain.cache()?)?;
    fs::write(work.path().join("Cargo.toml"), MANIFEST)?;
    fs::write(work.path().join("lib.rs"), "")?;
    let (target, description) = (&target(vendor), description(toolchain, vendor)?);
    fs::write(work.path().join(format!("{target}.json")), &description)?;
    let mut flags = flags(vendor);
    flags.push("--emit=llvm-bc".into());
    flags.push(format!(
        "--remap-path-prefix={}=/rustc/{}/library",
        library.display(),
        toolchain.commit
    ));

    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    let steers_a_build = |name: &str| {
        ["CARGO_BUILD_", "CARGO_PROFILE_", "RUSTC_", "__CARGO"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(steers_a_build)) {
        cargo.env_remove(name);
    }
    cargo
        .args(["build", "--release", "--target-dir=target", "--target", target])
        .args(["-Zbuild-std=std,panic_abort,test", "-Zbuild-std-features="])
        .current_dir(work.path())
        // The build that waits for this one may hold the only job token.
        .env_remove("CARGO_MAKEFLAGS")
        .env("CARGO_BUILD_BUILD_DIR", "target")
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env("RUSTC", &toolchain.rustc)
        .env("RUSTC_WRAPPER", env::current_exe()?)
        .env("RUST_TARGET_PATH", work.path())
        .env(WRAPPER_VARIABLE, "1")
        .env("RUSTC_BOOTSTRAP", "1")
        // Without this, `std` on these targets is `restricted_std`.
        .env("RUSTC_BOOTSTRAP_SYNTHETIC_TARGET", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", library);
    output_of(&mut cargo)?;

    let staged = Sysroot { root: work.path().join("sysroot") };
    let libraries = staged.root.join("lib/rustlib").join(target).join("lib");
    fs::create_dir_all(&libraries)?;
    fs::write(libraries.with_file_name("target.json"), description)?;
    for path in files::children(&work.path().join("target").join(target).join("release/deps")) {
        let name = files::name(&path);
        if name.ends_with(".rlib") {
            fs::rename(&path, libraries.join(name))?;
        } else if name.starts_with("core-") && name.ends_with(".bc") {
            fs::rename(&path, staged.core_bitcode())?;
        }
    }

    let source = work.path().join("core_without_assembly.rs");
    fs::write(&source, AS_CORE)?;
    let mut rustc = toolchain.unlocked_rustc();
    rustc.args(["--edition=2024", "--crate-type=rlib", "--emit=metadata", "--target", target]);
    rustc
        .args(self::flags(vendor))
        .arg("--sysroot")
        .arg(&staged.root)
        .arg("--out-dir")
        .arg(&staged.root);
    output_of(rustc.arg(source))?;
    Ok(fs::rename(staged.root, root)?)
}

/// Runs one rustc command of a sysroot's build, if that is what cargo started this process for.
pub fn serve_sysroot_build() -> Option<Result<()>> {
    env::var_os(WRAPPER_VARIABLE)?;
    let mut args = env::args_os().skip(1);
    Some(wrap(args.next()?, args.collect()))
}

fn wrap(rustc: OsString, args: Vec<OsString>) -> Result<()> {
    let has = |wanted: &str| args.iter().any(|arg| arg == wanted);
    let mut command = Command::new(rustc);
    command.args(&args);
    if has("--print=cfg") {
        // Build scripts expect one system, and it has to be the host's.
        let hidden = ["target_os=\"amdhsa\"", "target_os=\"cuda\"", "target_env=\"\""];
        output_of(command.stderr(Stdio::inherit()))?
            .lines()
            .filter(|line| !hidden.contains(line))
            .for_each(|line| println!("{line}"));
        return Ok(());
    }
    let name = args.iter().skip_while(|arg| *arg != "--crate-name").nth(1);
    if has("--target")
        && name.is_some_and(|name| ["std", "libc", "unwind"].iter().any(|needy| name == needy))
    {
        // These need an architecture that Linux has. This one asks for no assembly.
        command.arg("--cfg=target_arch=\"loongarch64\"");
    }
    Err(command.exec().into())
}
