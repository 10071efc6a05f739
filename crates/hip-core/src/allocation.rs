//! Gets and gives back the memory behind buffers, and finds a slice's device from its address.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::RwLock;

use crate::backend::{ALIGNMENT, Memory, RawStream};
use crate::order::{Block, Span};
use crate::trace::note;
use crate::{Device, Error, Result, Stream, traced, unpoisoned};

/// The end and the device of each live buffer, by its start. All devices share one address space.
/// It changes only under that device's ledger.
static BUFFERS: RwLock<BTreeMap<usize, (usize, Device)>> = RwLock::new(BTreeMap::new());

/// A share in owning a buffer's memory.
pub(crate) struct Hold {
    device: Device,
    start: usize,
}

impl Hold {
    /// Another share in the buffer of a borrowed slice that is not empty.
    pub fn of(device: &Device, span: &Span) -> Result<Self> {
        let mut ledger = device.ledger();
        let number = ledger.find(device, span)?;
        let allocation = &mut ledger.allocations[number];
        allocation.owners += 1;
        Ok(Self { device: device.clone(), start: allocation.buffer.start })
    }

    /// The first share in some memory, unless a live buffer has part of it.
    pub fn first(
        device: &Device,
        buffer: Range<usize>,
        block: Option<Block>,
        home: usize,
    ) -> Option<Self> {
        let (mut ledger, start) = (device.ledger(), buffer.start);
        let mut buffers = unpoisoned(BUFFERS.write());
        if buffers.range(..buffer.end).next_back().is_some_and(|(_, &(end, _))| end > start) {
            return None;
        }
        buffers.insert(start, (buffer.end, device.clone()));
        ledger.allocations.insert(buffer, block, home);
        Some(Self { device: device.clone(), start })
    }

    pub fn start(&self) -> usize {
        self.start
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut ledger = self.device.ledger();
        let number = ledger.allocations.find(self.start).expect("a held buffer is live");
        ledger.allocations[number].owners -= 1;
        if ledger.allocations[number].owners == 0 {
            unpoisoned(BUFFERS.write()).remove(&self.start);
            note!(MEM, "released the buffer at {:#x}", self.start);
            ledger.release(number);
        }
        self.device.unlock_and_free(ledger);
    }
}

/// Allocates in the order of a stream's lane.
pub(crate) fn create(stream: &Stream, memory: Memory, bytes: u128, align: usize) -> Result<Hold> {
    let device = stream.device();
    let padded = bytes + align.saturating_sub(ALIGNMENT) as u128;
    let limited_by = if memory == Memory::Device { device } else { &Device::cpu() };
    if padded > limited_by.limits().memory_bytes as u128 {
        return Err(exhausted(limited_by, bytes));
    }
    let block = allocate(stream, memory, padded as usize)?;
    let block = block.ok_or_else(|| exhausted(limited_by, bytes))?;
    let start = block.start.next_multiple_of(align);
    note!(MEM, "allocated {bytes} bytes at {start:#x} on {stream:?}");
    let hold = Hold::first(device, start..start + bytes as usize, Some(block), stream.lane());
    Ok(hold.expect("new memory overlaps a buffer, so `from_raw_parts` outlived its memory"))
}

fn allocate(stream: &Stream, memory: Memory, mut bytes: usize) -> Result<Option<Block>> {
    let device = stream.device();
    let mut ledger = device.ledger();
    let mut is_full = false;
    if let Some(pool) = ledger.allocations.pool.as_ref().filter(|_| memory == Memory::Device) {
        (bytes, is_full) = (pool.block_size(bytes), pool.is_full());
        if let Some(start) = ledger.take_block(stream.lane(), bytes) {
            note!(MEM, "the pool has a block of {bytes} bytes");
            return Ok(Some(Block { memory, start, bytes }));
        }
    }
    drop(ledger);
    if is_full {
        device.empty_pool()?;
    }
    let start = ask_the_driver(device, stream.lane_stream(), memory, bytes)?;
    Ok(start.map(|start| Block { memory, start, bytes }))
}

/// Gives up only after reclaiming what dropped buffers and the pools still hold.
fn ask_the_driver(
    device: &Device,
    stream: RawStream,
    memory: Memory,
    bytes: usize,
) -> Result<Option<usize>> {
    note!(MEM, "asking the driver for {bytes} bytes of {memory:?} memory");
    // SAFETY: the stream is this device's, and the size is not zero.
    let attempt = || device.blame(unsafe { device.driver().allocate(stream, memory, bytes) });
    match attempt()? {
        None => device.trim().and_then(|()| attempt()),
        start => Ok(start),
    }
}

/// Memory for the runtime's own use. The ledger must be unlocked.
pub(crate) fn outside_the_pool(
    device: &Device,
    stream: RawStream,
    memory: Memory,
    bytes: usize,
) -> Result<usize> {
    ask_the_driver(device, stream, memory, bytes)?.ok_or_else(|| exhausted(device, bytes as u128))
}

impl Device {
    /// Waits for the device, and gives the memory of dropped buffers back to the system.
    ///
    /// That memory is otherwise kept for later buffers. An allocation that does not fit trims by itself,
    /// so this is for the sake of other libraries and processes.
    pub fn trim(&self) -> Result<()> {
        traced!("Device::trim", device = self).run(|| {
            // Retiring work gives up the memory that it held, and the second wait is for the frees.
            self.drain_all()?;
            self.empty_pool()?;
            self.drain_all()?;
            self.chunks().free(self)?;
            self.driver().pool().map_or(Ok(()), |pool| pool.trim())
        })
    }
}

/// The device of a borrowed slice that is not empty.
pub(crate) fn device_at(address: usize) -> Device {
    let buffers = unpoisoned(BUFFERS.read());
    let (_, (_, device)) =
        buffers.range(..=address).next_back().expect("the slice's buffer is live");
    device.clone()
}

/// The error for a borrowed slice that is not on `device`.
#[cold]
pub(crate) fn misplaced(address: usize, device: &Device) -> Error {
    Error::WrongDevice { buffer: device_at(address).to_string(), stream: device.to_string() }
}

pub(crate) fn exhausted(device: &Device, bytes: u128) -> Error {
    Error::OutOfMemory { bytes, total: device.limits().memory_bytes, device: device.to_string() }
}
