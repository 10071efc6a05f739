//! What AMD and NVIDIA GPUs have in common.
//!
//! The compiler replaces each call to a `__hip_` function declared here, and links in those defined here.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};

use super::{hardware_block_dim, hardware_block_idx, hardware_grid_dim, hardware_thread_idx};
use crate::abi::{Header, Kernel, NARROW_BLOCKS, PRINTS, Pointers, Printer, REPORT_WORDS};
use crate::{Dim3, Scope, Slot};

unsafe extern "C" {
    /// Whether this is the version of the kernel for small sizes.
    #[link_name = "__hip_is_narrow"]
    pub safe fn is_narrow() -> bool;
    /// The same, and makes that version serve only launches in one dimension.
    #[link_name = "__hip_is_flat"]
    pub safe fn is_flat() -> bool;
    /// Whether the way in which `x` is worked out shows that it cannot be subnormal.
    #[link_name = "__hip_is_never_subnormal"]
    pub safe fn is_never_subnormal(x: f32) -> bool;
    /// Returns `threads`, or the constant that a narrow version takes it for.
    safe fn __hip_block_size(threads: u32, axis: u32) -> u32;
    safe fn __hip_within(value: u32, start: u32, end: u32) -> u32;
    safe fn __hip_fence(variant: u32);
    safe fn __hip_header() -> *const Header;
    safe fn __hip_shared(size: usize, align: usize) -> *mut u8;
    safe fn __hip_variable(key: u64, align: usize, constant: bool) -> *mut u8;
    safe fn __hip_launch_shared(align: usize) -> *mut u8;
}

pub fn header() -> &'static Header {
    // SAFETY: it is the kernel's first parameter.
    unsafe { &*__hip_header() }
}

pub fn device_only() {}

#[inline(always)]
pub fn for_each_thread(kernel: &impl Kernel, buffers: *const *mut u8) {
    kernel.run(&Pointers::new(buffers));
}

#[inline(always)]
pub fn is_probing() -> bool {
    false
}

pub fn thread_idx() -> Dim3 {
    within(hardware_thread_idx(), 0, 1024).into()
}

pub fn block_dim() -> Dim3 {
    let [x, y, z] = within(hardware_block_dim(), 1, 1025);
    [__hip_block_size(x, 0), __hip_block_size(y, 1), __hip_block_size(z, 2)].into()
}

pub fn block_idx() -> Dim3 {
    bounded(hardware_block_idx(), 0)
}

pub fn grid_dim() -> Dim3 {
    bounded(hardware_grid_dim(), 1)
}

/// The runtime launches a narrow version on no larger grid.
fn bounded(blocks: [u32; 3], least: u32) -> Dim3 {
    if is_narrow() { within(blocks, least, NARROW_BLOCKS as u32) } else { blocks }.into()
}

/// Tells the optimiser constant bounds on values that are fresh from a register or a parameter.
fn within([x, y, z]: [u32; 3], start: u32, end: u32) -> [u32; 3] {
    [__hip_within(x, start, end), __hip_within(y, start, end), __hip_within(z, start, end)]
}

pub fn thread_rank() -> usize {
    let ([x, y, z], [width, height, _]) = (hardware_thread_idx(), hardware_block_dim());
    let rank = z.wrapping_mul(height).wrapping_add(y).wrapping_mul(width).wrapping_add(x);
    // No block is larger, and saying so spares bounds checks.
    rank as usize % 1024
}

#[inline]
pub fn global_idx() -> Dim3 {
    crate::index::place(block_idx(), block_dim(), thread_idx())
}

pub fn global_id() -> usize {
    if is_flat() {
        return block_idx().x * block_dim().x + thread_idx().x;
    }
    let Dim3 { x, y, z } = block_dim();
    let threads = (x as u32).wrapping_mul(y as u32).wrapping_mul(z as u32) as usize;
    let (block, grid) = (block_idx(), grid_dim());
    let row = (block.z as u32).wrapping_mul(grid.y as u32).wrapping_add(block.y as u32) as usize;
    row.wrapping_mul(grid.x).wrapping_add(block.x).wrapping_mul(threads).wrapping_add(thread_rank())
}

pub fn global_size() -> usize {
    if is_flat() { grid_dim().x * block_dim().x } else { header().threads as usize }
}

/// The compiler gives each instance of this function its own memory, before it inlines anything.
#[inline(never)]
pub fn shared<T, Site>() -> *mut u8 {
    __hip_shared(const { size_of::<T>() }, const { align_of::<T>() })
}

/// The start and size of the block's launch-sized shared memory.
pub fn launch_shared<T>() -> (*mut u8, usize) {
    let bytes = __hip_within(header().shared_bytes, 0, 1 << 24);
    (__hip_launch_shared(const { align_of::<T>() }), bytes as usize)
}

/// The number by which the compiler's `atomics` module knows an ordering and a scope.
#[inline(always)]
pub fn variant(ordering: Ordering, scope: Scope) -> u32 {
    let ordering = match ordering {
        Relaxed => 0,
        Acquire => 1,
        Release => 2,
        AcqRel => 3,
        _ => 4,
    };
    ordering * 3 + scope as u32
}

pub fn fence(ordering: Ordering, scope: Scope) {
    __hip_fence(variant(ordering, scope));
}

/// Whether some thread of this launch has panicked. The compiler looks for it by this name.
#[inline(never)]
#[unsafe(export_name = "__hip_has_failed")]
pub fn has_failed() -> bool {
    // SAFETY: the runtime keeps the word alive, and kernels reach it only atomically.
    let claim = unsafe { &*(&raw mut (*header().flags).claim).cast::<Slot<u64>>() };
    claim.atomic_load() == header().ticket
}

/// The word that the blocks of a cooperative launch meet at.
pub fn grid_arrivals() -> Option<&'static Slot<u32>> {
    // SAFETY: as in `has_failed`.
    header().cooperative.then(|| unsafe { &*(&raw mut (*header().flags).arrivals).cast() })
}

/// The address of a device variable. The compiler makes it a parameter of the kernel.
pub fn variable<T, const KEY: u64, const CONSTANT: bool>() -> *mut T {
    __hip_variable(KEY, const { align_of::<T>() }, CONSTANT).cast()
}

/// Starts a print, and returns where its words go, or null if it is dropped.
#[unsafe(no_mangle)]
extern "C" fn __hip_start_print(printer: &Printer, site: u32) -> *mut u64 {
    // SAFETY: the runtime keeps both alive, and a place in the ring belongs to one number up to `last`.
    unsafe {
        let number = AtomicU64::from_ptr(printer.count).fetch_add(1, Relaxed).wrapping_add(1);
        if number > printer.last {
            return std::ptr::null_mut();
        }
        let print = printer.ring.add((number % PRINTS) as usize);
        ((*print).number, (*print).site) = (number, site.into());
        (&raw mut (*print).words).cast()
    }
}

/// Every panic ends here, and the thread then returns from the kernel.
#[unsafe(no_mangle)]
extern "C" fn __hip_report(header: &Header, site: u32, words: &[u64; REPORT_WORDS]) {
    // SAFETY: the runtime keeps both alive, and only the thread that wins the claim writes the report.
    unsafe {
        if AtomicU64::from_ptr(&raw mut (*header.flags).claim).swap(header.ticket, Relaxed)
            != header.ticket
        {
            let report = &mut *header.report;
            (report.ticket, report.site) = (header.ticket, site.into());
            (report.block, report.thread) = (hardware_block_idx(), hardware_thread_idx());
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
