//! Finds the instances of kernels in a pass's module, through the names in `hip_device::abi`.

use std::path::PathBuf;

use crate::arch::Arch;
use crate::check::Layout;
use crate::diagnostic::Diagnostic;
use crate::hash_of;
use crate::llvm::{Frame, Module, Value};
use crate::search::{self, Search};

const DESCRIBE: &str = "hip_device::abi::describe::<";
const ABOUT: &str = "hip_device::abi::about";
const KEY: &str = "hip_device::abi::Call<";
const ENTRY: &str = "hip_device::abi::entry::<";

/// What `describe` names, short of the kernel's body.
fn around(describe: Value) -> Search {
    Search::new([describe], |global| {
        if global.path().starts_with(ENTRY) { Vec::new() } else { search::references(global) }
    })
}

/// An instance as any pass sees it.
pub struct Found {
    describe: Value,
    pub entry: Value,
    pub key: String,
}

impl Found {
    pub fn all(module: &Module) -> Vec<Self> {
        // Demangling is slow, and a mangled name holds each word of its path.
        let is_describe = |function: &Value| {
            function.name().contains("8describe") && function.path().starts_with(DESCRIBE)
        };
        module.functions().filter(is_describe).filter_map(Self::new).collect()
    }

    fn new(describe: Value) -> Option<Self> {
        let search = around(describe);
        let key = search.reached().find_map(|global| {
            global.pointee_bytes().filter(|text| text.starts_with(KEY.as_bytes()))
        })?;
        let entry = search.reached().find(|global| global.path().starts_with(ENTRY))?;
        Some(Self { describe, entry, key: String::from_utf8(key).ok()? })
    }

    /// The layout of the kernel's arguments.
    pub fn layout(&self) -> Layout {
        let kernel =
            self.describe.subprogram().and_then(|function| function.type_arguments().pop());
        Layout::of(kernel.expect("a pass emits debug information"))
    }

    /// The instances in a device pass that could be the host's instance `key`.
    ///
    /// A crate that picks modules by `target_arch`, as `glam` does, gives one type two paths.
    pub fn matching<'a>(found: &'a [Self], key: &str, host_keys: &[String]) -> Vec<&'a Self> {
        let exact: Vec<_> = found.iter().filter(|found| found.key == key).collect();
        if !exact.is_empty() {
            return exact;
        }
        // Only a guess that leaves no choice on either side is safe.
        let short = without_modules(key);
        let is_unmatched = |key: &&String| {
            found.iter().all(|found| found.key != **key) && without_modules(key) == short
        };
        let is_alone = host_keys.iter().filter(is_unmatched).count() == 1;
        found
            .iter()
            .filter(|found| {
                is_alone && !host_keys.contains(&found.key) && without_modules(&found.key) == short
            })
            .collect()
    }
}

/// Keeps the last name of each path.
pub fn without_modules(text: &str) -> String {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut pieces: Vec<_> = text.split("::").collect();
    let last = pieces.pop().unwrap_or_default();
    pieces.into_iter().map(|piece| piece.trim_end_matches(in_name)).chain([last]).collect()
}

/// What `#[hip::kernel(..)]` asked for.
#[derive(Clone, Copy, Hash)]
pub struct Options {
    pub contract: bool,
    pub approximate: bool,
    pub max_threads: Option<u32>,
    pub min_blocks: Option<u32>,
}

/// An instance as the host sees it.
pub struct Instance {
    pub key: String,
    /// Unlike the key, this tells apart any two instances in a program.
    pub identity: u64,
    /// The kernel's own name.
    pub name: String,
    /// The name of its entry point, which profilers show.
    pub symbol: String,
    pub options: Options,
    /// The architectures that the kernel is written for. Empty if it is portable.
    pub only: Vec<Arch>,
    pub layout: Layout,
    /// Where the kernel is defined, if that is in this crate.
    pub definition: Option<Frame>,
    /// A line of this crate that leads to a call of the kernel.
    pub call: Option<Frame>,
}

impl Instance {
    pub fn new(found: &Found, sources: &[PathBuf]) -> Option<Result<Self, Diagnostic>> {
        let search = around(found.describe);
        let marker =
            *search.path_to(search.reached().find(|global| global.path() == ABOUT)?).last()?;
        let number = |index| {
            marker.operand(index).as_int().filter(|&number| number != 0).map(|number| number as u32)
        };
        let name = String::from_utf8(marker.operand(0).pointee_bytes()?).ok()?;
        let krate = marker.function().path().split("::").next()?.to_owned();

        let is_local = |frame: &Frame| sources.contains(&frame.file);
        let callers = Search::new([found.describe], search::referrers);
        let mut calls = callers
            .reached()
            .flat_map(|caller| callers.path_to(caller).pop())
            .flat_map(Value::frames);
        let only = String::from_utf8(marker.operand(6).pointee_bytes().unwrap_or_default()).ok()?;
        let instance = Self {
            only: Vec::new(),
            key: found.key.clone(),
            identity: hash_of(rustc_demangle::demangle(&found.describe.name()).to_string()),
            symbol: format!("{krate}__{name}").replace(|c: char| !c.is_ascii_alphanumeric(), "_"),
            options: Options {
                contract: number(2).is_some(),
                approximate: number(3).is_some(),
                max_threads: number(4),
                min_blocks: number(5),
            },
            layout: found.layout(),
            definition: marker.frames().pop().filter(is_local),
            call: calls.find(|frame| is_local(frame) && frame.function != name),
            name,
        };
        Some(match only.split_whitespace().map(str::parse).collect() {
            Ok(only) => Ok(Self { only, ..instance }),
            Err(error) => Err(instance.error(format!("{error:#}"))),
        })
    }

    /// An error about the kernel itself.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message, self.definition.as_ref().or(self.call.as_ref()))
    }

    /// An error about how the kernel is called.
    pub fn error_at_call(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message, self.call.as_ref().or(self.definition.as_ref()))
    }

    pub fn ambiguous(&self) -> Diagnostic {
        self.error_at_call(format!("two instances of kernel `{}` cannot be told apart", self.name))
            .note(format!("both have the type name `{}`", self.key))
            .help("rename one of two types that have the same path, or wrap each closure in its own `hip::func!`")
    }
}
