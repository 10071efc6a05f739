//! Warp operations made of simpler ones, for platforms that have nothing better.

use super::{ballot, lane, shuffle, warp_size};

#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn shuffle_up(value: u32, delta: u32) -> u32 {
    let lane = lane() as u32;
    shuffle(value, lane.checked_sub(delta).unwrap_or(lane))
}

#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn shuffle_down(value: u32, delta: u32) -> u32 {
    let lane = lane() as u32;
    shuffle(value, if lane + delta < warp_size() as u32 { lane + delta } else { lane })
}

#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn shuffle_xor(value: u32, mask: u32) -> u32 {
    shuffle(value, lane() as u32 ^ mask)
}

/// Those of `lanes` whose two `labels` are zero just where this lane's are.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn keep_agreeing(mut lanes: u64, labels: [u32; 2]) -> u64 {
    for label in labels {
        let votes = ballot(label != 0);
        lanes &= if label != 0 { votes } else { !votes };
    }
    lanes
}
