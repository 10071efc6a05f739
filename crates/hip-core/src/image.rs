//! The GPU code that the macros embed in a binary. `hip-compiler` writes these tables as Rust source.

use std::ffi::CStr;

use hip_device::abi::REPORT_WORDS;

/// The kernel instances that one crate compiled.
pub struct Image {
    /// The crate's name.
    pub name: &'static str,
    /// Set where the crate's instances could not be listed, as in a doctest that reaches rustc on
    /// standard input. Any instance may then run on the CPU.
    pub unlisted: bool,
    pub kernels: &'static [Compiled],
}

inventory::collect!(Image);

/// One instance of a kernel.
pub struct Compiled {
    /// See [`Instance::key`](hip_device::abi::Instance::key).
    pub key: &'static str,
    /// Differs between two instances that have one key, such as those for the same type of two versions
    /// of a crate. Neither can then be launched. Several images may hold one instance.
    pub identity: u64,
    /// The symbol of the entry point in each piece of code.
    pub entry: &'static CStr,
    /// The most threads that the kernel allows in a block.
    pub max_threads: u32,
    /// Empty in a build for the CPU alone.
    pub code: &'static [Code],
}

/// A module that holds one kernel, for one architecture.
pub struct Code {
    /// Such as `gfx90a`, `gfx11-generic`, `sm_75` or `sm_90a`.
    pub arch: &'static str,
    /// An AMD code object, or PTX that ends with a zero byte.
    pub bytes: &'static [u8],
    /// Indexed by [`Report::site`](hip_device::abi::Report::site).
    pub panics: &'static [PanicSite],
}

/// A place where GPU code can panic.
pub struct PanicSite {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
    pub message: fn(&[u64; REPORT_WORDS]) -> String,
}
