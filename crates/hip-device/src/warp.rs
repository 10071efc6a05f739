//! What the lanes of a warp (on AMD, a wave) do together.
//!
//! Every lane that has not returned must reach the same operation. Reading from a lane that has
//! returned, or that a short block lacks, gives an unspecified value.

use bytemuck::Pod;

use crate::{target, word};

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
pub fn shuffle<T: Pod>(value: T, source: usize) -> T {
    word::map(value, |word| target::shuffle(word, source as u32))
}

/// The `value` of the lane `delta` below this one, or this lane's own if there is none.
#[inline]
pub fn shuffle_up<T: Pod>(value: T, delta: usize) -> T {
    let delta = if delta < size() { delta as u32 } else { 0 };
    word::map(value, |word| target::shuffle_up(word, delta))
}

/// The `value` of the lane `delta` above this one, or this lane's own if there is none.
#[inline]
pub fn shuffle_down<T: Pod>(value: T, delta: usize) -> T {
    let delta = if delta < size() { delta as u32 } else { 0 };
    word::map(value, |word| target::shuffle_down(word, delta))
}

/// The `value` of lane `(lane() ^ mask) % size()`.
#[inline]
pub fn shuffle_xor<T: Pod>(value: T, mask: usize) -> T {
    word::map(value, |word| target::shuffle_xor(word, mask as u32))
}
