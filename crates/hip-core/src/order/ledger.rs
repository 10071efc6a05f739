use std::sync::Arc;

use super::lane::Lane;
use super::reports::SLOTS;
use super::taints::Failure;
use super::{Access, History, Marker, Outcome, Stamp, Ticket, Use, Uses};
use crate::Result;
use crate::backend::{Driver, RawStream};

/// A lane gets an event after so many operations, so that they are retired even if nobody waits.
const MARKER_INTERVAL: u64 = SLOTS / 4;

/// The work in flight on one device. No method waits for that work.
pub(crate) struct Ledger {
    driver: &'static dyn Driver,
    pub(super) lanes: Vec<Lane>,
    /// Until a launch fails, no memory is tainted and retiring need not look.
    has_failed: bool,
}

impl Ledger {
    pub fn new(driver: &'static dyn Driver) -> Self {
        Self { driver, lanes: Vec::new(), has_failed: false }
    }

    /// The stream that comes after every use of an allocation still in flight, if there is just one.
    pub fn sole_user(&self, history: &History) -> Option<RawStream> {
        let users = history.conflicts(Access::Overwrite).iter();
        let mut pending = users.filter(|&&stamp| !self.is_retired(stamp));
        let first = pending.next()?;
        pending.next().is_none().then(|| self.lanes[first.lane].stream)
    }

    /// Prepares a lane for one more operation. If it is full, returns the marker to wait for.
    pub(super) fn make_room(&mut self, lane: usize) -> Result<Option<Arc<Marker>>> {
        if self.lanes[lane].last().is_multiple_of(MARKER_INTERVAL) {
            self.mark_end(lane)?;
            self.poll(lane)?;
        }
        let Lane { outcomes, markers, .. } = &self.lanes[lane];
        Ok((outcomes.len() as u64 == SLOTS).then(|| markers[0].clone()))
    }

    /// Adds an operation to a lane that has room, behind `after` and the conflicting uses of its memory.
    /// `work` hands it to the driver.
    pub(super) fn submit(
        &mut self,
        lane: usize,
        after: Option<Stamp>,
        uses: Uses,
        work: impl FnOnce(Ticket) -> Result<Outcome>,
    ) -> Result<Stamp> {
        // It takes its number first: if a step fails, histories name an operation that does nothing.
        self.lanes[lane].outcomes.push_back(Outcome::Success);
        let stamp = self.end(lane);
        after.map_or(Ok(()), |earlier| self.order(earlier, stamp))?;
        for Use { allocation, span } in &uses {
            let mut history = allocation.history();
            for &earlier in history.conflicts(span.access) {
                self.order(earlier, stamp)?;
            }
            history.note(stamp, span.access);
        }

        let lane = &mut self.lanes[lane];
        let index = lane.outcomes.len() - 1;
        lane.outcomes[index] = work(lane.reports.ticket(stamp.sequence))?;
        lane.uses.extend(uses.into_iter().map(|used| (stamp.sequence, used)));
        Ok(stamp)
    }

    /// Records an event behind a lane's last operation.
    pub(super) fn mark(&mut self, lane: usize, timed: bool) -> Result<Arc<Marker>> {
        let (stream, stamp) = (self.lanes[lane].stream, self.end(lane));
        // SAFETY: the lane's stream is this driver's.
        let marker = Arc::new(unsafe { Marker::record(self.driver, stream, stamp, timed) }?);
        if !self.is_retired(stamp) {
            self.lanes[lane].markers.push_back(marker.clone());
        }
        Ok(marker)
    }

    /// Sees that a marker follows all of a lane's operations in flight.
    pub(super) fn mark_end(&mut self, lane: usize) -> Result<()> {
        let end = self.end(lane);
        if !self.is_retired(end) {
            self.marker_behind(end)?;
        }
        Ok(())
    }

    /// Retires the operations of a lane that its markers show to be over.
    pub(super) fn poll(&mut self, lane: usize) -> Result<()> {
        while let Some(marker) = self.lanes[lane].markers.front()
            && marker.is_done()?
        {
            self.retire(marker.stamp);
        }
        Ok(())
    }

    /// Retires an operation that is over, and all that came before it.
    pub(super) fn retire(&mut self, through: Stamp) {
        for sequence in self.lanes[through.lane].retired + 1..=through.sequence {
            // What it waited for is over too, and must pass its failures on first.
            while let Some((_, earlier)) =
                self.lanes[through.lane].waits.pop_front_if(|(waiter, _)| *waiter == sequence)
            {
                self.retire(earlier);
            }
            self.retire_first(through.lane);
        }
    }

    /// A lane's last operation.
    pub(super) fn end(&self, lane: usize) -> Stamp {
        Stamp { lane, sequence: self.lanes[lane].last() }
    }

    fn is_retired(&self, stamp: Stamp) -> bool {
        stamp.sequence <= self.lanes[stamp.lane].retired
    }

    /// Makes `later`, which is being submitted, start after `earlier` is over.
    fn order(&mut self, earlier: Stamp, later: Stamp) -> Result<()> {
        let awaited = self.lanes[later.lane].awaited.get(earlier.lane).copied().unwrap_or(0);
        if earlier.lane == later.lane || earlier.sequence <= awaited || self.is_retired(earlier) {
            return Ok(());
        }
        let marker = self.marker_behind(earlier)?;
        let lanes = self.lanes.len();
        let lane = &mut self.lanes[later.lane];
        // SAFETY: all lanes are on one device.
        unsafe { marker.hold_back(lane.stream) }?;
        lane.waits.push_back((later.sequence, marker.stamp));
        lane.awaited.resize(lanes, 0);
        lane.awaited[earlier.lane] = marker.stamp.sequence;
        Ok(())
    }

    /// The first marker behind an operation in flight, recorded now if there is none.
    fn marker_behind(&mut self, stamp: Stamp) -> Result<Arc<Marker>> {
        let markers = &self.lanes[stamp.lane].markers;
        let first = markers.partition_point(|marker| marker.stamp.sequence < stamp.sequence);
        markers.get(first).cloned().map_or_else(|| self.mark(stamp.lane, false), Ok)
    }

    fn retire_first(&mut self, lane: usize) {
        let lane = &mut self.lanes[lane];
        let outcome = lane.outcomes.pop_front().expect("the operation is in flight");
        lane.retired += 1;
        let sequence = lane.retired;

        let failure = lane.reports.panic(sequence, outcome).map(Failure::new);
        if let Some(failure) = &failure {
            self.has_failed = true;
            lane.add_failure(failure.clone());
        }
        if self.has_failed {
            let uses = lane.uses.iter().take_while(|(user, _)| *user == sequence);
            spread(failure, uses.map(|(_, used)| used));
        }
        while lane.uses.pop_front_if(|(user, _)| *user == sequence).is_some() {}
        while lane.markers.pop_front_if(|marker| marker.stamp.sequence == sequence).is_some() {}
    }
}

/// Makes what an operation wrote carry its own failure or that of its inputs, or else none.
fn spread<'a>(own: Option<Arc<Failure>>, uses: impl Iterator<Item = &'a Use> + Clone) {
    let inputs = uses.clone().filter(|used| used.span.access != Access::Overwrite);
    let inherited =
        inputs.filter_map(|used| used.allocation.history().taints.find(used.span.range()));
    // Bad input is the likely cause of a panic, so it comes first unless the program knows of it.
    let failure = inherited.chain(own).min_by_key(|failure| !failure.is_news());
    for Use { allocation, span } in uses.filter(|used| used.span.access != Access::Read) {
        allocation.history().taints.set(span.range(), failure.as_ref());
    }
}
