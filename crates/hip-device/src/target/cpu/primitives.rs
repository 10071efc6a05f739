//! The primitives on the CPU.

use std::alloc::Layout;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, cast};

use super::arena;
use super::fibers::{self, Wait};
use super::thread::{CURRENT, Current, position};
use crate::Dim3;
pub use crate::target::relative::*;

/// Panics outside a kernel. The compiler also refuses host code from which it sees a path to here.
#[inline]
#[track_caller]
pub fn device_only() {
    #[cold]
    #[track_caller]
    fn called_from_host() -> ! {
        panic!("a device function was called from host code: only a kernel can call it")
    }
    if !CURRENT.with(|current| current.in_kernel.get()) {
        called_from_host();
    }
}

#[inline]
fn current<R>(read: impl FnOnce(&Current) -> R) -> R {
    device_only();
    CURRENT.with(read)
}

/// Runs the current thread, and those after it for as long as none has had to wait.
#[inline(always)]
pub fn for_each_thread(thread: impl Fn()) {
    CURRENT.with(|current| {
        for rank in current.thread_rank.get()..current.block_dim.get().volume() {
            current.thread_rank.set(rank);
            thread();
            if current.has_waited.get() {
                break;
            }
        }
    });
}

#[inline]
pub fn is_flat() -> bool {
    false
}

#[inline]
pub fn thread_rank() -> usize {
    current(|current| current.thread_rank.get())
}

#[inline]
pub fn thread_idx() -> Dim3 {
    position(thread_rank(), block_dim())
}

#[inline]
pub fn block_idx() -> Dim3 {
    current(|current| current.block_idx.get())
}

#[inline]
pub fn block_dim() -> Dim3 {
    current(|current| current.block_dim.get())
}

#[inline]
pub fn grid_dim() -> Dim3 {
    current(|current| current.grid_dim.get())
}

#[inline]
pub fn global_id() -> usize {
    current(|current| current.first_id.get() + current.thread_rank.get())
}

#[inline]
pub fn global_size() -> usize {
    current(|current| current.global_size.get())
}

#[inline]
pub fn warp_size() -> usize {
    current(|current| current.warp_size.get())
}

#[inline]
pub fn lane() -> usize {
    thread_rank() & (warp_size() - 1)
}

#[inline]
pub fn barrier() {
    device_only();
    fibers::wait(Wait::Barrier);
}

#[inline]
pub fn shuffle(value: u32, source: u32) -> u32 {
    let source = source as usize & (warp_size() - 1);
    fibers::wait(Wait::Warp(value));
    fibers::exchanged(source)
}

#[inline]
pub fn shared<T, Site>() -> *mut u8 {
    device_only();
    arena::place(typeid::of::<(T, Site)>(), Layout::new::<T>())
}

#[inline]
#[expect(clippy::extra_unused_type_parameters, reason = "a GPU aligns for the type")]
pub fn launch_shared<T>() -> (*mut u8, usize) {
    let bytes = current(|current| current.shared_bytes.get());
    let layout = Layout::from_size_align(bytes, crate::abi::LAUNCH_SHARED_ALIGN);
    (arena::place(typeid::of::<()>(), layout.expect("the launch was validated")), bytes)
}

#[inline]
pub unsafe fn atomic_update<T: Pod>(place: *mut T, update: impl Fn(T) -> T) -> T {
    // SAFETY: the caller passes a valid, aligned place of one of these two sizes.
    unsafe {
        if size_of::<T>() == 4 {
            let place = AtomicU32::from_ptr(place.cast());
            cast(place.update(Relaxed, Relaxed, |old| cast(update(cast(old)))))
        } else {
            let place = AtomicU64::from_ptr(place.cast());
            cast(place.update(Relaxed, Relaxed, |old| cast(update(cast(old)))))
        }
    }
}
