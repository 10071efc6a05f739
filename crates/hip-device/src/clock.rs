//! Clocks that a kernel can read. Only differences between readings mean anything.

use crate::target;

/// The cycle counter of the multiprocessor or core that runs this thread.
///
/// On RDNA 2 and 3 it may have only 20 bits. A CPU without such a counter gives [`steady`].
#[inline]
pub fn cycles() -> u64 {
    target::cycles()
}

/// A clock that the whole device shares, and whose rate is constant.
///
/// It counts nanoseconds on NVIDIA and the CPU. On AMD it counts at the device's wall clock rate.
#[inline]
pub fn steady() -> u64 {
    target::steady_clock()
}

/// Leaves the multiprocessor to other warps for very roughly so long. It may return at once.
#[inline]
pub fn nap(nanoseconds: u32) {
    target::nap(nanoseconds);
}
