use super::deal::Deal;
use super::{Disjoint, FromRows, Rows, Whole};
use crate::Value;
use crate::abi::Need;

/// The chunks of a buffer that go to one thread or block.
struct Cut<'a, T> {
    buffer: Whole<'a, T>,
    width: usize,
    numbers: Deal,
}

impl<'a, T> Cut<'a, T> {
    #[inline]
    fn next(&mut self) -> Option<(usize, Whole<'a, T>)> {
        let number = self.numbers.next()?;
        // SAFETY: the rows just cover the buffer, so each starts inside it.
        unsafe {
            let first = number.unchecked_mul(self.width);
            Some((
                number,
                self.buffer.part(first, self.width.min(self.buffer.len.unchecked_sub(first))),
            ))
        }
    }
}

/// A kernel parameter: a buffer whose chunks are dealt out to the threads, as a [`Disjoint`]'s elements are.
///
/// Iterating yields each chunk's number and its elements. The last may be short. The host passes
/// `buffer.chunks_mut(len)`.
pub struct Chunks<'a, T>(Cut<'a, T>);

impl<'s, T: Value> FromRows<'s> for Chunks<'s, T> {
    type Element = T;

    #[inline]
    fn need(rows: Rows) -> Need {
        Need { threads: rows.height, ..Need::default() }
    }

    #[inline]
    unsafe fn from_rows(buffer: Whole<'s, T>, Rows { width, height }: Rows) -> Self {
        Self(Cut { buffer, width, numbers: Deal::to_threads(height).needed() })
    }
}

impl<'a, T> Iterator for Chunks<'a, T> {
    type Item = (usize, &'a mut [T]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (number, chunk) = self.0.next()?;
        // SAFETY: the chunk is this thread's alone, and comes once.
        Some((number, unsafe { std::slice::from_raw_parts_mut(chunk.start, chunk.len) }))
    }
}

/// A kernel parameter: a buffer whose chunks are dealt out to the blocks, such as a row for each.
///
/// Iterating yields each chunk's number, and its elements as a [`Disjoint`] among the block's threads.
/// All of them see the same chunks, so the loop may hold barriers. The host passes `buffer.chunks_mut(len)`.
pub struct BlockChunks<'a, T>(Cut<'a, T>);

impl<'s, T: Value> FromRows<'s> for BlockChunks<'s, T> {
    type Element = T;

    #[inline]
    fn need(rows: Rows) -> Need {
        Need { blocks: rows.height, ..Need::default() }
    }

    #[inline]
    unsafe fn from_rows(buffer: Whole<'s, T>, Rows { width, height }: Rows) -> Self {
        Self(Cut { buffer, width, numbers: Deal::to_blocks(height).needed() })
    }
}

impl<'a, T> Iterator for BlockChunks<'a, T> {
    type Item = (usize, Disjoint<'a, T>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (number, chunk) = self.0.next()?;
        let indices = Deal::within_block(chunk.len);
        // SAFETY: the chunk is this block's alone and comes once, and each thread has its own seat.
        Some((number, unsafe { Disjoint::new(chunk, indices) }))
    }
}
