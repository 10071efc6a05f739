//! Finds the kernels in a program or a library.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hip_compiler::SECTION;
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, archive, elf};

use crate::kernel::{self, Kernel};

const DAMAGED: &str = "it is truncated or damaged";

/// Where hipcc and nvcc put their code.
const VENDORS_SECTIONS: [&str; 2] = [".hip_fatbin", ".nv_fatbin"];

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

/// What a file holds.
#[derive(Default)]
pub struct Binary {
    pub kernels: Vec<Kernel>,
    /// Whether it has GPU code from hipcc or nvcc.
    pub has_vendors_code: bool,
    /// Whether some of it awaits link-time optimisation, and so has no sections yet.
    pub has_bitcode: bool,
}

impl Binary {
    pub fn read(path: &Path) -> Result<Self> {
        let mut binary = Self::default();
        binary.add_file(path).with_context(|| format!("cannot read {}", path.display()))?;
        kernel::merge(&mut binary.kernels);
        Ok(binary)
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        // A device or a pipe might never end.
        ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
        match &*fs::read(path)? {
            [] => bail!("it is empty"),
            bytes if bytes.starts_with(&elf::ELFMAG) => self.add_object(bytes),
            bytes if bytes.starts_with(&archive::MAGIC) => self.add_archive(bytes),
            _ => bail!("it is not a Linux program, object file or library"),
        }
    }

    fn add_archive(&mut self, bytes: &[u8]) -> Result<()> {
        let archive = ArchiveFile::parse(bytes).context(DAMAGED)?;
        // An archive does not state its length, but its index names members that a cut would lose.
        for symbol in archive.symbols().context(DAMAGED)?.into_iter().flatten() {
            ensure!(symbol.context(DAMAGED)?.offset().0 < bytes.len() as u64, DAMAGED);
        }
        for member in archive.members() {
            let member = member.and_then(|member| member.data(bytes)).context(DAMAGED)?;
            self.has_bitcode |= member.starts_with(BITCODE_MAGIC);
            if member.starts_with(&elf::ELFMAG) {
                self.add_object(member)?;
            }
        }
        Ok(())
    }

    fn add_object(&mut self, bytes: &[u8]) -> Result<()> {
        for section in object::File::parse(bytes).context(DAMAGED)?.sections() {
            let name = section.name().context(DAMAGED)?;
            self.has_vendors_code |= VENDORS_SECTIONS.contains(&name);
            if name == SECTION {
                self.kernels.extend(kernel::parse(section.data().context(DAMAGED)?)?);
            }
        }
        Ok(())
    }
}
