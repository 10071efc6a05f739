//! Raw bindings to the vendors' libraries. They are loaded at run time, so a program builds and starts
//! without them.
//!
//! `cargo xtask bindgen INCLUDE_DIR` writes each library's module from an allow-list in `xtask`.

mod load;

/// The HIP runtime, `libamdhip64`.
#[allow(missing_docs, nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
pub mod runtime;

/// Markers for AMD's profilers.
#[allow(missing_docs, nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
pub mod roctx;

/// NVIDIA's driver, `libcuda`.
#[allow(missing_docs, nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
pub mod cuda;

pub use load::{Found, LoadError, Vendor};

impl runtime::Runtime {
    /// The library's names, newest first. An installation without headers lacks the plain one.
    pub const SONAMES: &[&str] = &["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so"];

    /// Loads the library and finds every function that is bound.
    pub fn load() -> Result<Self, LoadError> {
        // SAFETY: these name the HIP runtime, from whose headers the bindings were generated.
        unsafe { Vendor::Amd.find(Self::SONAMES)?.bind(|library| Self::from_library(library)) }
    }
}

impl roctx::Roctx {
    /// The library's names. `rocprofv3` listens to the first, and older profilers to the second.
    pub const SONAMES: &[&str] =
        &["librocprofiler-sdk-roctx.so.1", "libroctx64.so.4", "libroctx64.so"];

    /// Loads the library and finds every function that is bound.
    pub fn load() -> Result<Self, LoadError> {
        // SAFETY: these name libraries with the interface of `roctx.h`.
        unsafe { Vendor::Amd.find(Self::SONAMES)?.bind(|library| Self::from_library(library)) }
    }
}

impl cuda::Cuda {
    /// The library's name. A toolkit's `libcuda.so` is only a stub to link with.
    pub const SONAMES: &[&str] = &["libcuda.so.1"];

    /// Loads the library and finds every function that is bound.
    pub fn load() -> Result<Self, LoadError> {
        // SAFETY: this names the driver, which keeps the interface of its older headers.
        unsafe { Vendor::Nvidia.find(Self::SONAMES)?.bind(|library| Self::from_library(library)) }
    }
}

// The runtime fills this many bytes, whatever the headers say.
const _: () = assert!(size_of::<runtime::hipDeviceProp_tR0600>() == 1472);
