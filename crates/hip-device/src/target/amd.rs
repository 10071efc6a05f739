//! The primitives on AMD GPUs.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::gpu::{fence, header};
pub use super::relative::*;
use crate::{Scope, shared};

unsafe extern "unadjusted" {
    #[link_name = "llvm.amdgcn.workitem.id.x"]
    safe fn workitem_x() -> u32;
    #[link_name = "llvm.amdgcn.workitem.id.y"]
    safe fn workitem_y() -> u32;
    #[link_name = "llvm.amdgcn.workitem.id.z"]
    safe fn workitem_z() -> u32;
    #[link_name = "llvm.amdgcn.workgroup.id.x"]
    safe fn workgroup_x() -> u32;
    #[link_name = "llvm.amdgcn.workgroup.id.y"]
    safe fn workgroup_y() -> u32;
    #[link_name = "llvm.amdgcn.workgroup.id.z"]
    safe fn workgroup_z() -> u32;
    #[link_name = "llvm.amdgcn.mbcnt.lo"]
    safe fn count_below_low(mask: u32, base: u32) -> u32;
    #[link_name = "llvm.amdgcn.mbcnt.hi"]
    safe fn count_below_high(mask: u32, base: u32) -> u32;
    #[link_name = "llvm.amdgcn.s.barrier"]
    safe fn s_barrier();
    #[link_name = "llvm.amdgcn.ds.bpermute"]
    safe fn ds_bpermute(byte: u32, value: u32) -> u32;
    #[link_name = "llvm.amdgcn.ballot.i64"]
    pub safe fn ballot(vote: bool) -> u64;
    #[link_name = "llvm.amdgcn.wave.barrier"]
    safe fn wave_barrier();
    #[link_name = "llvm.readcyclecounter"]
    pub safe fn cycles() -> u64;
    #[link_name = "llvm.readsteadycounter"]
    pub safe fn steady_clock() -> u64;
}

unsafe extern "C" {
    safe fn __hip_warp_size() -> u32;
    safe fn __hip_warp_release();
    safe fn __hip_warp_acquire();
    safe fn __hip_sleep_64_cycles();
}

pub fn hardware_thread_idx() -> [u32; 3] {
    [workitem_x(), workitem_y(), workitem_z()]
}

pub fn hardware_block_idx() -> [u32; 3] {
    [workgroup_x(), workgroup_y(), workgroup_z()]
}

pub fn hardware_block_dim() -> [u32; 3] {
    header().block
}

pub fn hardware_grid_dim() -> [u32; 3] {
    header().grid
}

pub fn warp_size() -> usize {
    __hip_warp_size() as usize
}

pub fn count_below(mask: u64) -> u32 {
    let low = count_below_low(mask as u32, 0);
    if warp_size() == 64 { count_below_high((mask >> 32) as u32, low) } else { low }
}

pub fn lane() -> usize {
    count_below(u64::MAX) as usize % warp_size()
}

pub fn barrier() {
    fence(Release, Scope::Block);
    s_barrier();
    fence(Acquire, Scope::Block);
}

pub fn shuffle(value: u32, source: u32) -> u32 {
    ds_bpermute(source % __hip_warp_size() * 4, value)
}

/// No instruction does this. Any thread may have returned, so none has a fixed duty.
pub fn barrier_count(vote: bool) -> u32 {
    let (count, votes) = (shared!(u32), ballot(vote));
    count.set(0);
    barrier();
    if vote && count_below(votes) == 0 {
        count.atomic(Relaxed, Scope::Block).fetch_add(votes.count_ones());
    }
    barrier();
    let total = count.get();
    barrier();
    total
}

pub fn warp_sync() {
    __hip_warp_release();
    wave_barrier();
    __hip_warp_acquire();
}

pub fn pause() {
    __hip_sleep_64_cycles();
}

pub fn nap(nanoseconds: u32) {
    (0..nanoseconds / 32).for_each(|_| pause());
}
