//! Where a thread is in its launch.

use crate::{Dim3, target};

/// This thread's position in its block.
#[inline]
pub fn thread_idx() -> Dim3 {
    target::thread_idx()
}

/// This block's position in the grid.
#[inline]
pub fn block_idx() -> Dim3 {
    target::block_idx()
}

/// The size of a block, in threads.
#[inline]
pub fn block_dim() -> Dim3 {
    target::block_dim()
}

/// The size of the grid, in blocks.
#[inline]
pub fn grid_dim() -> Dim3 {
    target::grid_dim()
}

/// This thread's position in the whole launch: `block_idx * block_dim + thread_idx` on each axis.
#[inline]
pub fn global_idx() -> Dim3 {
    target::global_idx()
}

/// Where a thread of a block of this size is in the whole launch.
#[inline(always)]
pub(crate) fn place(block: Dim3, size: Dim3, thread: Dim3) -> Dim3 {
    Dim3::new(block.x * size.x + thread.x, block.y * size.y + thread.y, block.z * size.z + thread.z)
}

/// A number below [`global_size`] that no other thread of the launch has, whatever its shape.
///
/// Threads are counted block by block. In a one-dimensional launch this is `global_idx().x`.
#[inline]
pub fn global_id() -> usize {
    target::global_id()
}

/// The number of threads in the launch.
#[inline]
pub fn global_size() -> usize {
    target::global_size()
}
