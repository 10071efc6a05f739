//! Compiles the crate's kernels, and embeds them.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio, exit};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

use crate::pass::Pass;

/// The compiler's status when it has printed the crate's errors.
const REPORTED: i32 = 3;

/// The crate's image, in the first expansion of a real build; otherwise nothing.
pub fn once() -> TokenStream {
    static DONE: AtomicBool = AtomicBool::new(false);
    if Pass::current() != Pass::Outer || DONE.swap(true, Relaxed) {
        return TokenStream::new();
    }
    let Some(rustc) = building_rustc() else { return TokenStream::new() };
    let image = compile(&rustc).unwrap_or_else(|message| quote!(::core::compile_error!(#message);));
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
            #image
        };
    }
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
