//! Gives lanes to streams, and takes them back.

use super::lane::{Lane, Purpose};
use super::watcher::Watcher;
use super::{Ledger, Marker};
use crate::backend::RawStream;
use crate::{Device, Priority, Result};

impl Device {
    /// A lane that no stream owns, or else a new one. Its work goes to `adopted`, if there is one.
    pub(crate) fn acquire_lane(
        &self,
        priority: Priority,
        adopted: Option<RawStream>,
    ) -> Result<(usize, RawStream)> {
        let purpose = Purpose { priority, adopted };
        let vacant = self.ledger().claim_vacant_lane(purpose);
        let lane = match self.blame(vacant)? {
            Some(lane) => lane,
            None => {
                let (lane, mut ledger) = (Lane::new(self, purpose)?, self.ledger());
                ledger.lanes.push(lane);
                ledger.lanes.len() - 1
            }
        };
        let mut ledger = self.ledger();
        let stream = adopted.unwrap_or(ledger.lanes[lane].own_stream);
        let redirected = ledger.redirect(lane, stream);
        drop(ledger);
        // The lane must not keep a handle that nobody promises to keep alive.
        redirected.inspect_err(|_| self.release_lane(lane))?;
        Ok((lane, stream))
    }

    pub(crate) fn release_lane(&self, lane: usize) {
        // Nobody else might ever show them. A broken device says so at its next call.
        let _ = self.show_prints(lane, 1);
        let mut ledger = self.ledger();
        let own = ledger.lanes[lane].own_stream;
        // Without the marker the lane merely stays out of use.
        let _ = ledger.redirect(lane, own).and_then(|()| ledger.mark_end(lane));
        ledger.lanes[lane].owned = false;
    }
}

impl Ledger {
    fn claim_vacant_lane(&mut self, purpose: Purpose) -> Result<Option<usize>> {
        // A library adopts its caller's stream for each call, and would otherwise take a lane for each.
        let resumes = |lane: &Lane| !lane.owned && lane.purpose == purpose;
        if let Some(index) = purpose.adopted.and_then(|_| self.lanes.iter().position(resumes)) {
            self.lanes[index].owned = true;
            return Ok(Some(index));
        }
        for index in 0..self.lanes.len() {
            if self.lanes[index].owned || self.lanes[index].purpose.priority != purpose.priority {
                continue;
            }
            self.poll(index)?;
            let lane = &mut self.lanes[index];
            // A callback that is left still needs the failures, and would delay the next owner's.
            if lane.outcomes.is_empty() && lane.watcher.as_ref().is_none_or(Watcher::is_idle) {
                (lane.owned, lane.purpose) = (true, purpose);
                lane.failures.clear();
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Sends a lane's later work to another stream, behind its earlier work.
    fn redirect(&mut self, lane: usize, stream: RawStream) -> Result<()> {
        let old = std::mem::replace(&mut self.lanes[lane].stream, stream);
        if old == stream {
            return Ok(());
        }
        // SAFETY: both streams are live and on this device.
        unsafe { Marker::record(self.driver, old, self.end(lane), false)?.hold_back(stream) }
    }
}
