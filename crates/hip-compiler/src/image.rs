//! Writes the Rust source that embeds a crate's GPU code, as a `hip_core::image::Image`.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use crate::instance::Instance;
use crate::lower::{Assumptions, Code, HEADER_BYTES, PanicSite, REPORT_WORDS};

pub struct Image<'a> {
    pub name: &'a str,
    /// `None` if the instances could not be listed.
    pub contents: Option<Contents>,
}

#[derive(Default)]
pub struct Contents {
    pub kernels: Vec<(Instance, Vec<Code>)>,
    /// Files that only the GPU's compilation read, so that cargo does not know of them.
    pub watched: BTreeSet<PathBuf>,
}

impl Display for Image<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let nothing = Contents::default();
        let Contents { kernels, watched } = self.contents.as_ref().unwrap_or(&nothing);
        let sites = kernels.iter().flat_map(|(_, code)| code).flat_map(|code| &code.panics);
        let mut messages: Vec<_> = sites.map(|site| &site.message).collect();
        messages.sort();
        messages.dedup();

        writeln!(f, "use ::hip::__private::image::*;")?;
        writeln!(
            f,
            "const _: () = ::std::assert!(::std::mem::size_of::<::hip::__private::abi::Header>() == {HEADER_BYTES});"
        )?;
        for file in watched {
            writeln!(f, "::core::include_bytes!({file:?});")?;
        }
        for (number, message) in messages.iter().enumerate() {
            writeln!(
                f,
                "fn message{number}(words: &[u64; {REPORT_WORDS}]) -> ::std::string::String {{ {message} }}"
            )?;
        }
        writeln!(f, "static KERNELS: [Compiled; {}] = [", kernels.len())?;
        for (Instance { key, identity, symbol, options, only, .. }, code) in kernels {
            let only: Vec<_> = only.iter().map(|arch| arch.0).collect();
            let max_threads = options.max_threads.unwrap_or(1024);
            writeln!(
                f,
                "Compiled {{ key: {key:?}, identity: {identity}, entry: c{symbol:?}, max_threads: {max_threads}, only: &{only:?}, code: &["
            )?;
            for Code { arch, bytes, panics, narrow } in code {
                let narrow =
                    narrow.as_ref().map_or("None".into(), |Assumptions { sizes, dealt, flat }| {
                        format!(
                            "Some(Narrow {{ sizes: &{sizes:?}, dealt: &{dealt:?}, flat: {flat} }})"
                        )
                    });
                writeln!(
                    f,
                    "Code {{ arch: \"{arch}\", narrow: {narrow}, bytes: b\"{}\", panics: &[",
                    bytes.escape_ascii()
                )?;
                for PanicSite { file, line, column, message } in panics {
                    let number = messages.binary_search(&message).unwrap_or_default();
                    writeln!(
                        f,
                        "PanicSite {{ file: {file:?}, line: {line}, column: {column}, message: message{number} }},"
                    )?;
                }
                writeln!(f, "] }},")?;
            }
            writeln!(f, "] }},")?;
        }
        writeln!(f, "];")?;
        let (name, unlisted) = (self.name, self.contents.is_none());
        writeln!(
            f,
            "::hip::__private::submit! {{ Image {{ name: {name:?}, unlisted: {unlisted}, kernels: &KERNELS }} }}"
        )
    }
}
