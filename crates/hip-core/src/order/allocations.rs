//! The memory behind one device's buffers.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut, Range};

use super::History;
use crate::backend::{Driver, RawStream};

const HINTS: usize = 64;

/// A block of device memory, held by its buffer and by each use in flight.
pub(crate) struct Allocation {
    /// The buffer's bytes. Empty once it is dropped, when another buffer may get them.
    buffer: Range<usize>,
    holders: usize,
    pub history: History,
    /// The driver's block, until it is freed.
    block: Option<Range<usize>>,
    /// The stream that allocated it.
    home: RawStream,
}

/// Numbered allocations. The ledger's lock covers them, so that a launch takes no other.
pub(crate) struct Allocations {
    driver: &'static dyn Driver,
    entries: Vec<Allocation>,
    vacant: Vec<usize>,
    /// The number of each live buffer, by its address.
    live: BTreeMap<usize, usize>,
    /// What recent searches found, by a hash of the address.
    hints: [u32; HINTS],
}

impl Allocations {
    pub fn new(driver: &'static dyn Driver) -> Self {
        Self {
            driver,
            entries: Vec::new(),
            vacant: Vec::new(),
            live: BTreeMap::new(),
            hints: [0; HINTS],
        }
    }

    /// Takes over a block that `home` has allocated, for a buffer from `start` to its end.
    pub fn insert(&mut self, home: RawStream, block: Range<usize>, start: usize) {
        let (buffer, history) = (start..block.end, History::default());
        let allocation = Allocation { buffer, holders: 1, history, block: Some(block), home };
        let number = self.vacant.pop().unwrap_or(self.entries.len());
        match self.entries.get_mut(number) {
            Some(vacant) => *vacant = allocation,
            None => self.entries.push(allocation),
        }
        self.live.insert(start, number);
    }

    /// Forgets the buffer at `start`, and passes its hold to the caller.
    pub fn remove(&mut self, start: usize) -> usize {
        let number = self.live.remove(&start).expect("a buffer is in its device's map");
        self[number].buffer = 0..0;
        number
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
            unsafe { self.free(number, self[number].home) };
            self[number].history = History::default();
            self.vacant.push(number);
        }
    }

    /// # Safety
    /// Every use must be over by the time that the driver frees the memory.
    pub unsafe fn free(&mut self, number: usize, stream: RawStream) {
        if let Some(block) = self[number].block.take() {
            // SAFETY: the caller's duty. A device too broken to free says so at its next call.
            let _ = unsafe { self.driver.free(stream, block.start, block.len()) };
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
