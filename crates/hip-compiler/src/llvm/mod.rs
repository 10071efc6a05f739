//! The part of LLVM that lowering needs, from the toolchain's own library.
//!
//! Handles are plain copies of LLVM's pointers. As in LLVM's C interface, one must not be used after
//! its module is dropped or a pass has deleted what it names.

/// Calls a function of LLVM's C interface, with the signature that `llvm-sys` gives it.
macro_rules! llvm {
    ($module:ident :: $function:ident ($($argument:expr),* $(,)?)) => {{
        static ADDRESS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        let address = *ADDRESS.get_or_init(|| $crate::llvm::address_of(stringify!($function)));
        // SAFETY: the dead branch gives the address its type and links nothing. The arguments are
        // live handles, as the module's documentation demands.
        #[allow(clippy::missing_transmute_annotations, unused_unsafe)]
        unsafe {
            let function = if false {
                let typed: unsafe extern "C" fn($(llvm!(@infer $argument)),*) -> _ = $crate::llvm::sys::$module::$function;
                typed
            } else {
                std::mem::transmute(address)
            };
            function($($argument),*)
        }
    }};
    (@infer $argument:expr) => { _ };
}

mod block;
mod builder;
mod constant;
mod debug;
mod hints;
mod instruction;
mod machine;
mod module;
mod value;

use std::ffi::{CStr, CString, c_char};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context as _, Result};
pub use block::Block;
pub use builder::Builder;
pub use debug::{Frame, Node, tag};
use libloading::Library;
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as Update, LLVMIntPredicate as Predicate,
    LLVMLinkage as Linkage, LLVMOpcode as Opcode,
};
pub use machine::Machine;
pub use module::{Context, Module};
pub use value::{Type, Value};

mod sys {
    pub use llvm_sys::transforms::pass_builder;
    pub use llvm_sys::*;
}

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// Opens the library and sets its options, which hold for the whole process.
pub fn load(path: &Path, options: &[&str]) -> Result<()> {
    // SAFETY: it is the library that rustc itself runs on.
    let library =
        unsafe { Library::new(path) }.with_context(|| format!("cannot open {}", path.display()))?;
    LIBRARY.get_or_init(|| library);
    for target in ["AMDGPU", "NVPTX"] {
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter"] {
            initialize(&format!("LLVMInitialize{target}{part}"));
        }
    }
    initialize("LLVMInitializeAMDGPUAsmParser");
    let options: Vec<_> = ["hip"].iter().chain(options).map(|option| c_string(option)).collect();
    let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
    llvm!(support::LLVMParseCommandLineOptions(
        options.len() as i32,
        options.as_ptr(),
        c"".as_ptr()
    ));
    Ok(())
}

fn initialize(name: &str) {
    // SAFETY: every `LLVMInitialize` function of a target takes and returns nothing.
    unsafe { std::mem::transmute::<usize, extern "C" fn()>(address_of(name))() }
}

fn address_of(name: &str) -> usize {
    // SAFETY: the symbol is only read as an address.
    let symbol = unsafe { LIBRARY.get().expect("LLVM is loaded").get::<usize>(name) };
    *symbol.unwrap_or_else(|error| panic!("this toolchain's LLVM lacks {name}: {error}"))
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("names hold no zero byte")
}

/// Copies bytes that LLVM owns.
fn bytes(start: *const c_char, len: usize) -> Vec<u8> {
    if start.is_null() {
        return Vec::new();
    }
    // SAFETY: LLVM returned this pointer with this length.
    unsafe { std::slice::from_raw_parts(start.cast(), len) }.to_vec()
}

fn text(start: *const c_char, len: usize) -> String {
    String::from_utf8_lossy(&bytes(start, len)).into_owned()
}

/// Copies and frees a message from LLVM.
fn take_message(message: *mut c_char) -> String {
    // SAFETY: LLVM's messages end with a zero byte.
    let text = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    llvm!(core::LLVMDisposeMessage(message));
    text
}

/// Copies and frees a buffer from LLVM.
fn take_buffer(buffer: llvm_sys::prelude::LLVMMemoryBufferRef) -> Vec<u8> {
    let bytes =
        bytes(llvm!(core::LLVMGetBufferStart(buffer)), llvm!(core::LLVMGetBufferSize(buffer)));
    llvm!(core::LLVMDisposeMemoryBuffer(buffer));
    bytes
}

/// Walks one of LLVM's linked lists. The result is collected, so that its items can be erased.
fn list<T>(first: *mut T, next: impl Fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), |&item| present(next(item))).collect()
}
