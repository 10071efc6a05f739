//! What streams and events ask of a device's ledger. Any waiting happens here, with the ledger unlocked.

use std::sync::{Arc, MutexGuard};

use hip_device::abi::Printer;

use super::prints::{Output, Prints};
use super::taints::Failure;
use super::{Block, Ledger, Loan, Marker, Outcome, Span, Stamp, Ticket};
use crate::trace::note;
use crate::{Device, Error, Platform, Result};

/// At most so many launches share a lane's ring of prints, so that a host that runs ahead loses none.
const PRINTING_LAUNCHES: usize = 16;

impl Device {
    /// Adds an operation to a lane. `work` hands it to the driver, and must not block on a GPU.
    #[inline]
    pub(crate) fn submit(
        &self,
        lane: usize,
        spans: &[Span],
        work: impl FnOnce(Ticket) -> Result<Outcome>,
    ) -> Result<()> {
        if self.platform() == Platform::Cpu {
            return self.run_now(lane, self.lend(spans)?, work);
        }
        let submitted = self.ledger_with_room(lane)?.submit(self, lane, spans, work);
        self.blame(submitted).map(drop)
    }

    /// The CPU works on the calling thread, with the memory lent to it.
    #[inline(never)]
    pub(super) fn run_now(
        &self,
        lane: usize,
        loan: Loan,
        work: impl FnOnce(Ticket) -> Result<Outcome>,
    ) -> Result<()> {
        let outcome = work(Ticket::default())?;
        let mut ledger = self.ledger();
        let stamp = ledger.submit(self, lane, loan.spans(), |_| Ok(outcome))?;
        ledger.retire(stamp);
        drop(ledger);
        Ok(())
    }

    /// The failure that a borrowed slice carries, as far as work has been retired.
    pub(crate) fn check_taints(&self, span: &Span) -> Result<()> {
        let mut ledger = self.ledger();
        let allocation = ledger.find(self, span)?;
        let failure = ledger.allocations[allocation].history.taints.find(span.range());
        failure.map_or(Ok(()), |failure| Err(failure.deliver()))
    }

    /// A timed marker behind a lane's work so far.
    pub(crate) fn record(&self, lane: usize) -> Result<Arc<Marker>> {
        let marker = self.ledger_after_pause(lane, None)?.mark(lane, true);
        self.blame(marker)
    }

    /// Holds a lane's later work back until an operation is over.
    pub(crate) fn wait(&self, lane: usize, earlier: Stamp) -> Result<()> {
        self.ledger_after_pause(lane, Some(earlier)).map(drop)
    }

    /// Blocks until a marker is done, and retires what came before it.
    pub(crate) fn reach(&self, marker: &Marker) -> Result<()> {
        note!(SYNC, "the host waits for an event of stream {}", marker.stamp.lane);
        self.blame(marker.synchronize())?;
        self.retire(marker.stamp);
        Ok(())
    }

    /// Blocks until a lane's work so far is over, retires it, and returns its last operation.
    pub(crate) fn drain(&self, lane: usize) -> Result<Stamp> {
        let ledger = self.ledger();
        let (stream, end) = (ledger.lanes[lane].stream, ledger.end(lane));
        drop(ledger);
        note!(SYNC, "the host waits for stream {lane}");
        // SAFETY: the lane's stream is this driver's.
        self.blame(unsafe { self.driver().synchronize(stream) })?;
        self.retire(end);
        Ok(end)
    }

    fn retire(&self, through: Stamp) {
        let mut ledger = self.ledger();
        ledger.retire(through);
        let output = std::mem::take(&mut ledger.output);
        self.unlock_and_free(ledger);
        output.into_iter().for_each(Output::show);
    }

    /// Where the prints of a lane's next launch are to go.
    pub(crate) fn printer(&self, lane: usize) -> Result<Printer> {
        self.show_prints(lane, PRINTING_LAUNCHES)?;
        let mut ledger = self.ledger();
        if let Some(prints) = &mut ledger.lanes[lane].prints {
            return Ok(prints.printer());
        }
        let stream = ledger.lanes[lane].stream;
        drop(ledger);
        let prints = Prints::new(self, stream)?;
        Ok(self.ledger().lanes[lane].prints.get_or_insert(prints).printer())
    }

    /// Drains a lane that has had so many launches that print since it was last drained here.
    pub(super) fn show_prints(&self, lane: usize, launches: usize) -> Result<()> {
        let mut ledger = self.ledger();
        let prints = ledger.lanes[lane].prints.as_mut();
        let Some(prints) = prints.filter(|prints| prints.launches >= launches) else {
            return Ok(());
        };
        prints.launches = 0;
        drop(ledger);
        self.drain(lane).map(drop)
    }

    /// Waits by events, since another thread's lane may let go of an adopted stream at any time.
    pub(crate) fn drain_all(&self) -> Result<()> {
        let lanes = self.ledger().lanes.len();
        (0..lanes).try_for_each(|lane| {
            let marker = self.ledger().mark(lane, false);
            self.reach(&*self.blame(marker)?)
        })
    }

    /// Frees the blocks that the ledger has given up.
    pub(crate) fn unlock_and_free(&self, mut ledger: MutexGuard<Ledger>) {
        let blocks = std::mem::take(&mut ledger.allocations.unfreed);
        drop(ledger);
        for Block { memory, start, bytes } in blocks {
            // SAFETY: nothing uses the block. A device too broken to free says so at its next call.
            let _ = unsafe { self.driver().free(memory, start, bytes) };
        }
    }

    /// The first failure that no call has yet returned, among a lane's launches up to one that is retired.
    pub(crate) fn take_failure(&self, through: Stamp) -> Result<()> {
        self.first_failure(through, Failure::deliver)
    }

    /// The same, left for another call to return.
    pub(crate) fn peek_failure(&self, through: Stamp) -> Result<()> {
        self.first_failure(through, Failure::error)
    }

    fn first_failure(&self, through: Stamp, error: fn(&Failure) -> Error) -> Result<()> {
        let lane = &mut self.ledger().lanes[through.lane];
        lane.first_failure(through.sequence).map(error).map_or(Ok(()), Err)
    }

    #[inline]
    pub(super) fn ledger_with_room(&self, lane: usize) -> Result<MutexGuard<'static, Ledger>> {
        let ledger = self.ledger();
        if ledger.has_room(lane) {
            return Ok(ledger);
        }
        drop(ledger);
        self.blame(self.wait_for_room(lane))
    }

    #[cold]
    fn wait_for_room(&self, lane: usize) -> Result<MutexGuard<'static, Ledger>> {
        loop {
            let mut ledger = self.ledger();
            let Some(oldest) = ledger.make_room(lane)? else { return Ok(ledger) };
            drop(ledger);
            self.reach(&oldest)?;
        }
    }

    /// Adds an operation that does nothing. Events and waits take one each, which bounds their number.
    fn ledger_after_pause(
        &self,
        lane: usize,
        after: Option<Stamp>,
    ) -> Result<MutexGuard<'static, Ledger>> {
        let mut ledger = self.ledger_with_room(lane)?;
        let stamp = ledger.submit(self, lane, &[], |_| Ok(Outcome::Success))?;
        after.map_or(Ok(()), |earlier| ledger.order(earlier, stamp))?;
        if self.platform() == Platform::Cpu {
            ledger.retire(stamp);
        }
        Ok(ledger)
    }
}
