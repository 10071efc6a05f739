//! Reuses device memory in stream order.
//!
//! HIP has pools of its own, but on the emulator that we test with, HIP 7.2's fault on their first use,
//! or with virtual memory turned off hand a block to a second stream while the first still reads it.

use std::collections::HashMap;

use crate::backend::RawStream;

/// Blocks that have been freed. Work may still use them, so each serves only the stream that freed it.
#[derive(Default)]
pub(super) struct Pool {
    blocks: HashMap<(RawStream, usize), Vec<usize>>,
    bytes: usize,
}

impl Pool {
    /// The size to allocate, so that similar sizes share blocks. It is at most an eighth more.
    pub fn block_size(bytes: usize) -> usize {
        bytes.next_multiple_of((bytes.next_power_of_two() / 16).clamp(1, 2 << 20))
    }

    /// The size of all the blocks.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn put(&mut self, stream: RawStream, size: usize, address: usize) {
        self.blocks.entry((stream, size)).or_default().push(address);
        self.bytes += size;
    }

    pub fn take(&mut self, stream: RawStream, size: usize) -> Option<usize> {
        self.blocks.get_mut(&(stream, size))?.pop().inspect(|_| self.bytes -= size)
    }

    /// Each block, with the stream that may still use it.
    pub fn into_blocks(self) -> impl Iterator<Item = (RawStream, usize)> {
        self.blocks.into_iter().flat_map(|((stream, _), addresses)| {
            addresses.into_iter().map(move |address| (stream, address))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_serves_similar_sizes_on_its_own_stream_once() {
        let (mut pool, size) = (Pool::default(), Pool::block_size(1000));
        pool.put(RawStream(1), size, 0x100);
        assert_eq!(pool.take(RawStream(2), size), None);
        assert_eq!(pool.take(RawStream(1), Pool::block_size(1025)), None);
        assert_eq!(pool.take(RawStream(1), Pool::block_size(1010)), Some(0x100));
        assert_eq!((pool.take(RawStream(1), size), pool.bytes()), (None, 0));
    }
}
