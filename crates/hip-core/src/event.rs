use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::order::Marker;
use crate::{Device, Error, Result, traced};

/// A point in a stream's work, made by [`Stream::record`](crate::Stream::record).
///
/// It can be awaited. It happens whether or not the launches before it panic; their stream and their outputs report that.
#[derive(Clone)]
pub struct Event {
    pub(crate) device: Device,
    pub(crate) marker: Arc<Marker>,
}

impl Event {
    /// Blocks until the event has happened.
    pub fn synchronize(&self) -> Result<()> {
        traced!("Event::synchronize", event = self).run(|| self.device.reach(&self.marker))
    }

    /// Whether the event has happened.
    pub fn is_done(&self) -> Result<bool> {
        traced!("Event::is_done", event = self).run(|| self.device.blame(self.marker.is_done()))
    }

    /// Waits for both events, and returns the device's time from `start` to this one, or zero if
    /// `start` came later.
    pub fn elapsed_since(&self, start: &Self) -> Result<Duration> {
        traced!("Event::elapsed_since", event = self, start).run(|| {
            if start.device != self.device {
                let (start, end) = (start.device.to_string(), self.device.to_string());
                return Err(Error::UnrelatedEvents { start, end });
            }
            start.synchronize()?;
            self.synchronize()?;
            // SAFETY: every event's marker is timed, and these are done and on one device.
            unsafe { self.marker.since(&start.marker) }
        })
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "event of stream {} on {}", self.marker.stamp.lane, self.device)
    }
}
