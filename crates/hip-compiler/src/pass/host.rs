use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{PASS_VARIABLE, WHOLE_CRATE};
use crate::cargo::{DepInfo, Invocation};
use crate::diagnostic::Failure;
use crate::files;
use crate::toolchain::Toolchain;

/// The options that say how to make machine code, and where to put it.
const REPLACED: &str = "--emit --out-dir -o -O -g -Copt-level -Cdebuginfo -Csplit-debuginfo -Cstrip -Cincremental \
    -Clto -Clinker-plugin-lto -Cembed-bitcode -Ccodegen-units -Cdebug-assertions -Coverflow-checks \
    -Csymbol-mangling-version -Cinstrument-coverage -Cprofile-generate -Cprofile-use";

/// The crate as the host sees it. It says which instances there are and how their arguments are laid
/// out, and finds ordinary mistakes before any GPU work starts.
pub struct HostPass {
    pub bitcode: Vec<u8>,
    /// The crate's own files.
    pub sources: Vec<PathBuf>,
    /// The compiled crates that it uses.
    libraries: Vec<PathBuf>,
}

impl HostPass {
    pub fn run(
        toolchain: &Toolchain,
        invocation: &Invocation,
        input: &Path,
        scratch: &Path,
    ) -> Result<Self, Failure> {
        let (bitcode, dep_info) = (scratch.join("host.bc"), scratch.join("host.d"));
        let mut rustc = toolchain.unlocked_rustc();
        rustc
            .env(PASS_VARIABLE, "host")
            .arg(input)
            .args(invocation.args(|name| !REPLACED.split(' ').any(|replaced| replaced == name)))
            .args(invocation.checks())
            .args(WHOLE_CRATE)
            .args([
                "-Cno-prepopulate-passes",
                "-Csymbol-mangling-version=v0",
                "-Zshare-generics=no",
                "-Zbinary-dep-depinfo",
            ])
            .arg(format!("--emit=llvm-bc={},dep-info={}", bitcode.display(), dep_info.display()))
            .arg("--out-dir")
            .arg(scratch);
        let output = rustc.output().context("cannot run rustc")?;
        if !output.status.success() {
            return Err(Failure::Host(output.stderr));
        }
        let is_library = |file: &PathBuf| {
            file.extension().is_some_and(|end| end == "rmeta" || end == "rlib" || end == "so")
        };
        let read = DepInfo::read(&dep_info)?
            .files
            .into_iter()
            .filter_map(|file| std::path::absolute(file).ok());
        let (libraries, sources) = read.partition(is_library);
        Ok(Self { bitcode: files::read(&bitcode)?, sources, libraries })
    }

    /// Whether the crate may need a dependency. A test seldom needs all of its package's.
    pub fn may_use(&self, name: &str, file: &Path) -> bool {
        // Code under `cfg(hip_device)` can name a crate that the host never loads.
        let path = format!("{name}::");
        self.libraries.iter().any(|library| library.file_stem() == file.file_stem())
            || self
                .sources
                .iter()
                .any(|source| files::read_text(source).is_ok_and(|text| text.contains(&path)))
    }
}
