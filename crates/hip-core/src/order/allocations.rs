//! The memory behind one device's buffers.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut, Range};

use super::History;
use super::pool::Pool;
use crate::backend::Memory;

const HINTS: usize = 64;

/// Memory as the driver gave it.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub memory: Memory,
    pub start: usize,
    pub bytes: usize,
}

/// A buffer's memory, held by its owners and by each use in flight.
pub(crate) struct Allocation {
    /// The buffer's bytes. Empty once it has no owner, when another buffer may get them.
    pub buffer: Range<usize>,
    /// The buffer, and the graphs that use it. Together they have one hold.
    pub owners: usize,
    holders: usize,
    pub history: History,
    /// None once it is given up, and for memory that other code will free.
    block: Option<Block>,
    /// The lane that allocated it.
    home: usize,
}

/// Numbered allocations. The ledger's lock covers them, so that a launch takes no other.
pub(crate) struct Allocations {
    /// None on the CPU.
    pub pool: Option<Pool>,
    /// Blocks that nothing uses. They are freed once the ledger is unlocked, since that can block.
    pub unfreed: Vec<Block>,
    entries: Vec<Allocation>,
    vacant: Vec<usize>,
    /// The number of each live buffer, by its address.
    live: BTreeMap<usize, usize>,
    /// What recent searches found, by a hash of the address.
    hints: [u32; HINTS],
}

impl Allocations {
    pub fn new(pool: Option<Pool>) -> Self {
        Self {
            pool,
            unfreed: Vec::new(),
            entries: Vec::new(),
            vacant: Vec::new(),
            live: BTreeMap::new(),
            hints: [0; HINTS],
        }
    }

    /// Adds a buffer that has one owner, and takes over the block that `home` has allocated for it.
    pub fn insert(&mut self, buffer: Range<usize>, block: Option<Block>, home: usize) {
        let (start, history) = (buffer.start, History::default());
        let allocation = Allocation { buffer, owners: 1, holders: 1, history, block, home };
        let number = self.vacant.pop().unwrap_or(self.entries.len());
        match self.entries.get_mut(number) {
            Some(vacant) => *vacant = allocation,
            None => self.entries.push(allocation),
        }
        self.live.insert(start, number);
    }

    /// Forgets a buffer that has no owner, and passes the owners' hold to the caller.
    pub fn remove(&mut self, number: usize) {
        let buffer = std::mem::take(&mut self[number].buffer);
        self.live.remove(&buffer.start);
    }

    /// The live buffer that has a byte at this address, unless it is another device's.
    #[inline]
    pub fn find(&mut self, address: usize) -> Option<usize> {
        let hint = crate::bucket(address, HINTS);
        let number = self.hints[hint] as usize;
        if self.contains(number, address) { Some(number) } else { self.search(address, hint) }
    }

    #[cold]
    fn search(&mut self, address: usize, hint: usize) -> Option<usize> {
        let (_, &number) = self.live.range(..=address).next_back()?;
        self.hints[hint] = number as u32;
        self.contains(number, address).then_some(number)
    }

    fn contains(&self, number: usize, address: usize) -> bool {
        self.entries.get(number).is_some_and(|entry| entry.buffer.contains(&address))
    }

    pub fn hold(&mut self, number: usize) {
        self[number].holders += 1;
    }

    /// Gives up one hold. The last frees the memory.
    ///
    /// # Safety
    /// The hold must be the caller's, and any work that needed it must be over.
    #[inline]
    pub unsafe fn let_go(&mut self, number: usize) {
        self[number].holders -= 1;
        if self[number].holders == 0 {
            // SAFETY: the buffer is gone, and so is every operation that used it.
            unsafe { self.reuse_behind(number, self[number].home) };
            self.unfreed.extend(self.entries[number].block.take());
            self[number].history = History::default();
            self.vacant.push(number);
        }
    }

    /// Lets a lane's later work have the memory, if it is of the kind that is pooled.
    ///
    /// # Safety
    /// That work must come after every use.
    pub unsafe fn reuse_behind(&mut self, number: usize, lane: usize) {
        let is_pooled = |block: &mut Block| block.memory == Memory::Device;
        if let Some(pool) = &mut self.pool
            && let Some(block) = self.entries[number].block.take_if(is_pooled)
        {
            pool.put(lane, block);
        }
    }
}

impl Index<usize> for Allocations {
    type Output = Allocation;

    fn index(&self, number: usize) -> &Allocation {
        &self.entries[number]
    }
}

impl IndexMut<usize> for Allocations {
    fn index_mut(&mut self, number: usize) -> &mut Allocation {
        &mut self.entries[number]
    }
}
