//! What AMD and NVIDIA GPUs have in common.
//!
//! The compiler replaces each call to a `__hip_` function declared here, and links in those defined here.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{block_dim, block_idx, grid_dim, thread_idx};
use crate::Dim3;
use crate::abi::{Header, REPORT_WORDS};

unsafe extern "C" {
    safe fn __hip_header() -> *const Header;
    safe fn __hip_shared(size: usize, align: usize) -> *mut u8;
}

pub fn header() -> &'static Header {
    // SAFETY: it is the kernel's first parameter.
    unsafe { &*__hip_header() }
}

pub fn device_only() {}

#[inline(always)]
pub fn for_each_thread(thread: impl Fn()) {
    thread();
}

pub fn thread_rank() -> usize {
    let narrow = |Dim3 { x, y, z }| [x as u32, y as u32, z as u32];
    let ([x, y, z], [width, height, _]) = (narrow(thread_idx()), narrow(block_dim()));
    let rank = z.wrapping_mul(height).wrapping_add(y).wrapping_mul(width).wrapping_add(x);
    // SAFETY: the runtime allows no larger block.
    unsafe { std::hint::assert_unchecked(rank < 1024) };
    rank as usize
}

pub fn global_id() -> usize {
    let Dim3 { x, y, z } = block_dim();
    let threads = (x as u32).wrapping_mul(y as u32).wrapping_mul(z as u32) as usize;
    let (block, grid) = (block_idx(), grid_dim());
    let row = (block.z as u32).wrapping_mul(grid.y as u32).wrapping_add(block.y as u32) as usize;
    row.wrapping_mul(grid.x).wrapping_add(block.x).wrapping_mul(threads).wrapping_add(thread_rank())
}

pub fn global_size() -> usize {
    header().threads as usize
}

/// The compiler gives each instance of this function its own memory, before it inlines anything.
#[inline(never)]
pub fn shared<T, Site>() -> *mut u8 {
    __hip_shared(const { size_of::<T>() }, const { align_of::<T>() })
}

/// Every panic ends here, and the thread then returns from the kernel.
#[unsafe(no_mangle)]
extern "C" fn __hip_report(site: u32, words: &[u64; REPORT_WORDS]) {
    let header = header();
    // SAFETY: the runtime keeps both alive, and only the thread that wins the claim writes the report.
    unsafe {
        if AtomicU64::from_ptr(header.claim).swap(header.ticket, Relaxed) != header.ticket {
            let narrow = |Dim3 { x, y, z }| [x as u32, y as u32, z as u32];
            let report = &mut *header.report;
            (report.ticket, report.site) = (header.ticket, site.into());
            (report.block, report.thread) = (narrow(block_idx()), narrow(thread_idx()));
            report.words = *words;
        }
    }
}

/// Slices of integers are compared through this.
#[unsafe(no_mangle)]
unsafe extern "C" fn __hip_memcmp(left: *const u8, right: *const u8, len: usize) -> i32 {
    // SAFETY: as in C, both hold `len` bytes.
    let difference = |i| unsafe { i32::from(left.add(i).read()) - i32::from(right.add(i).read()) };
    (0..len).map(difference).find(|&difference| difference != 0).unwrap_or(0)
}
