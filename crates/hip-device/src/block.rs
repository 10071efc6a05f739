//! What the threads of a block do together.

use bytemuck::Pod;

use crate::{Slot, shared, target, warp};

/// This thread's number in its block, with `x` varying fastest.
#[inline]
pub fn rank() -> usize {
    target::thread_rank()
}

/// The number of threads in a block.
#[inline]
pub fn size() -> usize {
    let size = target::block_dim();
    (size.x as u32).wrapping_mul(size.y as u32).wrapping_mul(size.z as u32) as usize
}

/// Waits for every thread of the block, and shows each what the others wrote before it.
///
/// Every thread that has not returned must reach the same barrier.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn barrier() {
    target::barrier();
}

/// A [`barrier`] that counts the threads that pass `true`.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn count(vote: bool) -> usize {
    target::barrier_count(vote) as usize
}

/// A [`barrier`] that tells whether some thread passes `true`.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn any(vote: bool) -> bool {
    count(vote) != 0
}

/// A [`barrier`] that tells whether every thread passes `true`.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn all(vote: bool) -> bool {
    !any(!vote)
}

/// A value for each warp on its way to the first warp, and one on its way back.
///
/// A barrier follows the writes to each, so no call can overwrite what the last has yet to read.
#[inline(always)]
fn mailboxes<T: Pod>() -> (&'static [Slot<T>; 32], &'static [Slot<T>; 32]) {
    (shared!([T; 32]), shared!([T; 32]))
}

/// This thread's warp, and the number of warps.
#[inline(always)]
fn warps() -> (usize, usize) {
    (rank() / warp::size(), size().div_ceil(warp::size()))
}

/// Combines the values of all threads in order of [`rank`], and gives every thread the result.
///
/// `op` must be associative, but need not be commutative. It is applied as a balanced tree, which is the
/// same for both warp sizes. Every thread of the block must take part. This is also a [`barrier`].
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn reduce<T: Pod>(value: T, op: impl Fn(T, T) -> T) -> T {
    let ((totals, results), (own, warps)) = (mailboxes(), warps());
    let total = warp::reduce(value, &op);
    if warp::lane() == 0 {
        totals[own].set(total);
    }
    barrier();
    if own == 0 {
        let total = totals[warp::lane().min(warps.wrapping_sub(1)) % 32].get();
        let result = warp::reduce_first(warps, total, &op);
        if warp::lane() == 0 {
            results[0].set(result);
        }
    }
    barrier();
    results[0].get()
}

/// What [`scan`] gives a thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scanned<T> {
    /// The values of the threads before this one, combined. The first thread has none.
    pub exclusive: Option<T>,
    /// The same with this thread's own value.
    pub inclusive: T,
    /// The values of all threads, combined.
    pub total: T,
}

/// Both scans and the total at once, in order of [`rank`].
///
/// `op` must be associative, but need not be commutative. The order of operations depends only on the
/// sizes of block and warp. Every thread of the block must take part. This is also a [`barrier`].
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn scan<T: Pod>(value: T, op: impl Fn(T, T) -> T) -> Scanned<T> {
    let ((totals, results), (own, warps)) = (mailboxes(), warps());
    let (lane, last) = (warp::lane(), warps.wrapping_sub(1) % 32);
    let inclusive = warp::inclusive_scan(value, &op);
    let exclusive = Some(warp::shuffle_up(inclusive, 1)).filter(|_| lane > 0);
    if lane + 1 == warp::size() || rank() + 1 == size() {
        totals[own].set(inclusive);
    }
    barrier();
    if own == 0 {
        let result = warp::scan_first(warps, totals[lane.min(last)].get(), &op);
        if lane <= last {
            results[lane].set(result);
        }
    }
    barrier();
    let total = results[last].get();
    let Some(before) = own.checked_sub(1) else {
        return Scanned { exclusive, inclusive, total };
    };
    let before = results[before].get();
    let exclusive = Some(exclusive.map_or(before, |within| op(before, within)));
    Scanned { exclusive, inclusive: op(before, inclusive), total }
}

/// Combines the values of the threads up to this one. See [`scan`].
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn inclusive_scan<T: Pod>(value: T, op: impl Fn(T, T) -> T) -> T {
    scan(value, op).inclusive
}

/// Combines `initial` and the values of the threads before this one. See [`scan`].
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn exclusive_scan<T: Pod>(value: T, initial: T, op: impl Fn(T, T) -> T) -> T {
    scan(value, &op).exclusive.map_or(initial, |before| op(initial, before))
}

/// This thread's share of `0..end`, dealt out among the block: its rank, and every block size after that.
#[inline]
pub fn indices(end: usize) -> impl Iterator<Item = usize> + Clone {
    crate::views::Deal::within_block(end.min(isize::MAX as usize))
}
