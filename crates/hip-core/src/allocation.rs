//! The memory behind buffers, and the map that finds it from a slice's address.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, RwLock};

use crate::backend::{ALIGNMENT, RawStream};
use crate::order::{History, Span, Use, Uses};
use crate::{Device, Error, Result, Stream, unpoisoned};

type Map = BTreeMap<usize, Arc<Allocation>>;

/// The allocation of each live buffer, by the buffer's address. All devices share one address space.
static LIVE: RwLock<Map> = RwLock::new(Map::new());

/// A block of device memory, owned by its buffer and by each operation in flight that uses it.
pub(crate) struct Allocation {
    device: Device,
    /// The stream that allocated it.
    home: RawStream,
    address: usize,
    bytes: usize,
    freed: AtomicBool,
    history: Mutex<History>,
}

impl Allocation {
    /// Allocates in stream order, and returns the address of the new buffer.
    pub fn create(stream: &Stream, bytes: u128, alignment: usize) -> Result<usize> {
        let (device, home) = (stream.device(), stream.raw());
        let padded = bytes + alignment.saturating_sub(ALIGNMENT) as u128;
        if padded > device.limits().memory_bytes as u128 {
            return Err(Self::exhausted(device, bytes));
        }
        let address = allocate(device, home, padded as usize)?;
        let address = address.ok_or_else(|| Self::exhausted(device, bytes))?;
        let allocation = Arc::new(Self {
            device: device.clone(),
            home,
            address,
            bytes: padded as usize,
            freed: AtomicBool::new(false),
            history: Mutex::default(),
        });
        let start = address.next_multiple_of(alignment);
        unpoisoned(LIVE.write()).insert(start, allocation);
        Ok(start)
    }

    /// Gives up the share of the buffer at `start`.
    pub fn release(start: usize) {
        let allocation = unpoisoned(LIVE.write()).remove(&start).expect("a buffer is in the map");
        if !allocation.device.properties().pooled {
            return;
        }
        // Freeing behind the last user, without waiting for it, lets that stream reuse the memory at once.
        let last_user = allocation.device.ledger().sole_user(&allocation.history());
        if let Some(stream) = last_user {
            // SAFETY: the pool frees in stream order, and this stream's work comes after all other uses.
            unsafe { allocation.free(stream) };
        }
    }

    /// The allocations of borrowed slices, which must all be on `device`. Empty slices have none.
    pub fn resolve(device: &Device, spans: &[Span]) -> Result<Uses> {
        let live = unpoisoned(LIVE.read());
        let mut uses = Uses::new();
        for &span in spans.iter().filter(|span| span.bytes > 0) {
            let allocation = containing(&live, span.start);
            if allocation.device != *device {
                let (buffer, stream) = (allocation.device.to_string(), device.to_string());
                return Err(Error::WrongDevice { buffer, stream });
            }
            uses.push(Use { allocation: allocation.clone(), span });
        }
        Ok(uses)
    }

    /// The device of a borrowed slice that is not empty.
    pub fn device_at(address: usize) -> Device {
        let live = unpoisoned(LIVE.read());
        containing(&live, address).device.clone()
    }

    pub fn exhausted(device: &Device, bytes: u128) -> Error {
        Error::OutOfMemory {
            bytes,
            total: device.limits().memory_bytes,
            device: device.to_string(),
        }
    }

    /// Taken after the ledger, where both are held.
    pub fn history(&self) -> MutexGuard<'_, History> {
        unpoisoned(self.history.lock())
    }

    /// # Safety
    /// Every use must be over by the time that the driver frees the memory.
    unsafe fn free(&self, stream: RawStream) {
        if !self.freed.swap(true, Relaxed) {
            // SAFETY: the caller's duty. A device too broken to free says so at its next call.
            let _ = unsafe { self.device.driver().free(stream, self.address, self.bytes) };
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the buffer is gone, and so is every operation that used it.
        unsafe { self.free(self.home) };
    }
}

fn containing(live: &Map, address: usize) -> &Arc<Allocation> {
    live.range(..=address).next_back().expect("a borrowed slice lies in a live buffer").1
}

/// Gives up only after reclaiming what dropped buffers and the pool still hold.
fn allocate(device: &Device, stream: RawStream, bytes: usize) -> Result<Option<usize>> {
    // SAFETY: the stream is this device's, and the size is not zero.
    let attempt = || unsafe { device.driver().allocate(stream, bytes) };
    if let Some(address) = attempt()? {
        return Ok(Some(address));
    }
    // Retiring work queues the frees that it held up, and the second round waits for those.
    device.drain_all()?;
    device.drain_all()?;
    device.driver().trim()?;
    attempt()
}
