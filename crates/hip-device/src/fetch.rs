//! Copies into shared memory that hold no register, so that a thread can have any number in flight.

use bytemuck::Pod;

use crate::{Slot, barrier};

/// Starts to copy one value into shared memory. It is there after the next [`barrier_after_fetches`].
///
/// From sm_80, NVIDIA copies a value of 4, 8 or 16 bytes that is aligned to its size while the thread goes
/// on. Any other copy is a read and a write.
///
/// # Safety
/// `from` must be a value in a buffer, and `to` in shared memory. Until that barrier, nothing may write
/// `from` or touch `to`, and the thread must not end.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub unsafe fn fetch<T: Pod>(from: *const T, to: &Slot<T>) {
    #[cfg(all(hip_device, target_arch = "nvptx64"))]
    if matches!(size_of::<T>(), 4 | 8 | 16)
        && align_of::<T>() == size_of::<T>()
        && crate::arch::sm_at_least::<80>()
    {
        // SAFETY: the caller's duty.
        return unsafe { crate::target::start_copy(from, crate::hopper::shared_address(to)) };
    }
    // SAFETY: the caller's duty.
    to.set(unsafe { from.read() });
}

/// A [`barrier`] that also waits for every [`fetch`] that the block has started.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn barrier_after_fetches() {
    #[cfg(all(hip_device, target_arch = "nvptx64"))]
    if crate::arch::sm_at_least::<80>() {
        crate::target::wait_for_copies();
    }
    barrier();
}
