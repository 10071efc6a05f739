//! NVIDIA's NVTX, version 3, which has no library to call.
//!
//! A profiler names its own library in a variable. The program loads that and hands it tables of slots,
//! which it fills with its functions. `nvtxDetail/nvtxTypes.h` defines this interface. The crates that
//! wrap it need a C compiler.

use std::error::Error;
use std::ffi::{CStr, OsStr, c_char, c_int, c_uint, c_void};
use std::ptr::{self, null};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Acquire;
use std::{iter, mem};

use libloading::Library;

use super::Annotator;
use crate::environment::NVTX_TOOL;
use crate::trace::log;

/// How many functions each module has. Modules, and the functions of each, are numbered from 1. A tool
/// may ask for all of them, though we call only two.
const FUNCTIONS: [usize; 6] = [15, 8, 14, 6, 15, 6];
/// `nvtxRangePushA` and `nvtxRangePop`, in the first module.
const PUSH: usize = 9;
const POP: usize = 11;

type Slot = AtomicPtr<c_void>;

static SLOTS: [[Slot; 15]; 6] = [const { [const { Slot::new(ptr::null_mut()) }; 15] }; 6];

/// `NvtxExportTableCallbacks`.
#[repr(C)]
struct Callbacks {
    size: usize,
    module_table: unsafe extern "C" fn(c_uint, *mut *const *const Slot, *mut c_uint) -> c_int,
}

/// `NvtxExportTableVersionInfo`.
#[repr(C)]
struct Version {
    size: usize,
    version: u32,
    reserved: u32,
    set_tool_version: extern "C" fn(u32),
}

extern "C" fn export_table(id: u32) -> *const c_void {
    extern "C" fn set_tool_version(_: u32) {}
    static CALLBACKS: Callbacks = Callbacks { size: size_of::<Callbacks>(), module_table };
    static VERSION: Version =
        Version { size: size_of::<Version>(), version: 3, reserved: 0, set_tool_version };
    match id {
        1 => ptr::from_ref(&CALLBACKS).cast(),
        3 => ptr::from_ref(&VERSION).cast(),
        _ => null(),
    }
}

/// Gives the addresses of a module's slots, between two nulls, and their number with the first null.
///
/// # Safety
/// Each pointer must be null or writable.
unsafe extern "C" fn module_table(
    module: c_uint,
    table: *mut *const *const Slot,
    len: *mut c_uint,
) -> c_int {
    let module = (module as usize).wrapping_sub(1);
    let Some(&functions) = FUNCTIONS.get(module) else { return 0 };
    let slots = SLOTS[module][..functions].iter().map(ptr::from_ref);
    // SAFETY: the caller's duty.
    let (table, len) = unsafe { (table.as_mut(), len.as_mut()) };
    if let Some(table) = table {
        *table =
            iter::once(null()).chain(slots).chain([null()]).collect::<Vec<_>>().leak().as_ptr();
    }
    if let Some(len) = len {
        *len = functions as c_uint + 1;
    }
    1
}

pub(super) fn load() -> Option<Box<dyn Annotator>> {
    // NVTX reserves this path for "no tool".
    let path = NVTX_TOOL.text().filter(|path| path != "./.")?;
    let warn = |error: Box<dyn Error>| {
        let why = error.source().unwrap_or(&*error);
        log::write(&format!("warning: no ranges reach {}={path:?}: {why}\n", NVTX_TOOL.name));
    };
    attach(&path).map_err(warn).ok()?;
    Some(Box::new(Nvtx))
}

fn attach(path: &OsStr) -> Result<(), Box<dyn Error>> {
    type Initialize = unsafe extern "C" fn(extern "C" fn(u32) -> *const c_void) -> c_int;
    // SAFETY: the variable names an NVTX tool, and this is the entry point of all such. It stays loaded.
    let status = unsafe {
        let tool = Box::leak(Box::new(Library::new(path)?));
        tool.get::<Initialize>(c"InitializeInjectionNvtx2")?(export_table)
    };
    if status == 0 { Err("it failed to start".into()) } else { Ok(()) }
}

struct Nvtx;

/// A tool can change its slots at any time, so they are read for each call.
fn function(number: usize) -> *mut c_void {
    SLOTS[0][number - 1].load(Acquire)
}

impl Annotator for Nvtx {
    fn push(&self, name: &CStr) {
        type Push = Option<unsafe extern "C" fn(*const c_char) -> c_int>;
        // SAFETY: the slot is empty or holds a function of this type, which copies the string.
        unsafe { mem::transmute::<*mut c_void, Push>(function(PUSH)).map(|f| f(name.as_ptr())) };
    }

    fn pop(&self) {
        type Pop = Option<unsafe extern "C" fn() -> c_int>;
        // SAFETY: the slot is empty or holds a function of this type.
        unsafe { mem::transmute::<*mut c_void, Pop>(function(POP)).map(|f| f()) };
    }
}
