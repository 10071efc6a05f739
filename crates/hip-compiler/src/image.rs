//! Writes the Rust source that embeds a crate's GPU code, as a `hip_core::image::Image`.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use crate::instance::Instance;
use crate::lower::{
    Assumptions, Code, HEADER_BYTES, PRINT_WORDS, PRINTER_BYTES, PanicSite, PrintSite,
    REPORT_WORDS, Variable,
};
use crate::section::{self, SECTION};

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
        let all_code = || kernels.iter().flat_map(|(_, code)| code);
        let panics = all_code().flat_map(|code| &code.panics).map(|site| &site.message);
        let prints = all_code().flat_map(|code| code.prints.iter().flatten());
        let mut messages: Vec<_> = panics.chain(prints.map(|site| &site.message)).collect();
        messages.sort();
        messages.dedup();

        writeln!(f, "use ::hip::__private::image::*;")?;
        writeln!(
            f,
            "const _: () = {{
               use ::hip::__private::abi::*;
               use ::std::mem::size_of;
               ::std::assert!(size_of::<Header>() == {HEADER_BYTES} && size_of::<Printer>() == {PRINTER_BYTES});
               ::std::assert!(REPORT_WORDS == {REPORT_WORDS} && PRINT_WORDS == {PRINT_WORDS});
             }};"
        )?;
        for file in watched {
            writeln!(f, "::core::include_bytes!({file:?});")?;
        }
        for (number, message) in messages.iter().enumerate() {
            writeln!(
                f,
                "fn message{number}(words: &[u64]) -> ::std::string::String {{ {message} }}"
            )?;
        }
        let test = |narrow: &Assumptions| {
            narrow.conditions.iter().fold("true".to_owned(), |all, one| format!("{all} && {one}"))
        };
        let versions =
            kernels.iter().flat_map(|(_, code)| code).filter_map(|code| code.narrow.as_ref());
        let tests: Vec<_> = versions.map(test).collect::<BTreeSet<_>>().into_iter().collect();
        for (number, test) in tests.iter().enumerate() {
            writeln!(
                f,
                "fn accepts{number}(sizes: Sizes) -> bool {{ let size = |offset| sizes.at(offset); {test} }}"
            )?;
        }
        let (part, mut start) = section::part(self.name, kernels);
        writeln!(
            f,
            "#[used] #[unsafe(link_section = {SECTION:?})] static PART: [u8; {}] = *b\"{}\";",
            part.len(),
            part.escape_ascii()
        )?;
        writeln!(f, "static KERNELS: [Compiled; {}] = [", kernels.len())?;
        for (Instance { key, identity, symbol, options, only, .. }, code) in kernels {
            let only: Vec<_> = only.iter().map(|arch| arch.0).collect();
            let max_threads = options.max_threads.unwrap_or(1024);
            writeln!(
                f,
                "Compiled {{ key: {key:?}, identity: {identity}, entry: c{symbol:?}, max_threads: {max_threads}, only: &{only:?}, code: &["
            )?;
            for Code { arch, bytes, panics, variables, prints, narrow, .. } in code {
                let narrow = narrow.as_ref().map_or("None".into(), |narrow @ Assumptions { block, width, flat, .. }| {
                    let number = tests.binary_search(&test(narrow)).unwrap_or_default();
                    format!("Some(Narrow {{ accepts: accepts{number}, block: {block:?}, width: {width:?}, flat: {flat} }})")
                });
                writeln!(
                    f,
                    "Code {{ arch: \"{arch}\", narrow: {narrow}, bytes: PART.split_at({start}).1.split_at({}).0, panics: &[",
                    bytes.len()
                )?;
                start += bytes.len();
                for PanicSite { file, line, column, message } in panics {
                    let number = messages.binary_search(&message).unwrap_or_default();
                    writeln!(
                        f,
                        "PanicSite {{ file: {file:?}, line: {line}, column: {column}, message: message{number} }},"
                    )?;
                }
                writeln!(f, "], variables: &[")?;
                for Variable { key, constant, .. } in variables {
                    writeln!(f, "Variable {{ key: {key}, constant: {constant} }},")?;
                }
                let site = |PrintSite { to_stderr, message }: &PrintSite| {
                    let number = messages.binary_search(&message).unwrap_or_default();
                    format!("PrintSite {{ to_stderr: {to_stderr}, message: message{number} }},")
                };
                let prints = prints.as_ref().map_or("None".into(), |sites| {
                    format!("Some(&[{}])", sites.iter().map(site).collect::<String>())
                });
                writeln!(f, "], prints: {prints} }},")?;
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
