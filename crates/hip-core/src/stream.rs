use std::fmt;

use hip_device::abi::Printer;

use crate::backend::RawStream;
use crate::order::{Outcome, Span, Ticket};
use crate::{Device, Event, Result};

/// A queue of work on one device, made by [`Device::stream`].
///
/// Work on one stream runs in order. Work on different streams may overlap, except where it shares a
/// buffer that one side writes: then the later call waits for the earlier. Dropping a stream does not
/// cancel its work, and waits for it only if it has launched a kernel that prints.
pub struct Stream {
    device: Device,
    lane: usize,
    raw: RawStream,
}

impl Stream {
    /// The device that runs this stream's work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Blocks until all the work submitted so far is over.
    ///
    /// # Errors
    /// The first panic among this stream's launches that no call has yet returned.
    pub fn synchronize(&self) -> Result<()> {
        self.drain()?;
        self.device.take_failure(self.lane)
    }

    /// An event that happens when all the work submitted so far is over.
    pub fn record(&self) -> Result<Event> {
        Ok(Event { device: self.device.clone(), marker: self.device.record(self.lane)? })
    }

    /// Holds this stream's later work back until an event has happened.
    ///
    /// The call returns at once, unless the event is another device's: then it waits itself.
    pub fn wait(&self, event: &Event) -> Result<()> {
        if event.device == self.device {
            self.device.wait(self.lane, event.marker.stamp)
        } else {
            event.synchronize()
        }
    }

    /// The vendor's handle: a `hipStream_t` or a `CUstream`. It is valid while this stream lives.
    pub fn as_raw(&self) -> *mut std::ffi::c_void {
        std::ptr::with_exposed_provenance_mut(self.raw.0)
    }

    pub(crate) fn new(device: Device) -> Result<Self> {
        let (lane, raw) = device.acquire_lane()?;
        Ok(Self { device, lane, raw })
    }

    pub(crate) fn raw(&self) -> RawStream {
        self.raw
    }

    /// Runs `work` once the stream has been ordered after the conflicting uses of its memory.
    #[inline]
    pub(crate) fn submit(
        &self,
        spans: &[Span],
        work: impl FnOnce(Ticket) -> Result<Outcome>,
    ) -> Result<()> {
        self.device.submit(self.lane, spans, work)
    }

    pub(crate) fn printer(&self) -> Result<Printer> {
        self.device.printer(self.lane)
    }

    /// Waits as `synchronize` does, and leaves the panics for it to return.
    pub(crate) fn drain(&self) -> Result<()> {
        self.device.drain(self.lane)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.device.release_lane(self.lane);
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stream {} on {}", self.lane, self.device)
    }
}
