//! What all the threads of a cooperative launch do together.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::{
    Dim3, Scope, Slot, barrier, block, block_idx, fence, grid_dim, shared, target, wait_until,
};

/// The blocks' shares of one meeting add up to this, so the last to arrive flips the bit.
const PHASE: u32 = 1 << 31;

/// Waits for every thread of the launch, and shows each what the others wrote before it.
///
/// Every thread that has not returned must reach the same call, and so must some thread of each block.
/// Once a thread of the launch has panicked, the others end here.
///
/// # Panics
/// If the launch's shape is not cooperative.
#[inline(always)]
#[track_caller]
pub fn sync() {
    let Some(arrivals) = target::grid_arrivals() else {
        panic!("`grid::sync` needs a cooperative launch: use `Shape::cooperative`")
    };
    // Any thread may have returned, so whichever writes last speaks for the block.
    let (delegate, rank) = (shared!(u32).atomic(Relaxed, Scope::Block), block::rank() as u32);
    delegate.store(rank);
    barrier();
    let has_met = delegate.load() == rank && meet(arrivals);
    // Only a launch's first panic is reported, so nobody sees this one.
    assert!(block::any(has_met), "the launch has failed");
}

/// Waits for a thread of each other block. Returns `false`, or ends the thread, if the launch has failed.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
fn meet(arrivals: &Slot<u32>) -> bool {
    let is_first = block_idx() == Dim3::new(0, 0, 0);
    let share = if is_first { PHASE + 1 - grid_dim().volume() as u32 } else { 1 };
    let before = arrivals.atomic(Release, Scope::Device).fetch_add(share);
    let has_failed = target::has_failed();
    wait_until(|| (arrivals.atomic_load() ^ before) & PHASE != 0);
    fence(Acquire, Scope::Device);
    !has_failed
}

/// This thread's share of `0..end`, dealt out among the whole launch: a grid-stride loop.
#[inline]
pub fn indices(end: usize) -> impl Iterator<Item = usize> + Clone {
    crate::views::Deal::to_threads(end.min(isize::MAX as usize))
}
