use std::time::Duration;

use super::Stamp;
use crate::Result;
use crate::backend::{Driver, RawEvent, RawStream};

/// A driver's event, recorded just behind an operation.
pub(crate) struct Marker {
    driver: &'static dyn Driver,
    event: RawEvent,
    pub stamp: Stamp,
}

impl Marker {
    /// # Safety
    /// The stream must be the driver's, and `stamp` its last operation.
    pub(super) unsafe fn record(
        driver: &'static dyn Driver,
        stream: RawStream,
        stamp: Stamp,
        timed: bool,
    ) -> Result<Self> {
        // SAFETY: the caller's duty.
        Ok(Self { driver, event: unsafe { driver.record(stream, timed) }?, stamp })
    }

    /// # Safety
    /// The stream must be on the same device.
    pub(super) unsafe fn hold_back(&self, stream: RawStream) -> Result<()> {
        // SAFETY: the caller's duty, and the event lives as long as `self`.
        unsafe { self.driver.wait(stream, self.event) }
    }

    pub fn is_done(&self) -> Result<bool> {
        // SAFETY: the event lives as long as `self`.
        unsafe { self.driver.is_done(self.event) }
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event lives as long as `self`.
        unsafe { self.driver.synchronize_event(self.event) }
    }

    /// # Safety
    /// Both markers must be timed, done, and on the same device.
    pub unsafe fn since(&self, start: &Self) -> Result<Duration> {
        // SAFETY: the caller's duty.
        unsafe { self.driver.elapsed(start.event, self.event) }
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the event, and drivers keep it for the streams that wait on it.
        let _ = unsafe { self.driver.destroy_event(self.event) };
    }
}
