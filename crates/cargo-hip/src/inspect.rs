//! `cargo hip inspect`: the kernels and architectures in a file.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};

use crate::binary::Binary;
use crate::kernel::Kernel;

pub fn run(path: &Path, out: &mut impl Write) -> Result<()> {
    let Binary { kernels, has_vendors_code, has_bitcode } = Binary::read(path)?;
    if kernels.is_empty() {
        let hint = if has_bitcode {
            " that can be listed: it is LLVM bitcode, so inspect what it is linked into"
        } else if has_vendors_code {
            ": its GPU code is from hipcc or nvcc, which `llvm-objdump --offloading` or `cuobjdump` lists"
        } else {
            ""
        };
        bail!("{} holds no kernels of HIP for Rust{hint}", path.display());
    }

    let mut architectures = BTreeMap::<_, (usize, usize)>::new();
    for kernel in &kernels {
        for arch in kernel.architectures() {
            architectures.entry(arch).or_default().0 += 1;
        }
        for code in &kernel.code {
            architectures.entry(&code.arch).or_default().1 += code.bytes;
        }
    }
    if !architectures.is_empty() {
        writeln!(out, "{:<16} {:>8} {:>10}", "architecture", "kernels", "bytes")?;
        for (arch, (kernels, bytes)) in &architectures {
            writeln!(out, "{arch:<16} {kernels:>8} {bytes:>10}")?;
        }
        writeln!(out)?;
    }

    let mut groups = BTreeMap::<_, Vec<&Kernel>>::new();
    for kernel in &kernels {
        groups.entry(Vec::from_iter(kernel.architectures())).or_default().push(kernel);
    }
    for (architectures, kernels) in groups {
        match architectures[..] {
            [] => writeln!(out, "kernels with no GPU code:")?,
            _ => writeln!(out, "kernels for {}:", architectures.join(", "))?,
        }
        kernels.iter().try_for_each(|kernel| writeln!(out, "  {kernel}"))?;
    }
    Ok(())
}
