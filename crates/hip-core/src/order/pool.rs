//! Reuses device memory in stream order, with no call to the driver.

use std::collections::HashMap;

use super::{Block, Ledger};
use crate::backend::{Driver, Memory};
use crate::properties::Properties;
use crate::trace::note;
use crate::{Device, Result};

/// What the pool may keep above a driver that has one too, which splits and joins blocks as this cannot.
const LIMIT_ABOVE_A_POOL: usize = 256 << 20;

/// Blocks that have been given up. Work may still use them, so each is kept for the lane of that work.
pub(crate) struct Pool {
    /// By lane and size.
    blocks: HashMap<(usize, usize), Vec<usize>>,
    bytes: usize,
    /// Beyond this size it is emptied before more is allocated, to leave room for other libraries.
    limit: usize,
    /// Where a miss is cheap, exact sizes let the vendor's tools see each access out of bounds.
    rounds: bool,
}

impl Pool {
    pub(super) fn new(driver: &dyn Driver, properties: &Properties) -> Option<Self> {
        let rounds = driver.pool().is_none();
        let limit = if rounds { properties.limits.memory_bytes / 4 } else { LIMIT_ABOVE_A_POOL };
        driver.gpu().map(|_| Self { blocks: HashMap::new(), bytes: 0, limit, rounds })
    }

    /// The size to allocate, so that similar sizes share blocks. It is at most an eighth more.
    pub fn block_size(&self, bytes: usize) -> usize {
        let step = if self.rounds { bytes.next_power_of_two() / 16 } else { 1 };
        bytes.next_multiple_of(step.clamp(1, 2 << 20))
    }

    pub fn is_full(&self) -> bool {
        self.bytes > self.limit
    }

    pub(super) fn put(&mut self, lane: usize, block: Block) {
        self.blocks.entry((lane, block.bytes)).or_default().push(block.start);
        self.bytes += block.bytes;
    }

    fn take(&mut self, lane: usize, size: usize) -> Option<usize> {
        self.blocks.get_mut(&(lane, size))?.pop().inspect(|_| self.bytes -= size)
    }

    /// Each block, with the lane that may still use it.
    fn take_all(&mut self) -> Vec<(usize, Block)> {
        self.bytes = 0;
        let lists = self.blocks.drain().flat_map(|((lane, bytes), starts)| {
            let block = move |start| (lane, Block { memory: Memory::Device, start, bytes });
            starts.into_iter().map(block)
        });
        lists.collect()
    }
}

impl Ledger {
    /// A block that a lane can use at once: its own, or one of a lane with no work in flight.
    pub fn take_block(&mut self, lane: usize, size: usize) -> Option<usize> {
        let pool = self.allocations.pool.as_mut()?;
        let idle = (0..self.lanes.len()).filter(|&other| self.lanes[other].outcomes.is_empty());
        [lane].into_iter().chain(idle).find_map(|lane| pool.take(lane, size))
    }
}

impl Device {
    /// Hands the pool's blocks to the driver.
    pub(crate) fn empty_pool(&self) -> Result<()> {
        let mut ledger = self.ledger();
        let blocks = ledger.allocations.pool.as_mut().map(Pool::take_all).unwrap_or_default();
        note!(MEM, "emptying the pool of {} blocks", blocks.len());
        if let Some(pool) = self.driver().pool() {
            // SAFETY: only earlier work of its lane can use a block.
            return blocks.into_iter().try_for_each(|(lane, block)| unsafe {
                pool.free_in_order(ledger.lanes[lane].stream, block.start)
            });
        }
        drop(ledger);
        self.drain_all()?;
        let mut ledger = self.ledger();
        ledger.allocations.unfreed.extend(blocks.into_iter().map(|(_, block)| block));
        self.unlock_and_free(ledger);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_serves_similar_sizes_on_its_own_lane_once() {
        let mut pool = Pool { blocks: HashMap::new(), bytes: 0, limit: 0, rounds: true };
        let [size, similar, larger] = [1000, 1010, 1025].map(|bytes| pool.block_size(bytes));
        pool.put(1, Block { memory: Memory::Device, start: 0x100, bytes: size });
        assert!(pool.is_full());
        assert_eq!((pool.take(2, size), pool.take(1, larger)), (None, None));
        assert_eq!(pool.take(1, similar), Some(0x100));
        assert_eq!((pool.take(1, size), pool.is_full()), (None, false));
    }
}
