//! Installs rust-src, from which the standard library is built for GPUs.

use anyhow::{Context, Result};
use hip_compiler::Toolchain;
use xshell::{Shell, cmd};

use crate::conda;

pub fn install(sh: &Shell) -> Result<()> {
    let toolchain = Toolchain::of("rustc".as_ref())?;
    if toolchain.library_source().is_none() {
        // Where rustup is absent or cannot download, conda-forge has the same files.
        _ = cmd!(sh, "rustup component add rust-src").ignore_stderr().run();
    }
    if toolchain.library_source().is_some() {
        return Ok(());
    }
    let (root, package) =
        (toolchain.spare_source_root()?, format!("rust-src={}", toolchain.release));
    conda::install(sh, &["--no-deps", &package], &root).context("rustup cannot add rust-src")
}
