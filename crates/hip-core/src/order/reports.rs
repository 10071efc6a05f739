//! How a launch on a GPU tells the host that it panicked.

use std::ptr;
use std::sync::Arc;

use hip_device::abi::Report;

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
    pub claim: usize,
    pub report: usize,
    pub number: u64,
}

/// One stream's ring of reports. A ticket's number is its operation's sequence number, which never
/// repeats, so a slot needs no clearing between launches.
pub(super) struct Reports {
    claims: usize,
    reports: Mapped,
}

impl Reports {
    pub fn new(device: &Device, stream: RawStream) -> Result<Self> {
        let (driver, slots) = (device.driver(), SLOTS as usize);
        let bytes = slots * size_of::<u64>();
        // SAFETY: the stream is this device's.
        let claims = unsafe { driver.allocate(stream, bytes) }?;
        let claims = claims.ok_or_else(|| allocation::exhausted(device, bytes as u128))?;
        let reports = driver.allocate_mapped(slots * size_of::<Report>())?;
        // SAFETY: both blocks are new, of these sizes, and never freed.
        unsafe {
            ptr::with_exposed_provenance_mut::<Report>(reports.host).write_bytes(0, slots);
            driver.zero(stream, claims, bytes)?;
        }
        Ok(Self { claims, reports })
    }

    #[inline]
    pub fn ticket(&self, sequence: u64) -> Ticket {
        Ticket {
            claim: self.claims + slot(sequence) * size_of::<u64>(),
            report: self.reports.device + slot(sequence) * size_of::<Report>(),
            number: sequence,
        }
    }

    /// The panic of an operation that is over, and whose slot has not been given out again.
    pub fn panic(&self, sequence: u64, outcome: Outcome) -> Option<Arc<KernelPanic>> {
        let function = match outcome {
            Outcome::Success => return None,
            Outcome::Panic(panic) => return Some(panic),
            Outcome::Pending(function) => function,
        };
        let ring = ptr::with_exposed_provenance::<Report>(self.reports.host);
        // SAFETY: the slot is in the ring, and no launch that could write it is running.
        let report = unsafe { &*ring.add(slot(sequence)) };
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
