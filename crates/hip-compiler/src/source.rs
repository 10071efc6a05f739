//! Installs rust-src, from which the standard library is built for GPUs.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::conda;
use crate::toolchain::{Toolchain, output_of};

impl Toolchain {
    /// The source of the standard library, which is downloaded first if it is missing.
    pub fn install_source(&self) -> Result<PathBuf> {
        if let Some(library) = self.library_source() {
            return Ok(library);
        }
        eprintln!("installing rust-src for Rust {}", self.release);
        let rustup = output_of(Command::new("rustup").args(["component", "add", "rust-src"]));
        if self.library_source().is_none() {
            let why = rustup.map_or_else(
                |error| format!("{error:#}"),
                |_| format!("rustup does not manage {}", self.root.display()),
            );
            // Where rustup is absent or cannot download, conda-forge has the same files.
            let package = format!("rust-src={}", self.release);
            conda::install(&["--no-deps", &package], &self.spare_source_root()?).with_context(
                || {
                    format!(
                        "cannot install rust-src: {}\nnor can conda-forge supply it",
                        why.trim()
                    )
                },
            )?;
        }
        self.library_source().context("the rust-src package has no standard library")
    }
}
