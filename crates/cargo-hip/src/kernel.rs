//! The list of kernels that `hip-compiler` writes into a section of each binary.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Context, Result, ensure};
use hip_compiler::SECTION_FORMAT;
use serde::Deserialize;

/// One instance of a kernel.
#[derive(Deserialize)]
pub struct Kernel {
    /// Without its module or its generic arguments.
    pub name: String,
    key: String,
    identity: u64,
    /// A line that leads to a call of it.
    call: Option<String>,
    /// The architectures that it is written for. Empty if it is portable.
    pub only: Vec<String>,
    pub code: Vec<Code>,
}

/// One version of an instance, for one architecture.
#[derive(Deserialize)]
pub struct Code {
    pub arch: String,
    /// Whether this is the version for sizes below two billion.
    pub narrow: bool,
    pub bytes: usize,
    /// The file in `HIP_DUMP` that has its assembly.
    pub dump: Option<String>,
}

/// What one crate put in the section.
#[derive(Deserialize)]
struct Part {
    kernels: Vec<Kernel>,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

const DAMAGED: &str = "its list of kernels is damaged";

/// The instances that a section lists.
pub fn parse(mut section: &[u8]) -> Result<Vec<Kernel>> {
    let mut kernels = Vec::new();
    // A linker may put zeros between the parts.
    while let Some(start) = section.iter().position(|&byte| byte != 0) {
        let mut pieces = section[start..].splitn(2, |&byte| byte == b'\n');
        let line = pieces.next().unwrap_or_default();
        let Version { format } = serde_json::from_slice(line).context(DAMAGED)?;
        ensure!(
            format == SECTION_FORMAT,
            "its kernels are listed in format {format}, and this program reads format \
             {SECTION_FORMAT}; install the cargo-hip of the hip-gpu that built it"
        );
        let part: Part = serde_json::from_slice(line).context(DAMAGED)?;
        section = pieces.next().context(DAMAGED)?;
        for code in part.kernels.iter().flat_map(|kernel| &kernel.code) {
            section = section.get(code.bytes..).context(DAMAGED)?;
        }
        kernels.extend(part.kernels);
    }
    Ok(kernels)
}

/// Sorts by name, and makes one of the copies of an instance that several crates hold.
pub fn merge(kernels: &mut Vec<Kernel>) {
    kernels.sort_by_cached_key(|kernel| (kernel.instance(), kernel.identity));
    kernels.dedup_by(|copy, first| {
        let is_copy = copy.identity == first.identity;
        if is_copy {
            first.code.append(&mut copy.code);
        }
        is_copy
    });
}

impl Kernel {
    /// Its path and generic arguments, such as `app::scale<f32>`.
    pub fn instance(&self) -> String {
        instance(&self.key).unwrap_or(&self.name).replace("'_, ", "").replace("<'_>", "")
    }

    /// Its path, such as `app::scale`.
    pub fn path(&self) -> String {
        let mut instance = self.instance();
        let generics = instance.find(&format!("::{}<", self.name));
        instance.truncate(generics.map_or(instance.len(), |at| at + 2 + self.name.len()));
        instance
    }

    pub fn architectures(&self) -> BTreeSet<&str> {
        self.code.iter().map(|code| &*code.arch).collect()
    }
}

/// The last generic argument of a key is a closure in the kernel's own function.
fn instance(key: &str) -> Option<&str> {
    let key = key.strip_suffix("::{{closure}}>")?;
    let mut depth = 0;
    let comma = key.char_indices().rfind(|&(at, character)| {
        match character {
            '>' if !key[..at].ends_with('-') => depth += 1,
            '<' => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    })?;
    Some(key[comma.0 + 1..].trim_start())
}

/// The closures of one function share a name, so those instances also say where they are called.
impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.call {
            Some(call) if self.instance().contains("{{closure}}") => {
                write!(f, "{} at {call}", self.instance())
            }
            _ => f.write_str(&self.instance()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PART: &str = r#"{"format":1,"kernels":[{"name":"k","key":"","identity":1,"only":[],"code":[{"arch":"sm_75","narrow":true,"bytes":3}]}]}"#;

    fn refusal(section: &str) -> String {
        parse(section.as_bytes()).err().expect("the section is bad").to_string()
    }

    #[test]
    fn parts_are_read_past_code_and_padding() {
        let mut kernels = parse(format!("{PART}\n\0\n{{\0\0{PART}\nabc").as_bytes()).unwrap();
        assert_eq!(kernels.len(), 2);
        merge(&mut kernels);
        assert_eq!((kernels.len(), kernels[0].code.len()), (1, 2));
    }

    #[test]
    fn a_part_that_is_cut_short_or_newer_is_refused() {
        let whole = format!("{PART}\nabc");
        (1..whole.len()).for_each(|len| assert_eq!(refusal(&whole[..len]), DAMAGED));
        assert!(refusal("{\"format\":99}\n").contains("format 99"));
    }

    #[test]
    fn an_instance_keeps_its_generic_arguments() {
        let key = "Call<Site<1>, (u8, u8), a::k<u8>::{{closure}}, a::k<fn(u8, u8) -> u8, 2>::{{closure}}>";
        assert_eq!(instance(key), Some("a::k<fn(u8, u8) -> u8, 2>"));
    }
}
