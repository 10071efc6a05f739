//! Every environment variable that matters, in one table that is both parsed and printed.

use std::ffi::OsString;
use std::fmt::Write;

use crate::trace::Topics;
use crate::{Error, Platform, Result};

/// A variable. If it has no `values`, any text will do.
pub(crate) struct Variable<T: 'static = ()> {
    pub name: &'static str,
    values: &'static [(&'static str, T)],
    meaning: &'static str,
}

const fn text(name: &'static str, meaning: &'static str) -> Variable {
    Variable { name, values: &[], meaning }
}

const fn switch(name: &'static str, meaning: &'static str) -> Variable<bool> {
    Variable { name, values: &[("0", false), ("1", true)], meaning }
}

pub(crate) const PLATFORM: Variable<Platform> = Variable {
    name: "HIP_PLATFORM",
    values: &[("amd", Platform::Amd), ("nvidia", Platform::Nvidia), ("cpu", Platform::Cpu)],
    meaning: "the platform to run on, in place of the best",
};
const CHECK: Variable<bool> = switch("HIP_CHECK", "run kernels on the CPU, and look for races");
const WAVE_SIZE: Variable<usize> = Variable {
    name: "HIP_WAVE_SIZE",
    values: &[("32", 32), ("64", 64)],
    meaning: "the CPU's warp size",
};
pub(crate) const LAUNCH_BLOCKING: Variable<bool> =
    switch("HIP_LAUNCH_BLOCKING", "wait for each launch and copy, and return its failure");
pub(crate) const TRACE_API: Variable<bool> =
    switch("HIP_TRACE_API", "print each call with its arguments, result and time");
pub(crate) const DB: Variable<Topics> = Variable {
    name: "HIP_DB",
    values: &[
        ("0", Topics::NONE),
        ("1", Topics::ALL),
        ("api", Topics::API),
        ("load", Topics::LOAD),
        ("mem", Topics::MEM),
        ("sync", Topics::SYNC),
        ("copy", Topics::COPY),
    ],
    meaning: "print the runtime's internals: all, or topics joined by +",
};
pub(crate) const PROFILE: Variable =
    text("HIP_PROFILE", "a file that gets a timeline for Perfetto; %p is the process's id");
pub(crate) const PRINT_ENV: Variable<bool> = switch("HIP_PRINT_ENV", "print this list");
pub(crate) const NVTX_TOOL: Variable =
    text("NVTX_INJECTION64_PATH", "the library that gets NVTX ranges; profilers set it");

const TABLE: [(&str, &[&dyn Row]); 3] = [
    (
        "Read by the running program",
        &[
            &PLATFORM,
            &CHECK,
            &WAVE_SIZE,
            &LAUNCH_BLOCKING,
            &TRACE_API,
            &DB,
            &PROFILE,
            &PRINT_ENV,
            &text("ROCM_PATH", "where to look for AMD's libraries, after the system's path"),
            &text("CUDA_PATH", "where to look for NVIDIA's libraries, after the system's path"),
            &NVTX_TOOL,
        ],
    ),
    (
        "Read by the vendors' drivers",
        &[
            &text("ROCR_VISIBLE_DEVICES", "the AMD GPUs to show, by index or UUID"),
            &text("HIP_VISIBLE_DEVICES", "the AMD GPUs to show, among those"),
            &text("CUDA_VISIBLE_DEVICES", "the NVIDIA GPUs to show; AMD's runtime reads it too"),
        ],
    ),
    (
        "Read by the build, which may have seen other values",
        &[
            &text("HIP_TARGETS", "the architectures to compile for, or portable, native or none"),
            &text("HIP_DUMP", "a folder that gets each kernel's LLVM IR and assembly"),
            &text("XDG_CACHE_HOME", "where the GPUs' standard libraries are kept"),
        ],
    ),
];

impl<T: Copy> Variable<T> {
    /// The value, unless it is unset or empty.
    pub fn text(&self) -> Option<OsString> {
        std::env::var_os(self.name).filter(|value| !value.is_empty())
    }

    /// What the value stands for, unless it is unset or empty.
    pub fn choice(&self) -> Result<Option<T>> {
        self.text().map(|value| self.parse(&value.to_string_lossy())).transpose()
    }

    /// What each word of the value stands for.
    pub fn choices(&self) -> Result<Vec<T>> {
        let value = self.text().unwrap_or_default();
        value.to_string_lossy().split_terminator(['+', ',']).map(|word| self.parse(word)).collect()
    }

    fn parse(&self, word: &str) -> Result<T> {
        let known = self.values.iter().find(|&&(name, _)| name == word);
        known.map(|&(_, meaning)| meaning).ok_or_else(|| Error::Environment {
            variable: self.name,
            value: word.into(),
            expected: self.words(),
        })
    }

    fn words(&self) -> Vec<&'static str> {
        self.values.iter().map(|&(name, _)| name).collect()
    }
}

impl<T: Copy + PartialEq> Variable<T> {
    /// The word that stands for one of its values.
    pub fn word_for(&self, value: T) -> &'static str {
        self.values.iter().find(|&&(_, meaning)| meaning == value).expect("it has this value").0
    }
}

impl Variable<bool> {
    pub fn is_on(&self) -> Result<bool> {
        Ok(self.choice()? == Some(true))
    }
}

/// A variable of any type, as it is printed.
trait Row {
    fn row(&self) -> String;
}

impl<T: Copy> Row for Variable<T> {
    fn row(&self) -> String {
        let value = self.text().map_or("unset".into(), |value| format!("{value:?}"));
        let row = format!("{:<21} = {value:<8} {}", self.name, self.meaning);
        if self.values.is_empty() { row } else { format!("{row} ({})", self.words().join(", ")) }
    }
}

/// Every variable, with its value and meaning.
pub(crate) fn listing() -> String {
    let mut listing = String::new();
    for (heading, variables) in TABLE {
        _ = writeln!(listing, "{heading}:");
        variables.iter().for_each(|variable| _ = writeln!(listing, "  {}", variable.row()));
    }
    listing
}

/// How the CPU runs kernels.
#[derive(Clone, Copy)]
pub(crate) struct CpuOptions {
    pub is_checked: bool,
    pub warp_size: usize,
}

impl CpuOptions {
    pub const DEFAULT: Self = Self { is_checked: false, warp_size: 32 };

    pub fn requested() -> Result<Self> {
        let warp_size = WAVE_SIZE.choice()?.unwrap_or(Self::DEFAULT.warp_size);
        Ok(Self { is_checked: CHECK.is_on()?, warp_size })
    }
}

#[cfg(test)]
#[test]
fn the_manual_has_every_variable() {
    let manual = include_str!("../../../docs/configuration.md");
    for row in TABLE.iter().flat_map(|(_, variables)| *variables).map(|variable| variable.row()) {
        let name = row.split(' ').next().unwrap();
        assert!(manual.contains(&format!("| `{name}` |")), "{name}");
    }
}
