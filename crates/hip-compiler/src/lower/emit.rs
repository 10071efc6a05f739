//! The last step: PTX, or a linked AMD code object.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail};

use super::{Lowering, lines};
use crate::arch::Vendor;
use crate::llvm::{Machine, Module};
use crate::toolchain::{Toolchain, output_of};

pub fn emit(module: &Module, machine: &Machine, lowering: &Lowering) -> Result<Vec<u8>> {
    let Lowering { toolchain, instance, arch, narrow, .. } = *lowering;
    if lowering.lines {
        let kernel = module.function(&instance.symbol).expect("the module holds its kernel");
        lines::flatten(module, kernel, arch.vendor())?;
    } else {
        module.strip_debug_info();
    }
    // The attributor works out which inputs the hardware can leave unset.
    machine.run(
        module,
        if arch.vendor() == Vendor::Amd { "globaldce,amdgpu-attributor" } else { "globaldce" },
    )?;
    module.verify()?;
    if let Some(folder) = env::var_os("HIP_DUMP") {
        let name = format!("{}.{arch}.{}", instance.symbol, if narrow { "narrow" } else { "wide" });
        dump(module, machine, &Path::new(&folder).join(name))?;
    }
    match arch.vendor() {
        Vendor::Amd => code_object(&machine.object(module)?, toolchain),
        Vendor::Nvidia => ptx(machine.assembly(module)?),
    }
}

/// A hash in the name tells the instances of one kernel apart.
fn dump(module: &Module, machine: &Machine, stem: &Path) -> Result<()> {
    fs::create_dir_all(stem.parent().unwrap_or(stem))?;
    let text = module.to_text();
    let stem = stem.with_added_extension(format!("{:04x}", crate::hash_of(&text) as u16));
    fs::write(stem.with_added_extension("ll"), text)?;
    Ok(fs::write(stem.with_added_extension("s"), machine.assembly(&module.clone())?)?)
}

fn ptx(mut text: Vec<u8>) -> Result<Vec<u8>> {
    // LLVM itself may call a library function that no check has seen.
    if let Some(line) =
        String::from_utf8_lossy(&text).lines().find(|line| line.starts_with(".extern .func"))
    {
        bail!("it needs a function that GPUs lack: {line}");
    }
    text.push(0);
    Ok(text)
}

fn code_object(object: &[u8], toolchain: &Toolchain) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("kernel.o"), object)?;
    let mut lld = Command::new(toolchain.lld());
    // HIP would refuse an undefined symbol only when the kernel is launched.
    lld.args([
        "-flavor",
        "gnu",
        "-shared",
        "--no-undefined",
        "--threads=1",
        "kernel.o",
        "-o",
        "kernel.co",
    ]);
    output_of(lld.current_dir(folder.path()))?;
    Ok(fs::read(folder.path().join("kernel.co"))?)
}
