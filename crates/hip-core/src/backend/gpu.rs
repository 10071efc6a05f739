//! What the two vendors' drivers have in common.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr;
use std::time::Duration;

use hip_device::Dim3;
use hip_device::abi::Header;

use super::{Dispatch, GpuDriver, RawStream};
use crate::order::{INLINE_BUFFERS, Outcome, Ticket};
use crate::{Error, Priority, Result};

/// Lays out the parameters of one of our kernels, and launches it.
///
/// # Safety
/// As [`Driver::launch`](super::Driver::launch).
#[inline]
pub(super) unsafe fn launch(
    gpu: &impl GpuDriver,
    stream: RawStream,
    launch: &Dispatch,
    ticket: Ticket,
) -> Result<Outcome> {
    let &Dispatch { function, arguments, buffers, printer, geometry, site, .. } = launch;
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
    // SAFETY: these are the kernel's parameters, and the caller lends its buffers.
    unsafe { gpu.launch_entry(stream, function.entry, geometry, parameters) }?;
    Ok(Outcome::Pending(function, site))
}

/// A size that has been validated, and so fits.
#[inline]
pub(super) fn narrow(size: Dim3) -> [u32; 3] {
    [size.x as u32, size.y as u32, size.z as u32]
}

/// A lasting copy of a module, since a loader reads headers in place and may go back to them later.
pub(super) fn aligned(bytes: &[u8]) -> *const c_void {
    let words = vec![0u64; bytes.len().div_ceil(8)].leak();
    bytemuck::cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
    words.as_ptr().cast()
}

/// The driver's number for a priority. `range` gives those of its lowest and highest.
pub(super) fn level(
    priority: Priority,
    range: impl FnOnce(&mut c_int, &mut c_int) -> Result<()>,
) -> Result<c_int> {
    let (mut low, mut high) = (0, 0);
    range(&mut low, &mut high)?;
    Ok(match priority {
        Priority::Low => low,
        Priority::Normal => 0,
        Priority::High => high,
    })
}

pub(super) fn pci_address([domain, bus, device]: [usize; 3]) -> Option<String> {
    Some(format!("{domain:04x}:{bus:02x}:{device:02x}.0"))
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
