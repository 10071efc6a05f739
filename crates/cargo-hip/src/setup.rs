//! `cargo hip setup`: does ahead of time what the first build on a machine needs.

use std::io::Write;

use anyhow::{Result, anyhow};
use hip_compiler::{Sysroot, Toolchain, Vendor};

pub fn run(out: &mut impl Write) -> Result<()> {
    let toolchain = Toolchain::current()?;
    let explain = |error| anyhow!(toolchain.explain(&error));
    let library = toolchain.install_source().map_err(explain)?;
    writeln!(out, "rust-src: {}", library.display())?;
    for vendor in Vendor::ALL {
        if !Sysroot::place(&toolchain, vendor)?.exists() {
            eprintln!("building the standard library for {vendor} GPUs");
        }
        let sysroot = Sysroot::get(&toolchain, &library, vendor).map_err(explain)?;
        writeln!(out, "{vendor} sysroot: {}", sysroot.root.display())?;
    }
    Ok(())
}
