//! What a build needs.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use hip_compiler::{Sysroot, Toolchain, Vendor};

use super::{Row, row};
use crate::resources::ptxas;

pub fn rows() -> Vec<Row> {
    let toolchain = match Toolchain::current() {
        Ok(toolchain) => toolchain,
        Err(why) => return vec![row("rustc", Err(anyhow!("{why:#}; install Rust with rustup")))],
    };
    let release = format!("{}, in {}", toolchain.release, toolchain.root.display());
    let from_rustup = |why| anyhow!("{why:#}; use a toolchain from rustup");
    let source = toolchain.library_source().context("it is not installed; run `cargo hip setup`");
    let sysroot = |vendor| {
        let built = Sysroot::place(&toolchain, vendor).and_then(existing);
        let remedy = |why| anyhow!("{why:#}; the first build makes it, as does `cargo hip setup`");
        (format!("{vendor} sysroot"), built.map_err(remedy))
    };
    let places = [
        ("LLVM".into(), toolchain.llvm().map_err(from_rustup)),
        ("rust-lld".into(), existing(toolchain.lld()).map_err(from_rustup)),
        ("rust-src".into(), source),
        sysroot(Vendor::Amd),
        sysroot(Vendor::Nvidia),
        ("ptxas".into(), ptxas().map_err(|why| anyhow!("{why}\n(only `cargo hip asm` uses it)"))),
    ];
    let places = places.map(|(name, place)| (name, place.map(|path| path.display().to_string())));
    [row("rustc", toolchain.check_release().map(|()| release))].into_iter().chain(places).collect()
}

fn existing(path: PathBuf) -> Result<PathBuf> {
    ensure!(path.exists(), "there is no {}", path.display());
    Ok(path)
}
