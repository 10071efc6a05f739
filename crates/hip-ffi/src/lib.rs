//! Raw bindings to AMD's ROCm libraries. They are loaded at run time, so a program builds and starts
//! without ROCm.
//!
//! `cargo xtask bindgen INCLUDE_DIR` writes each library's module from an allow-list in `xtask`.

mod load;

/// The HIP runtime, `libamdhip64`.
#[allow(missing_docs, nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
pub mod runtime;

pub use load::LoadError;

impl runtime::Runtime {
    /// Loads the library and finds every function that is bound.
    pub fn load() -> Result<Self, LoadError> {
        // An installation without headers lacks the plain name.
        let names = ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so"];
        // SAFETY: these name the HIP runtime, from whose headers the bindings were generated.
        unsafe { load::load(&names, |library| Self::from_library(library)) }
    }
}

// The runtime fills this many bytes, whatever the headers say.
const _: () = assert!(size_of::<runtime::hipDeviceProp_tR0600>() == 1472);
