//! The stages that the [batched](super::batched) and the [skinny](super::skinny) kernels share.
//!
//! Both are bound by memory, so they keep many bytes in flight and spend few instructions on each. A block
//! fetches a piece of each factor into a [`Panel`] of shared memory, and each thread multiplies from there
//! into a [`Tile`] of registers. Meanwhile the multiprocessor's other blocks are waiting for their pieces.
//!
//! Sizes are values, not types. The host lays the panels out, and works out each [`Divisor`].

mod divisor;
mod layout;
mod panel;
mod tile;

pub use divisor::Divisor;
use hip::Lanes;
use hip::prelude::*;
pub use layout::{Cut, Layout};
pub use panel::{Panel, Piece};
pub use tile::{Tile, Tiling};

use crate::product::Operand;
use crate::{Op, Scalar};

/// The threads of a block.
pub const THREADS: usize = 128;
/// The longest that a short side can be.
pub const SHORT: usize = 32;

/// The bytes of a block's panels, if so many blocks share a multiprocessor.
///
/// NVIDIA keeps 1 KiB for each block, and has 256 KiB that the L1 cache also uses. Fetches wait in the cache,
/// and slow down if it is left less than 60 KiB.
pub const fn room(blocks: usize) -> usize {
    let share = 192 / blocks - 1;
    1024 * if share < 44 { share } else { 44 }
}

/// A scalar of which a thread reads `V` from shared memory at once.
pub trait Packed<const V: usize>: Scalar + Lanes<V> {}

impl<T: Scalar + Lanes<V>, const V: usize> Packed<V> for T {}

/// The transposes of these real matrices.
pub fn transposed<T>(operand: Operand<T>) -> Operand<T> {
    Operand { op: if operand.op == Op::None { Op::Transpose } else { Op::None }, ..operand }
}

/// Turns a row and a column into a place along a line and a line, or back.
#[inline(always)]
fn stored<T, N>(operand: &Operand<T>, [row, column]: [N; 2]) -> [N; 2] {
    if operand.op == Op::None { [row, column] } else { [column, row] }
}

/// The slot so many bytes into the block's shared memory. Counting bytes saves a shift at each use.
#[inline(always)]
fn slot_at<T: Scalar>(bytes: u32) -> *const Slot<T> {
    shared!([T]).as_ptr().wrapping_byte_add(bytes as usize)
}
