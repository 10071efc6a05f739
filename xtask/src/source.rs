//! Installs rust-src, from which the standard library is built for GPUs.

use std::fs;

use anyhow::{Context, Result};
use hip_compiler::Toolchain;
use xshell::{Shell, cmd};

pub fn install(sh: &Shell) -> Result<()> {
    let toolchain = Toolchain::of("rustc".as_ref())?;
    if toolchain.library_source().is_none() {
        // Where rustup is absent or cannot download, conda-forge has the same files.
        _ = cmd!(sh, "rustup component add rust-src").ignore_stderr().run();
    }
    if toolchain.library_source().is_some() {
        return Ok(());
    }
    let conda = ["micromamba", "mamba", "conda"]
        .into_iter()
        .find(|conda| cmd!(sh, "{conda} --version").read().is_ok());
    let conda = conda
        .context("rustup cannot add rust-src, and micromamba, mamba and conda are all missing")?;

    let root = toolchain.spare_source_root()?;
    fs::create_dir_all(&root)?;
    let work = tempfile::tempdir_in(root.join(".."))?;
    let (prefix, release) = (work.path().join("prefix"), &toolchain.release);
    cmd!(sh, "{conda} create --quiet --yes --prefix {prefix} --channel conda-forge --no-deps rust-src={release}").run()?;
    Ok(fs::rename(prefix, root)?)
}
