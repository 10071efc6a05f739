//! The primitives on AMD GPUs.

use super::gpu::header;
pub use super::relative::*;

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
}

unsafe extern "C" {
    safe fn __hip_warp_size() -> u32;
    safe fn __hip_block_release();
    safe fn __hip_block_acquire();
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

pub fn lane() -> usize {
    let low = count_below_low(u32::MAX, 0);
    let lane = if warp_size() == 64 { count_below_high(u32::MAX, low) } else { low };
    lane as usize % warp_size()
}

pub fn barrier() {
    __hip_block_release();
    s_barrier();
    __hip_block_acquire();
}

pub fn shuffle(value: u32, source: u32) -> u32 {
    ds_bpermute(source % __hip_warp_size() * 4, value)
}
