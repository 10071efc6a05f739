//! Relative shuffles, for platforms that only shuffle by index.

use super::{lane, shuffle, warp_size};

#[inline]
pub fn shuffle_up(value: u32, delta: u32) -> u32 {
    let lane = lane() as u32;
    shuffle(value, lane.checked_sub(delta).unwrap_or(lane))
}

#[inline]
pub fn shuffle_down(value: u32, delta: u32) -> u32 {
    let lane = lane() as u32;
    shuffle(value, if lane + delta < warp_size() as u32 { lane + delta } else { lane })
}

#[inline]
pub fn shuffle_xor(value: u32, mask: u32) -> u32 {
    shuffle(value, lane() as u32 ^ mask)
}
