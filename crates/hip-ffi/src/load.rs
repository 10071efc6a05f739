//! Finds a ROCm library.

use std::error::Error;
use std::fmt;
use std::path::PathBuf;

use libloading::Library;

/// A library is missing, cannot be loaded, or lacks a symbol. The text names which.
#[derive(Clone, Debug)]
pub struct LoadError(String);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for LoadError {}

/// Binds the first of `names` that opens, on the system's search path or else in ROCm's directory.
///
/// # Safety
/// A library with one of these names must be safe to load, and must be the one that `bind` expects.
pub(crate) unsafe fn load<T>(
    names: &[&str],
    bind: impl FnOnce(Library) -> Result<T, libloading::Error>,
) -> Result<T, LoadError> {
    let rocm = std::env::var_os("ROCM_PATH").map_or("/opt/rocm".into(), PathBuf::from).join("lib");
    let paths = names.iter().map(PathBuf::from).chain(names.iter().map(|name| rocm.join(name)));
    let mut broken = None;
    for path in paths {
        // SAFETY: the caller's duty.
        match unsafe { Library::new(&path) }.map_err(explain) {
            Ok(library) => return bind(library).map_err(|error| LoadError(explain(error))),
            // An absent file says less than one that is there and fails to load.
            Err(why) if why.starts_with(&format!("{}: cannot open", path.display())) => {}
            Err(why) => broken = broken.or(Some(format!("cannot load {}: {why}", path.display()))),
        }
    }
    Err(LoadError(broken.unwrap_or_else(|| {
        format!("none of {} is on the library path or in {}", names.join(", "), rocm.display())
    })))
}

/// The system loader's own words, which name the file or the symbol.
fn explain(error: libloading::Error) -> String {
    error.source().unwrap_or(&error).to_string()
}

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod tests {
    use super::*;
    use crate::runtime::Runtime;

    fn refusal(name: &str) -> String {
        // SAFETY: the C library is loaded already, and nothing is called.
        let loaded = unsafe { load(&[name], |library| Runtime::from_library(library)) };
        loaded.err().expect("it is not the HIP runtime").to_string()
    }

    #[test]
    fn a_missing_library_is_named() {
        assert!(refusal("libabsent.so.1").starts_with("none of libabsent.so.1 is"));
    }

    #[test]
    fn a_missing_symbol_is_named() {
        assert!(refusal("libc.so.6").contains("undefined symbol: hip"));
    }
}
