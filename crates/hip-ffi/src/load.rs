//! Finds a vendor's library.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fmt};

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

/// Whose installation to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    /// ROCm, in `ROCM_PATH` or else `/opt/rocm`.
    Amd,
    /// The CUDA toolkit, in `CUDA_PATH` or else `/usr/local/cuda`.
    Nvidia,
}

/// A library that has been opened.
#[derive(Debug)]
pub struct Found {
    /// The library.
    pub library: Library,
    /// The file that it came from.
    pub path: PathBuf,
}

impl Vendor {
    /// Where the vendor's software is installed, if it is.
    pub fn root(self) -> PathBuf {
        let (variable, usual) = match self {
            Self::Amd => ("ROCM_PATH", "/opt/rocm"),
            Self::Nvidia => ("CUDA_PATH", "/usr/local/cuda"),
        };
        env::var_os(variable).filter(|root| !root.is_empty()).map_or(usual.into(), PathBuf::from)
    }

    /// Opens the first of `sonames` that the process has loaded already, or else is on the system's
    /// search path, or else is under [`root`](Self::root).
    ///
    /// # Safety
    /// A library with one of these names must be safe to load.
    pub unsafe fn find(self, sonames: &[&str]) -> Result<Found, LoadError> {
        let root = self.root();
        let directories = [PathBuf::new(), root.join("lib"), root.join("lib64")];
        let paths = directories.iter().flat_map(|at| sonames.iter().map(|name| at.join(name)));
        // Handles from other code in the process mean nothing to a second version of its library.
        let loaded = sonames.iter().find(|name| system::is_loaded(name)).map(PathBuf::from);
        let mut broken = None;
        for path in loaded.into_iter().chain(paths) {
            // SAFETY: the caller's duty.
            match unsafe { Library::new(&path) }.map_err(explain) {
                Ok(library) => return Ok(system::locate(library, &path)),
                // An absent file says less than one that is there and fails to load.
                Err(why) if why.starts_with(&format!("{}: cannot open", path.display())) => {}
                Err(why) => {
                    _ = broken.get_or_insert(format!("cannot load {}: {why}", path.display()))
                }
            }
        }
        Err(LoadError(broken.unwrap_or_else(|| {
            format!(
                "none of {} is on the library path or in {}",
                sonames.join(", "),
                root.display()
            )
        })))
    }
}

impl Found {
    /// Hands the library to `bind`, which looks up its symbols, and names the one that is missing.
    pub fn bind<T>(
        self,
        bind: impl FnOnce(Library) -> Result<T, libloading::Error>,
    ) -> Result<T, LoadError> {
        bind(self.library).map_err(|error| LoadError(explain(error)))
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::ffi::{CStr, OsStr, c_char};
    use std::os::unix::ffi::OsStrExt;

    use libloading::os::unix;

    use super::{Found, Library, Path};

    /// The start of `link_map` in `<link.h>`.
    #[repr(C)]
    struct LinkMap {
        base: usize,
        name: *const c_char,
    }

    pub(super) fn is_loaded(soname: &str) -> bool {
        // SAFETY: with this flag nothing is loaded, so no initializer runs.
        unsafe { unix::Library::open(Some(soname), libc::RTLD_NOLOAD | libc::RTLD_LAZY) }.is_ok()
    }

    /// Asks the loader which file it took for `name`.
    pub(super) fn locate(library: Library, name: &Path) -> Found {
        let handle = unix::Library::from(library).into_raw();
        let mut map: *const LinkMap = std::ptr::null();
        // SAFETY: the handle is open and ours. The call writes a pointer to the loader's record of
        // it, whose name is a C string.
        unsafe {
            let path = match libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut map).cast()) {
                0 => OsStr::from_bytes(CStr::from_ptr((*map).name).to_bytes()).into(),
                _ => name.into(),
            };
            Found { library: unix::Library::from_raw(handle).into(), path }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{Found, Library, Path};

    pub(super) fn is_loaded(_: &str) -> bool {
        false
    }

    pub(super) fn locate(library: Library, name: &Path) -> Found {
        Found { library, path: name.into() }
    }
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
        let loaded = unsafe {
            Vendor::Amd
                .find(&[name])
                .and_then(|found| found.bind(|library| Runtime::from_library(library)))
        };
        loaded.err().expect("it is not the HIP runtime").to_string()
    }

    #[test]
    fn a_missing_library_is_named() {
        assert!(refusal("libabsent.so.1").starts_with("none of libabsent.so.1 is"));
    }

    #[test]
    fn a_loaded_library_comes_first_and_its_file_is_given() {
        // SAFETY: both are parts of the C library.
        let found = unsafe { Vendor::Nvidia.find(&["libresolv.so.2", "libc.so.6"]) }.unwrap();
        assert!(found.path.is_absolute() && found.path.ends_with("libc.so.6"), "{found:?}");
    }

    #[test]
    fn a_missing_symbol_is_named() {
        assert!(refusal("libc.so.6").contains("undefined symbol: hip"));
    }
}
