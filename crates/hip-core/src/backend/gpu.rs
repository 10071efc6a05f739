//! What the two vendors' drivers have in common.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;
use std::time::Duration;

use hip_device::Dim3;
use hip_device::abi::Header;

use super::{Dispatch, Function};
use crate::order::{INLINE_BUFFERS, Outcome, Ticket};
use crate::{Error, Result};

/// Lays a launch out for `call`, which takes the entry point, the header and the parameters.
#[inline]
pub(super) fn launch(
    launch: &Dispatch,
    ticket: Ticket,
    call: impl FnOnce(usize, &Header, *mut *mut c_void) -> Result<()>,
) -> Result<Outcome> {
    let &Dispatch { function, arguments, buffers, printer, geometry, .. } = launch;
    // Validation has shown that each size fits.
    let narrow = |size: Dim3| [size.x as u32, size.y as u32, size.z as u32];
    let header = Header {
        flags: pointer(ticket.flags),
        report: pointer(ticket.report),
        ticket: ticket.number,
        threads: (geometry.grid.volume() * geometry.block.volume()) as u64,
        grid: narrow(geometry.grid),
        block: narrow(geometry.block),
        shared_bytes: geometry.shared_bytes as u32,
        cooperative: geometry.cooperative,
    };
    let (mut few, mut many) = ([ptr::null::<c_void>(); 3 + INLINE_BUFFERS], Vec::new());
    let parameters = few.get_mut(..3 + buffers.len()).unwrap_or_else(|| {
        many.resize(3 + buffers.len(), ptr::null());
        &mut many
    });
    (parameters[0], parameters[1]) = ((&raw const header).cast(), arguments.as_ptr().cast());
    for (parameter, buffer) in parameters[2..].iter_mut().zip(buffers) {
        *parameter = (&raw const buffer.start).cast();
    }
    // A driver reads only as many parameters as the kernel has.
    parameters[2 + buffers.len()] = printer.map_or(ptr::null(), ptr::from_ref).cast();
    call(entry(function), &header, parameters.as_mut_ptr().cast())?;
    Ok(Outcome::Pending(function))
}

/// The back end's handle to a function's entry point.
#[inline]
pub(super) fn entry(function: &Function) -> usize {
    function.module.as_ref().expect("a function on a GPU has a module").entry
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
