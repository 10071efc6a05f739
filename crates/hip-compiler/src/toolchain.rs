//! The Rust toolchain that is building the crate.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// The releases whose unstable flags, bitcode and build records this crate is tested against.
const SUPPORTED: [&str; 2] = ["1.95", "1.96"];

/// Where rust-src puts the standard library, below a toolchain's root.
const LIBRARY: &str = "lib/rustlib/src/rust/library";

/// A rustc and what came with it.
pub struct Toolchain {
    pub(crate) rustc: PathBuf,
    /// Its sysroot.
    pub root: PathBuf,
    pub(crate) host: String,
    pub(crate) commit: String,
    /// Such as `1.95.0`.
    pub release: String,
}

impl Toolchain {
    /// Asks `rustc` about itself.
    pub fn of(rustc: &Path) -> Result<Self> {
        let version = output_of(Command::new(rustc).arg("-vV"))?;
        let field = |name| {
            version.lines().find_map(|line| line.strip_prefix(name)).unwrap_or_default().to_owned()
        };
        let root = PathBuf::from(output_of(Command::new(rustc).arg("--print=sysroot"))?.trim_end());
        Ok(Self {
            rustc: rustc.into(),
            root,
            host: field("host: "),
            commit: field("commit-hash: "),
            release: field("release: "),
        })
    }

    /// The one that cargo would use in the current folder.
    pub fn current() -> Result<Self> {
        let named = Self::of(env::var_os("RUSTC").unwrap_or("rustc".into()).as_ref())?;
        // rustup's proxy would choose again in each folder that it is run from.
        let own = Some(named.root.join("bin/rustc")).filter(|rustc| rustc.exists());
        Ok(Self { rustc: own.unwrap_or(named.rustc), ..named })
    }

    /// Fails if this release is untested.
    pub fn check_release(&self) -> Result<()> {
        ensure!(
            SUPPORTED.iter().any(|release| self.release.starts_with(&format!("{release}."))),
            "This is Rust {}; the supported releases are {}.",
            self.release,
            SUPPORTED.join(" and ")
        );
        Ok(())
    }

    /// Describes a failure, with the likely cause if this release is untested.
    pub fn explain(&self, error: &anyhow::Error) -> String {
        let cause = self.check_release().err().map(|cause| format!("\n{cause}"));
        format!("{error:#}{}", cause.unwrap_or_default())
    }

    /// This user's folder for what is built once per toolchain.
    pub(crate) fn cache(&self) -> Result<PathBuf> {
        let base = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let base = base
            .or_else(|| Some(env::home_dir()?.join(".cache")))
            .context("there is no home folder")?;
        Ok(base.join("hip-rust").join(format!("{}-{:.9}", self.release, self.commit)))
    }

    /// Where rust-src can be unpacked if rustup cannot add it to the toolchain.
    pub fn spare_source_root(&self) -> Result<PathBuf> {
        Ok(self.cache()?.join("rust-src"))
    }

    /// The source of the standard library, if rust-src is installed.
    pub fn library_source(&self) -> Option<PathBuf> {
        let roots = [Some(self.root.clone()), self.spare_source_root().ok()];
        roots
            .into_iter()
            .flatten()
            .map(|root| root.join(LIBRARY))
            .find(|path| path.join("Cargo.toml").exists())
    }

    /// The LLVM library that compiles kernels.
    pub fn llvm(&self) -> Result<PathBuf> {
        // A toolchain from a distribution links the system's LLVM, so ask the loader which one it is.
        let libraries = output_of(Command::new(&self.rustc).env("LD_TRACE_LOADED_OBJECTS", "1"))?;
        let path = libraries
            .lines()
            .filter(|line| line.trim_start().starts_with("libLLVM"))
            .find_map(|line| Some(line.split_once(" => ")?.1.rsplit_once(" (")?.0));
        fs::canonicalize(path.context("this rustc does not use LLVM as a shared library")?)
            .map_err(Into::into)
    }

    /// The linker of AMD code objects.
    pub fn lld(&self) -> PathBuf {
        self.root.join("lib/rustlib").join(&self.host).join("bin/rust-lld")
    }

    /// A rustc that accepts unstable flags, which the GPU targets need.
    pub(crate) fn unlocked_rustc(&self) -> Command {
        let mut command = Command::new(&self.rustc);
        command.env("RUSTC_BOOTSTRAP", "1");
        command
    }
}

/// Runs a command that should succeed, and returns what it printed.
pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(
        output.status.success(),
        "{program} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}
