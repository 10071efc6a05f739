//! What the two vendors' drivers have in common.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;
use std::time::Duration;

use hip_device::Dim3;
use hip_device::abi::Header;
use smallvec::SmallVec;

use super::Dispatch;
use crate::order::{INLINE_BUFFERS, Outcome, Ticket};
use crate::{Error, Result};

/// Lays a launch out for `call`, which takes the entry point, the grid, the block and the parameters.
pub(super) fn launch(
    launch: &Dispatch,
    ticket: Ticket,
    call: impl FnOnce(usize, [u32; 3], [u32; 3], *mut *mut c_void) -> Result<()>,
) -> Result<Outcome> {
    let module = launch.function.module.expect("a function on a GPU has a module");
    // Validation has shown that each axis fits.
    let narrow = |size: Dim3| [size.x as u32, size.y as u32, size.z as u32];
    let header = Header {
        claim: pointer(ticket.claim),
        report: pointer(ticket.report),
        ticket: ticket.number,
        threads: (launch.grid.volume() * launch.block.volume()) as u64,
        grid: narrow(launch.grid),
        block: narrow(launch.block),
    };
    let mut parameters = SmallVec::<[*const c_void; 2 + INLINE_BUFFERS]>::new();
    parameters.push((&raw const header).cast());
    parameters.push(launch.arguments.as_ptr().cast());
    parameters.extend(launch.pointers.iter().map(|buffer| ptr::from_ref(buffer).cast()));
    call(module.entry, header.grid, header.block, parameters.as_mut_ptr().cast())?;
    Ok(Outcome::Pending { kernel: launch.name, sites: module.code.panics })
}

/// The pointer that an address or a handle was made from.
pub(super) fn pointer<T>(address: usize) -> *mut T {
    ptr::with_exposed_provenance_mut(address)
}

/// The value that a call writes through its pointer.
///
/// # Safety
/// If `call` succeeds it must leave a valid `T`, starting from zero bytes.
pub(super) unsafe fn output<T>(call: impl FnOnce(*mut T) -> Result<()>) -> Result<T> {
    let mut value = MaybeUninit::zeroed();
    call(value.as_mut_ptr())?;
    // SAFETY: the caller's duty.
    Ok(unsafe { value.assume_init() })
}

/// None where a call failed with this code, which the caller expects.
pub(super) fn unless<T>(expected: u32, result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Driver { code, .. }) if code == expected => Ok(None),
        result => result.map(Some),
    }
}

/// # Safety
/// `description` must be null or a C string.
pub(super) unsafe fn error(call: &'static str, code: u32, description: *const c_char) -> Error {
    // SAFETY: the caller's duty.
    let text = (!description.is_null()).then(|| unsafe { CStr::from_ptr(description) });
    Error::Driver { call, code, message: text.unwrap_or(c"unknown").to_string_lossy().into() }
}

/// The text in a C array, up to its first zero.
pub(super) fn text(characters: &[c_char]) -> String {
    let bytes: &[u8] = bytemuck::cast_slice(characters);
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

/// Zero for a negative time.
pub(super) fn duration(milliseconds: f32) -> Duration {
    Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default()
}
