//! The last step: PTX, or a linked AMD code object.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, bail};

use super::{Lowering, lines};
use crate::arch::Vendor;
use crate::llvm::{Machine, Module};
use crate::toolchain::{Toolchain, output_of};

/// The code, and the name of the file that its assembly was dumped to.
pub fn emit(
    module: &Module,
    machine: &Machine,
    lowering: &Lowering,
) -> Result<(Vec<u8>, Option<String>)> {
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
    let name = format!("{}.{arch}.{}", instance.symbol, if narrow { "narrow" } else { "wide" });
    let dump = env::var_os("HIP_DUMP")
        .map(|folder| dump(module, machine, folder.as_ref(), &name))
        .transpose()?;
    let bytes = match arch.vendor() {
        Vendor::Amd => code_object(&machine.object(module)?, toolchain)?,
        Vendor::Nvidia => ptx(machine.assembly(module)?)?,
    };
    Ok((bytes, dump))
}

/// A hash in the name tells the instances of one kernel apart.
fn dump(module: &Module, machine: &Machine, folder: &Path, name: &str) -> Result<String> {
    fs::create_dir_all(folder)?;
    let text = module.to_text();
    let stem = format!("{name}.{:08x}", crate::hash_of(&text) as u32);
    fs::write(folder.join(format!("{stem}.ll")), text)?;
    let assembly = format!("{stem}.s");
    fs::write(folder.join(&assembly), machine.assembly(&module.clone())?)?;
    Ok(assembly)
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
