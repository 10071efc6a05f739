//! What the lanes of a warp (on AMD, a wave) do together.
//!
//! Every lane that has not returned must reach the same operation. Reading from a lane that has
//! returned, or that a short block lacks, gives an unspecified value. So a reduction or a scan needs
//! every lane that the block has.

use bytemuck::Pod;

use crate::word::{self, Shuffle};
use crate::{block, target};

/// The number of lanes in a warp: 32 or 64. On a GPU it is a constant.
#[inline]
pub fn size() -> usize {
    target::warp_size()
}

/// This thread's number in its warp.
#[inline]
pub fn lane() -> usize {
    target::lane()
}

/// The `value` of lane `source % size()`.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn shuffle<T: Pod>(value: T, source: usize) -> T {
    word::shuffle(value, Shuffle::From(source as u32))
}

/// The `value` of the lane `delta` below this one, or this lane's own if there is none.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn shuffle_up<T: Pod>(value: T, delta: usize) -> T {
    let delta = if delta < size() { delta as u32 } else { 0 };
    word::shuffle(value, Shuffle::Up(delta))
}

/// The `value` of the lane `delta` above this one, or this lane's own if there is none.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn shuffle_down<T: Pod>(value: T, delta: usize) -> T {
    let delta = if delta < size() { delta as u32 } else { 0 };
    word::shuffle(value, Shuffle::Down(delta))
}

/// The `value` of lane `(lane() ^ mask) % size()`.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn shuffle_xor<T: Pod>(value: T, mask: usize) -> T {
    word::shuffle(value, Shuffle::Xor(mask as u32))
}

/// Waits for the other lanes, and shows each what the others wrote before it.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn sync() {
    target::warp_sync();
}

/// A mask with bit `i` set if lane `i` passes `true`.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn ballot(vote: bool) -> u64 {
    target::ballot(vote)
}

/// Whether some lane passes `true`.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn any(vote: bool) -> bool {
    ballot(vote) != 0
}

/// Whether every lane passes `true`.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn all(vote: bool) -> bool {
    !any(!vote)
}

/// A mask of the lanes whose `label` has the same lowest `bits` bits as this lane's.
///
/// It costs a ballot for each bit. All lanes pass the same `bits`; more than 32 count as 32.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn match_any(label: u32, bits: u32) -> u64 {
    let mut peers = ballot(true);
    let bits = bits.min(u32::BITS);
    for bit in (0..bits.div_ceil(2)).map(|pair| 2 * pair) {
        let next = if bit + 1 < bits { label & (2 << bit) } else { 0 };
        peers = target::keep_agreeing(peers, [label & (1 << bit), next]);
    }
    peers
}

/// How many lanes below this one have their bit set in `mask`.
#[inline]
pub fn count_below(mask: u64) -> usize {
    target::count_below(mask) as usize
}

/// Combines the lanes' values, and gives every lane the result.
///
/// `op` must be associative, but need not be commutative. It is applied as a balanced tree: to lanes 0
/// and 1, 2 and 3, and so on, and then to neighbouring results.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn reduce<T: Pod>(mut value: T, op: impl Fn(T, T) -> T) -> T {
    if !block::size().is_multiple_of(size()) {
        let first = block::rank() - lane();
        return reduce_first(block::size() - first, value, op);
    }
    for step in 0..size().ilog2() {
        value = in_order(step, value, shuffle_xor(value, 1 << step), &op);
    }
    value
}

/// [`reduce`] of the first `count` lanes. The others get an unspecified value, and never call `op`.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub(crate) fn reduce_first<T: Pod>(count: usize, mut value: T, op: impl Fn(T, T) -> T) -> T {
    let (lane, count) = (lane() as u32, count as u32);
    for step in 0..size().ilog2() {
        // Every lane of the neighbouring group has its result, but only the first is sure to exist.
        let source = (lane >> step ^ 1) << step;
        let other = shuffle(value, source as usize);
        if source.max(lane) < count {
            value = in_order(step, value, other, &op);
        }
    }
    value
}

/// Joins the results of two neighbouring groups of `1 << step` lanes.
#[inline(always)]
fn in_order<T>(step: u32, own: T, other: T, op: impl Fn(T, T) -> T) -> T {
    // With the operands written out, the choice folds away if `op` is a commutative instruction.
    if lane() & (1 << step) == 0 { op(own, other) } else { op(other, own) }
}

/// Combines the values of lanes 0 to this one, in a fixed order. `op` must be associative.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn inclusive_scan<T: Pod>(value: T, op: impl Fn(T, T) -> T) -> T {
    scan_first(size(), value, op)
}

/// [`inclusive_scan`] of the first `count` lanes. The others never call `op`.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub(crate) fn scan_first<T: Pod>(count: usize, mut value: T, op: impl Fn(T, T) -> T) -> T {
    for step in 0..size().ilog2() {
        let below = shuffle_up(value, 1 << step);
        if (1 << step..count).contains(&lane()) {
            value = op(below, value);
        }
    }
    value
}

/// Combines `initial` and the values of the lanes below this one. `op` must be associative.
#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
pub fn exclusive_scan<T: Pod>(value: T, initial: T, op: impl Fn(T, T) -> T) -> T {
    let below = shuffle_up(inclusive_scan(value, &op), 1);
    if lane() == 0 { initial } else { op(initial, below) }
}
