//! Gets and gives back the memory behind buffers, and finds a slice's device from its address.

use std::collections::BTreeMap;
use std::sync::RwLock;

use crate::backend::{ALIGNMENT, RawStream};
use crate::{Device, Error, Result, Stream, unpoisoned};

/// The device of each live buffer, by the buffer's address. All devices share one address space.
static OWNERS: RwLock<BTreeMap<usize, Device>> = RwLock::new(BTreeMap::new());

/// Allocates in stream order, and returns the address of the new buffer.
pub(crate) fn create(stream: &Stream, bytes: u128, alignment: usize) -> Result<usize> {
    let (device, home) = (stream.device(), stream.raw());
    let padded = bytes + alignment.saturating_sub(ALIGNMENT) as u128;
    if padded > device.limits().memory_bytes as u128 {
        return Err(exhausted(device, bytes));
    }
    let address = allocate(device, home, padded as usize)?;
    let address = address.ok_or_else(|| exhausted(device, bytes))?;
    let start = address.next_multiple_of(alignment);
    device.ledger().allocations.insert(home, address..address + padded as usize, start);
    unpoisoned(OWNERS.write()).insert(start, device.clone());
    Ok(start)
}

/// Gives up the hold of the buffer at `start`.
pub(crate) fn release(start: usize) {
    let device = unpoisoned(OWNERS.write()).remove(&start).expect("a buffer is in the map");
    device.ledger().release(start);
}

/// The device of a borrowed slice that is not empty.
pub(crate) fn device_at(address: usize) -> Device {
    let owners = unpoisoned(OWNERS.read());
    owners.range(..=address).next_back().expect("a borrowed slice lies in a live buffer").1.clone()
}

/// The error for a borrowed slice that is not on `device`.
#[cold]
pub(crate) fn misplaced(address: usize, device: &Device) -> Error {
    Error::WrongDevice { buffer: device_at(address).to_string(), stream: device.to_string() }
}

pub(crate) fn exhausted(device: &Device, bytes: u128) -> Error {
    Error::OutOfMemory { bytes, total: device.limits().memory_bytes, device: device.to_string() }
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
