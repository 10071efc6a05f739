//! The asynchronous copies, barriers and matrix instructions of NVIDIA's Hopper GPUs.
//!
//! [`wgmma`] and the register limits need `#[hip::kernel(arch = "sm_90a")]`. The rest also works in a
//! portable kernel, behind [`sm_at_least::<90>()`](crate::arch::sm_at_least). Any other use is a build
//! error, or on the CPU a panic.

#![cfg_attr(not(target_arch = "nvptx64"), allow(unused, reason = "the assembly is left out"))]

/// Inline PTX that needs the architecture `sm_90` or `sm_90a`.
macro_rules! ptx {
    ($arch:ident, $($assembly:tt)*) => {{
        $crate::hopper::needs::$arch();
        #[cfg(target_arch = "nvptx64")]
        std::arch::asm!($($assembly)*);
    }};
}

pub mod bulk;
mod mbarrier;
mod swizzled;
mod tensor_map;
pub mod wgmma;

pub use mbarrier::Mbarrier;
pub use swizzled::Swizzled;
pub use tensor_map::TensorMap;

use crate::{bf16, block, warp};

/// The number of threads in a warpgroup, which is four consecutive warps.
pub const WARPGROUP: usize = 128;

/// The number of this thread's warpgroup in its block. Every lane of the warp must call it.
#[inline(always)]
pub fn warpgroup() -> usize {
    // The shuffle shows the assembler that a warp never splits over this.
    warp::shuffle((block::rank() / WARPGROUP) as u32, 0) as usize % (1024 / WARPGROUP)
}

/// Orders this thread's ordinary accesses to shared memory before later bulk copies and `wgmma`s.
///
/// Each thread that wrote calls this, and then the barrier after which the copy or product starts.
#[inline(always)]
pub fn fence_async_proxy() {
    // SAFETY: a fence changes no memory.
    unsafe { ptx!(sm_90, "fence.proxy.async.shared::cta;") }
}

/// Rounds two values to `bf16` in one instruction, which is several times as fast as rounding each.
#[inline(always)]
pub fn round_pair([low, high]: [f32; 2]) -> [bf16; 2] {
    let mut pair = 0_u32;
    // SAFETY: it only computes.
    unsafe {
        ptx!(
            sm_90,
            "cvt.rn.bf16x2.f32 {}, {}, {};",
            out(reg32) pair,
            in(reg32) high,
            in(reg32) low,
            options(pure, nomem),
        );
    }
    bytemuck::cast(pair)
}

/// Lowers each thread of the warpgroup to `COUNT` registers, and gives the rest to the block.
///
/// # Safety
/// The whole warpgroup must call it, and have at least so many. The kernel must set `max_threads` and
/// `min_blocks`, which decide how many it starts with.
#[inline(always)]
pub unsafe fn release_registers<const COUNT: u32>() {
    // SAFETY: the caller's duty.
    unsafe { ptx!(sm_90a, "setmaxnreg.dec.sync.aligned.u32 {};", const register_count(COUNT)) }
}

/// Raises each thread of the warpgroup to `COUNT` registers, once others have released them.
///
/// # Safety
/// As for [`release_registers`], but it must have at most so many. The block must release enough, before
/// anything in those warpgroups can panic.
#[inline(always)]
pub unsafe fn acquire_registers<const COUNT: u32>() {
    // SAFETY: the caller's duty.
    unsafe { ptx!(sm_90a, "setmaxnreg.inc.sync.aligned.u32 {};", const register_count(COUNT)) }
}

const fn register_count(count: u32) -> u32 {
    let is_valid = 24 <= count && count <= 256 && count.is_multiple_of(8);
    assert!(is_valid, "a number of registers must be a multiple of 8, from 24 to 256");
    count
}

/// Where something in shared memory lies within it.
#[inline(always)]
pub(crate) fn shared_address<T: ?Sized>(place: &T) -> u32 {
    unsafe extern "C" {
        safe fn __hip_shared_address(place: *const u8) -> u32;
    }
    cfg_select! {
        target_arch = "nvptx64" => __hip_shared_address(std::ptr::from_ref(place).cast()),
        _ => 0,
    }
}

/// The compiler defines those that the architecture meets, and reports a call to any other.
mod needs {
    macro_rules! architectures {
        ($($arch:ident)*) => {$(
            #[inline(always)]
            pub fn $arch() {
                unsafe extern "C" {
                    #[link_name = concat!("__hip_needs.", stringify!($arch))]
                    safe fn marker();
                }
                crate::target::device_only();
                cfg_select! {
                    hip_device => marker(),
                    _ => panic!(concat!("the CPU cannot run an instruction of ", stringify!($arch))),
                }
            }
        )*};
    }

    architectures!(sm_90 sm_90a);
}
