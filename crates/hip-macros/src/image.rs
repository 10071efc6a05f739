//! Compiles the crate's kernels, and embeds them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio, exit};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

use crate::pass::Pass;

/// The compiler's status when it has printed the crate's errors.
const REPORTED: i32 = 3;

/// The toolchain's rustc, if this expansion is part of a real build.
static RUSTC: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| building_rustc().filter(|_| Pass::current() == Pass::Outer));

/// The crate's image, in the first expansion of a real build; otherwise nothing.
pub fn once() -> TokenStream {
    static DONE: AtomicBool = AtomicBool::new(false);
    let Some(rustc) = RUSTC.as_ref().filter(|_| !DONE.swap(true, Relaxed)) else {
        return TokenStream::new();
    };
    let anchor = anchor();
    let image = compile(rustc).unwrap_or_else(|message| quote!(::core::compile_error!(#message);));
    // Naming these makes cargo build the crate again when they change.
    let manifest = env::var("CARGO_MANIFEST_PATH")
        .ok()
        .filter(|path| fs::exists(path).unwrap_or(false))
        .into_iter();
    quote! {
        #[allow(warnings, clippy::all)]
        const _: () = {
            ::core::option_env!("HIP_TARGETS");
            ::core::option_env!("HIP_DUMP");
            #(::core::include_bytes!(#manifest);)*
            #[unsafe(export_name = #anchor)]
            static ANCHOR: u8 = 0;
            #image
        };
    }
}

/// A statement that makes the code around it depend on the crate's image.
///
/// An image registers itself before `main`, so nothing else refers to it. A C program's linker takes
/// from a static library only the objects that are referred to.
pub fn keep() -> TokenStream {
    let anchor = RUSTC.as_ref().map(|_| anchor()).into_iter();
    quote! {#({
        unsafe extern "C" {
            #[link_name = #anchor]
            safe static __HIP_ANCHOR: u8;
        }
        ::core::hint::black_box(&__HIP_ANCHOR);
    })*}
}

/// The name of a symbol beside the image. Cargo gives each crate of a program different metadata.
fn anchor() -> String {
    let mut hasher = DefaultHasher::new();
    let identity = env::args().filter(|arg| arg.contains("metadata=") || arg.starts_with('@'));
    identity.for_each(|arg| arg.hash(&mut hasher));
    format!("hip_image_{:016x}", hasher.finish())
}

/// The toolchain's rustc, unless this process only checks or documents the crate.
fn building_rustc() -> Option<PathBuf> {
    let program = env::current_exe().ok()?;
    let mut args = env::args();
    let mut emitted = Vec::new();
    while let Some(arg) = args.next() {
        match arg.strip_prefix("--emit") {
            Some("") => emitted.extend(args.next()),
            Some(list) => emitted.push(list.trim_start_matches('=').into()),
            None => {}
        }
    }
    let links = emitted.is_empty()
        || emitted.iter().flat_map(|list| list.split(',')).any(|kind| kind.starts_with("link"));
    let compiles = program.ends_with("rustc") || program.ends_with("clippy-driver");
    (links && compiles).then(|| program.with_file_name("rustc"))
}

fn compile(rustc: &Path) -> Result<TokenStream, String> {
    let mut compiler = Command::new(env!("HIP_COMPILER"));
    let output = compiler.arg(rustc).args(env::args_os().skip(1)).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run the GPU compiler: {error}"))?;
    match output.status.code() {
        Some(0) => String::from_utf8_lossy(&output.stdout)
            .parse()
            .map_err(|error| format!("unreadable image: {error}")),
        // A macro can put an error only on its own tokens. The compiler has put them on the lines at fault.
        Some(REPORTED) => exit(1),
        _ => Err(format!("the GPU compiler stopped ({}); see its message above", output.status)),
    }
}
