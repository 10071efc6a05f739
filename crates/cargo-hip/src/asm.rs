//! `cargo hip asm`: a kernel's assembly, and what it takes of a GPU.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use hip_compiler::{Arch, Vendor};

use crate::binary::Binary;
use crate::cargo::Selection;
use crate::kernel::{self, Code, Kernel};
use crate::resources;

#[derive(Args)]
pub struct Request {
    /// Its name, with as much of its path as you like; `scale<f32>` picks one instance
    kernel: String,
    /// Such as gfx942, gfx11-generic or sm_90
    #[arg(long)]
    arch: Arch,
    /// Show the version for any size, not the one for sizes below two billion that most launches run
    #[arg(long)]
    wide: bool,
    /// Show only the registers, shared memory and spills
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(request: &Request, out: &mut impl Write) -> Result<()> {
    let Request { arch, wide, summary, .. } = *request;
    let built = request.selection.build(arch)?;
    let mut kernels = Vec::new();
    for file in &built.files {
        kernels.extend(Binary::read(file)?.kernels);
    }
    kernel::merge(&mut kernels);

    // What is not assembly is a comment, so that the output still assembles.
    let comment = if arch.vendor() == Vendor::Amd { ";" } else { "//" };
    for (kernel, code) in versions(&named(&kernels, &request.kernel)?, arch, wide)? {
        let file = built.dump.join(code.dump.as_ref().context("the build kept no assembly")?);
        let assembly = fs::read_to_string(&file).with_context(|| {
            format!("cannot read {}; remove its folder to build it again", file.display())
        })?;
        if !summary {
            writeln!(out, "{assembly}")?;
        }
        let sizes = if code.narrow { "sizes below two billion" } else { "any size" };
        writeln!(out, "{comment} {kernel}, for {arch} and {sizes}")?;
        for (resource, amount) in resources::of(&assembly, &file, arch) {
            writeln!(out, "{comment}   {resource:<14} {amount}")?;
        }
    }
    Ok(())
}

/// The instances that `name` stands for: at least one.
fn named<'a>(kernels: &'a [Kernel], name: &str) -> Result<Vec<&'a Kernel>> {
    ensure!(
        !kernels.is_empty(),
        "the build has no kernels; choose another target with --package, --bin, --example, --test or --bench"
    );
    let ending = format!("::{name}").replace(' ', "");
    let fits = |path: String| format!("::{path}").replace(' ', "").ends_with(&ending);
    let found = kernels.iter().filter(|kernel| fits(kernel.path()) || fits(kernel.instance()));
    let found = Vec::from_iter(found);
    if found.is_empty() {
        let shown = if name.contains('<') { Kernel::instance } else { Kernel::path };
        let known = Vec::from_iter(kernels.iter().map(shown).collect::<BTreeSet<_>>());
        bail!(
            "the build has no kernel `{name}`. A generic kernel is built only where it is called. It has:\n  {}",
            known.join("\n  ")
        );
    }
    Ok(found)
}

/// The code to show for each instance that has any. A debug build has only wide versions.
fn versions<'a>(
    kernels: &[&'a Kernel],
    arch: Arch,
    wide: bool,
) -> Result<Vec<(&'a Kernel, &'a Code)>> {
    let version = |&kernel: &&'a Kernel| {
        let code = kernel.code.iter().filter(|code| code.arch == arch.0);
        Some((kernel, code.max_by_key(|code| code.narrow != wide)?))
    };
    let versions = Vec::from_iter(kernels.iter().filter_map(version));
    match (&versions[..], kernels[0]) {
        ([], kernel) if kernel.only.is_empty() => bail!("`{kernel}` has no code for {arch}"),
        ([], kernel) => {
            bail!("`{kernel}` is written for {}, not {arch}", kernel.only.join(" and "))
        }
        _ => Ok(versions),
    }
}
