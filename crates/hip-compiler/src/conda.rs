//! Installs packages from conda-forge.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::files;
use crate::toolchain::output_of;

/// Fills `root`, unless that has been done. An interrupted call leaves it empty.
pub fn install(packages: &[&str], root: &Path) -> Result<()> {
    let _lock = files::lock(root)?;
    if root.join("conda-meta").exists() {
        return Ok(());
    }
    let conda = ["micromamba", "mamba", "conda"]
        .into_iter()
        .find(|conda| output_of(Command::new(conda).arg("--version")).is_ok())
        .context("micromamba, mamba and conda are all missing")?;

    fs::create_dir_all(root)?;
    let work = tempfile::tempdir_in(root.join(".."))?;
    let (prefix, mut create) = (work.path().join("prefix"), Command::new(conda));
    create.args(["create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"]);
    output_of(create.arg(&prefix).args(packages))?;
    fs::rename(prefix, root).with_context(|| format!("cannot replace {}", root.display()))
}
