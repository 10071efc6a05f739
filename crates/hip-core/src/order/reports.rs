//! How a launch on a GPU tells the host that it panicked.

use std::ptr;
use std::sync::Arc;

use hip_device::abi::{Flags, Report};

use crate::allocation;
use crate::backend::{Function, Mapped, RawStream};
use crate::{Device, KernelPanic, Result};

/// The slots in a ring, and so the most operations that a stream has in flight.
pub(super) const SLOTS: u64 = 1024;

/// What is known of an operation when it has been submitted.
pub(crate) enum Outcome {
    Success,
    Panic(Arc<KernelPanic>),
    /// Its slot will tell, once it is over.
    Pending(&'static Function),
}

/// Where a launch is to report a panic. See [`Header`](hip_device::abi::Header).
#[derive(Clone, Copy, Default)]
pub(crate) struct Ticket {
    pub flags: usize,
    pub report: usize,
    pub number: u64,
}

/// One stream's ring of reports. A ticket's number is its operation's sequence number, which never
/// repeats, so a slot needs no clearing between launches.
pub(super) struct Reports {
    flags: usize,
    reports: Mapped,
}

impl Reports {
    pub fn new(device: &Device, stream: RawStream) -> Result<Self> {
        Ok(Self {
            flags: device_zeros::<Flags>(device, stream, SLOTS)?,
            reports: mapped_zeros::<Report>(device, SLOTS)?,
        })
    }

    #[inline]
    pub fn ticket(&self, sequence: u64) -> Ticket {
        Ticket {
            flags: self.flags + slot(sequence) * size_of::<Flags>(),
            report: self.reports.device + slot(sequence) * size_of::<Report>(),
            number: sequence,
        }
    }

    /// The slot of an operation that is over, if that has not been given out again.
    pub fn of(&self, sequence: u64) -> &Report {
        let ring = ptr::with_exposed_provenance::<Report>(self.reports.host);
        // SAFETY: the slot is in the ring, and no launch that could write it is running.
        unsafe { &*ring.add(slot(sequence)) }
    }

    /// The panic of an operation that is over, and whose slot has not been given out again.
    pub fn panic(&self, sequence: u64, outcome: Outcome) -> Option<Arc<KernelPanic>> {
        let function = match outcome {
            Outcome::Success => return None,
            Outcome::Panic(panic) => return Some(panic),
            Outcome::Pending(function) => function,
        };
        let report = self.of(sequence);
        (report.ticket == sequence).then(|| {
            let site =
                function.module.and_then(|module| module.code.panics.get(report.site as usize));
            let message = site.map_or("unknown panic".into(), |site| (site.message)(&report.words));
            let location = site.map(|site| (site.file.into(), site.line, site.column));
            let (block, thread) = (report.block.into(), report.thread.into());
            Arc::new(KernelPanic::new(function.name, message, location, block, thread))
        })
    }
}

fn slot(sequence: u64) -> usize {
    (sequence % SLOTS) as usize
}

/// The address of so many elements, which the stream's later work finds zero. They are never freed.
pub(super) fn device_zeros<T>(device: &Device, stream: RawStream, len: u64) -> Result<usize> {
    let (driver, bytes) = (device.driver(), len as usize * size_of::<T>());
    // SAFETY: the stream is this device's.
    let address = unsafe { driver.allocate(stream, bytes) }?;
    let address = address.ok_or_else(|| allocation::exhausted(device, bytes as u128))?;
    // SAFETY: the block is new, and of this size.
    unsafe { driver.zero(stream, address, bytes) }.map(|()| address)
}

/// The same in host memory that the device can write.
pub(super) fn mapped_zeros<T>(device: &Device, len: u64) -> Result<Mapped> {
    let mapped = device.driver().allocate_mapped(len as usize * size_of::<T>())?;
    // SAFETY: the block is new, and of this size.
    unsafe { ptr::with_exposed_provenance_mut::<T>(mapped.host).write_bytes(0, len as usize) };
    Ok(mapped)
}
