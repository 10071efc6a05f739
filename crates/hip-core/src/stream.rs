use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use hip_device::abi::Printer;

use crate::backend::{Driver, RawStream};
use crate::callback::Callbacks;
use crate::graph::Capture;
use crate::order::{Outcome, Span, Stamp, Ticket};
use crate::trace::{self, Work};
use crate::{Device, Error, Event, Result, traced};

/// A queue of work on one device, made by [`Device::stream`].
///
/// Work on one stream runs in order. Work on different streams may overlap, except where it shares a
/// buffer that one side writes: then the later call waits for the earlier. Dropping a stream does not
/// cancel its work, and waits for it only if it has launched a kernel that prints.
pub struct Stream {
    device: Device,
    lane: usize,
    lane_stream: RawStream,
    /// Set in the stream that [`capture`](Self::capture) lends, which shares its parent's lane.
    capture: Option<Box<Capture>>,
    pub(crate) callbacks: Callbacks,
}

/// Whose blocks a GPU starts first when several streams have some waiting. The CPU ignores it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// The device's lowest, which on NVIDIA is the normal one.
    Low,
    /// That of [`Device::stream`].
    #[default]
    Normal,
    /// The device's highest.
    High,
}

impl Device {
    /// A new queue of work for this device.
    pub fn stream(&self) -> Result<Stream> {
        traced!("Device::stream", device = self).run(|| Stream::new(self, Priority::Normal, None))
    }

    /// A new queue of work with a priority.
    pub fn stream_with_priority(&self, priority: Priority) -> Result<Stream> {
        traced!("Device::stream_with_priority", device = self, priority)
            .run(|| Stream::new(self, priority, None))
    }

    /// The calling thread's own stream on this device: the same one at each call.
    pub fn default_stream(&self) -> Result<Arc<Stream>> {
        traced!("Device::default_stream", device = self).run(|| {
            thread_local! {
                static STREAMS: RefCell<Vec<Arc<Stream>>> = const { RefCell::new(Vec::new()) };
            }
            let is_ours = |stream: &&Arc<Stream>| stream.device() == self;
            if let Some(stream) = STREAMS.with_borrow(|all| all.iter().find(is_ours).cloned()) {
                return Ok(stream);
            }
            let stream = Arc::new(self.stream()?);
            STREAMS.with_borrow_mut(|all| all.push(stream.clone()));
            Ok(stream)
        })
    }

    /// Blocks until the work submitted so far to all of this device's streams is over.
    ///
    /// It waits for no callback and no other library's stream, and leaves each panic for its stream and
    /// its outputs to report.
    pub fn synchronize(&self) -> Result<()> {
        traced!("Device::synchronize", device = self).run(|| self.drain_all())
    }
}

impl Stream {
    /// The device that runs this stream's work.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Blocks until all the work submitted so far is over, and its callbacks have run.
    ///
    /// # Errors
    /// The first panic among this stream's launches that no call has yet returned.
    pub fn synchronize(&self) -> Result<()> {
        traced!("Stream::synchronize", stream = self).run(|| {
            let end = self.drain()?;
            self.wait_for_callbacks()?;
            self.take_failure(end)
        })
    }

    /// An event that happens when all the work submitted so far is over.
    pub fn record(&self) -> Result<Event> {
        traced!("Stream::record", stream = self).run(|| {
            self.refuse_in_capture("record an event or call back")?;
            Ok(Event { device: self.device.clone(), marker: self.device.record(self.lane)? })
        })
    }

    /// Holds this stream's later work back until an event has happened.
    ///
    /// The call returns at once, unless the event is another device's: then it waits itself.
    pub fn wait(&self, event: &Event) -> Result<()> {
        traced!("Stream::wait", stream = self, event).run(|| {
            self.refuse_in_capture("wait for an event")?;
            if event.device == self.device {
                self.device.wait(self.lane, event.marker.stamp)
            } else {
                event.synchronize()
            }
        })
    }

    pub(crate) fn new(
        device: &Device,
        priority: Priority,
        adopted: Option<RawStream>,
    ) -> Result<Self> {
        let (lane, lane_stream) = device.acquire_lane(priority, adopted)?;
        let (device, callbacks) = (device.clone(), Callbacks::default());
        Ok(Self { device, lane, lane_stream, capture: None, callbacks })
    }

    /// A stream that records its work, and allocates on this one.
    pub(crate) fn capturing(&self, capture: Capture) -> Self {
        let (device, capture) = (self.device.clone(), Some(Box::new(capture)));
        Self { device, capture, callbacks: Callbacks::default(), ..*self }
    }

    #[inline]
    pub(crate) fn capture_in_progress(&self) -> Option<&Capture> {
        self.capture.as_deref()
    }

    pub(crate) fn refuse_in_capture(&self, action: &'static str) -> Result<()> {
        self.capture.as_ref().map_or(Ok(()), |_| Err(Error::Capture { action }))
    }

    pub(crate) fn lane(&self) -> usize {
        self.lane
    }

    /// The stream that runs work, also during a capture.
    pub(crate) fn lane_stream(&self) -> RawStream {
        self.lane_stream
    }

    /// The stream that takes this one's work.
    #[inline]
    pub(crate) fn raw(&self) -> RawStream {
        self.capture.as_ref().map_or(self.lane_stream, |capture| capture.stream)
    }

    /// Runs `work` once the stream has been ordered after the conflicting uses of its memory. A graph on
    /// the CPU does not repeat it.
    #[inline]
    pub(crate) fn submit(
        &self,
        spans: &[Span],
        work: impl FnOnce(Ticket) -> Result<Outcome>,
    ) -> Result<()> {
        match &self.capture {
            None => {
                self.device.submit(self.lane, spans, work).and_then(|()| self.wait_if_blocking())
            }
            Some(capture) => capture.record(spans, work),
        }
    }

    /// Under `HIP_LAUNCH_BLOCKING`, waits for what was just submitted and returns its failure.
    #[inline]
    pub(crate) fn wait_if_blocking(&self) -> Result<()> {
        if !trace::is_blocking() {
            return Ok(());
        }
        self.drain().and_then(|end| self.device.take_failure(end))
    }

    /// As [`submit`](Self::submit), for work that a graph on the CPU can keep and repeat.
    pub(crate) fn submit_repeatable(
        &self,
        what: Work,
        spans: &[Span],
        work: impl Fn(&dyn Driver, RawStream, Ticket) -> Result<Outcome> + Send + Sync + 'static,
    ) -> Result<()> {
        let (driver, raw) = (self.device.driver(), self.raw());
        let work = move |ticket| work(driver, raw, ticket);
        match &self.capture {
            Some(capture) if driver.gpu().is_none() => capture.keep(spans, Box::new(work)),
            _ => self.submit(spans, |ticket| {
                let _timer = trace::time(self, what);
                work(ticket)
            }),
        }
    }

    pub(crate) fn printer(&self) -> Result<Printer> {
        self.refuse_in_capture("launch a kernel that prints")?;
        self.device.printer(self.lane)
    }

    /// Waits for the device as `synchronize` does, and leaves the panics for it to return.
    pub(crate) fn drain(&self) -> Result<Stamp> {
        self.refuse_in_capture("wait for its stream")?;
        self.device.drain(self.lane)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.capture.is_none() {
            let _call = traced!("Stream::drop", stream = self);
            self.device.release_lane(self.lane);
        }
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "stream {} on {}", self.lane, self.device)
    }
}
