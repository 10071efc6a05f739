//! Copies between global and shared memory that one thread starts and the hardware finishes.

use bytemuck::Pod;

use super::{Mbarrier, shared_address};
use crate::Slot;

/// Starts to copy `from` into `to`, and counts the bytes at `done` as they land.
///
/// # Safety
/// `from` must be in a buffer and `to` in shared memory. Nothing may touch `to`, and the block must not
/// end, before the phase of `done` that [expects](Mbarrier::arrive_expecting) the bytes is over.
///
/// # Panics
/// If the lengths differ, or an address or the size is not a multiple of 16 bytes.
#[inline(always)]
#[track_caller]
pub unsafe fn load<T: Pod>(from: &[T], to: &[Slot<T>], done: &Mbarrier) {
    let bytes = checked_bytes(from, to);
    // SAFETY: the caller's duty.
    unsafe {
        ptx!(
            sm_90,
            "{{ .reg .b64 global; cvta.to.global.u64 global, {};",
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [{}], [global], {}, [{}]; }}",
            in(reg64) from.as_ptr(),
            in(reg32) shared_address(to),
            in(reg32) bytes,
            in(reg32) shared_address(done),
        );
    }
}

/// Starts to copy `from` into `to`, as part of the thread's next [`commit`].
///
/// # Safety
/// `from` must be in shared memory, [fenced](super::fence_async_proxy) since it was written, and `to` in a
/// buffer. Nothing may write `from` or touch `to`, and the block must not end, before a [`wait`] covers it.
///
/// # Panics
/// As [`load`] does.
#[inline(always)]
#[track_caller]
pub unsafe fn store<T: Pod>(from: &[Slot<T>], to: &[Slot<T>]) {
    let bytes = checked_bytes(from, to);
    // SAFETY: the caller's duty.
    unsafe {
        ptx!(
            sm_90,
            "{{ .reg .b64 global; cvta.to.global.u64 global, {};",
            "cp.async.bulk.global.shared::cta.bulk_group [global], [{}], {}; }}",
            in(reg64) to.as_ptr(),
            in(reg32) shared_address(from),
            in(reg32) bytes,
        );
    }
}

/// Makes one group of the stores that this thread has started since its last commit.
#[inline(always)]
pub fn commit() {
    // SAFETY: it changes no memory.
    unsafe { ptx!(sm_90, "cp.async.bulk.commit_group;") }
}

/// Waits for all of this thread's groups of stores but the last `PENDING`. No other thread can hold it up.
#[inline(always)]
pub fn wait<const PENDING: u32>() {
    // SAFETY: it changes no memory.
    unsafe { ptx!(sm_90, "cp.async.bulk.wait_group {};", const PENDING) }
}

#[inline(always)]
#[track_caller]
fn checked_bytes<F, T>(from: &[F], to: &[T]) -> u32 {
    let (len, room, bytes) = (from.len(), to.len(), size_of_val(from));
    assert!(len == room, "cannot copy {len} elements to {room}: the lengths must be equal");
    let (from, to) = (from.as_ptr().addr(), to.as_ptr().addr());
    assert!(
        (from | to | bytes).is_multiple_of(16),
        "cannot copy {bytes} bytes from {from:#x} to {to:#x} in bulk: each must be a multiple of 16"
    );
    bytes as u32
}
