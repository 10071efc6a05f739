//! Installs packages from conda-forge.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// Fills `root`, unless that has been done. An interrupted call leaves it empty.
pub fn install(sh: &Shell, packages: &[&str], root: &Path) -> Result<()> {
    if root.join("conda-meta").exists() {
        return Ok(());
    }
    let conda = ["micromamba", "mamba", "conda"]
        .into_iter()
        .find(|conda| cmd!(sh, "{conda} --version").read().is_ok())
        .context("micromamba, mamba and conda are all missing")?;

    fs::create_dir_all(root)?;
    let work = tempfile::tempdir_in(root.join(".."))?;
    let prefix = work.path().join("prefix");
    cmd!(sh, "{conda} create --quiet --yes --prefix {prefix} --channel conda-forge {packages...}")
        .run()?;
    Ok(fs::rename(prefix, root)?)
}
