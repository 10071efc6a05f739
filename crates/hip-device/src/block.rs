//! What the threads of a block do together.

use crate::target;

/// This thread's number in its block, with `x` varying fastest.
#[inline]
pub fn rank() -> usize {
    target::thread_rank()
}

/// Waits for every thread of the block, and shows each what the others wrote before it.
///
/// Every thread that has not returned must reach the same barrier.
#[inline]
pub fn barrier() {
    target::barrier();
}
