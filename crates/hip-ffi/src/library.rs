//! What turns generated declarations into a library that is loaded at run time.

/// A struct with a field and a method for each function.
macro_rules! library {
    ($name:ident: $(pub fn $function:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        pub struct $name {
            _library: libloading::Library,
            $(pub $function: unsafe extern "C" fn($($type),*) $(-> $result)?,)*
        }

        impl $name {
            pub unsafe fn new(path: impl AsRef<std::ffi::OsStr>) -> Result<Self, libloading::Error> {
                unsafe { Self::from_library(libloading::Library::new(path.as_ref())?) }
            }

            pub unsafe fn from_library(library: libloading::Library) -> Result<Self, libloading::Error> {
                Ok(Self {
                    $($function: *unsafe { library.get(stringify!($function)) }?,)*
                    _library: library,
                })
            }

            $(
                #[inline]
                pub unsafe fn $function(&self, $($argument: $type),*) $(-> $result)? {
                    unsafe { (self.$function)($($argument),*) }
                }
            )*
        }
    };
}

/// Declares each generated module, and says where its library is.
macro_rules! modules {
    ($($(#[$doc:meta])* $module:ident::$name:ident of $vendor:ident in $sonames:expr;)*) => {$(
        $(#[$doc])*
        #[allow(missing_docs, nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]
        #[rustfmt::skip]
        pub mod $module;

        impl $module::$name {
            /// The library's names, in the order in which they are tried.
            pub const SONAMES: &[&str] = &$sonames;

            /// Loads the library and finds every function that is bound.
            pub fn load() -> Result<Self, LoadError> {
                // SAFETY: these name the library from whose headers the bindings were generated.
                unsafe { Vendor::$vendor.find(Self::SONAMES)?.bind(|found| Self::from_library(found)) }
            }
        }
    )*};
}
