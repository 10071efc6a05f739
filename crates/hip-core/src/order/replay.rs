//! How a graph's replays are ordered, and how their panics are found.
//!
//! A graph's launches have their tickets built in, so all its replays report to the same slots. When one
//! has panicked, each that is in flight counts as failed, and the slots are then cleared.

use std::sync::Arc;

use super::loans::Borrower;
use super::{Ledger, Outcome, Reports, Span, Stamp, Ticket};
use crate::backend::RawGraph;
use crate::trace::{self, Work};
use crate::{Device, Result, Stream};

/// What a GPU has recorded. The graph and its replays in flight share it.
pub(crate) struct Recorded {
    device: Device,
    /// None until the capture ends.
    pub graph: Option<RawGraph>,
    /// One for each operation. Its ticket's number is its place here, counted from 1.
    pub outcomes: Vec<Outcome>,
    rings: Vec<Reports>,
}

impl Recorded {
    pub fn new(device: Device) -> Self {
        Self { device, graph: None, outcomes: Vec::new(), rings: Vec::new() }
    }

    /// The ticket of the next operation.
    pub fn ticket(&mut self) -> Result<Ticket> {
        let index = self.outcomes.len();
        if index / Reports::SLOTS == self.rings.len() {
            self.rings.push(self.device.spares().reports(&self.device)?);
        }
        Ok(self.rings[index / Reports::SLOTS].ticket(index as u64 + 1))
    }

    fn slots(&self) -> impl Iterator<Item = (&Reports, u64, &Outcome)> {
        let outcomes = self.outcomes.iter().enumerate();
        outcomes.map(|(at, outcome)| (&self.rings[at / Reports::SLOTS], at as u64 + 1, outcome))
    }

    pub(super) fn has_failed(&self) -> bool {
        self.slots().any(|(ring, number, _)| ring.is_written(number))
    }
}

impl Drop for Recorded {
    fn drop(&mut self) {
        if let (Some(graph), Some(gpu)) = (self.graph, self.device.driver().gpu()) {
            // SAFETY: no replay is in flight, since each would hold this.
            let _ = unsafe { gpu.destroy_graph(graph) };
        }
        self.device.spares().put_reports(&mut self.rings);
    }
}

impl Device {
    /// Queues a replay on a GPU behind the operation `after`, and returns its own.
    pub(crate) fn replay(
        &self,
        stream: &Stream,
        spans: &[Span],
        recorded: &Arc<Recorded>,
        after: Option<Stamp>,
    ) -> Result<Stamp> {
        let gpu = self.driver().gpu().expect("a GPU recorded it");
        let graph = recorded.graph.expect("the capture has ended");
        let lane = stream.lane();
        let mut ledger = self.ledger_with_room(lane)?;
        ledger.loans.check(spans, Borrower::Graph)?;
        let next = ledger.lanes[lane].last() + 1;
        let ordered =
            after.map_or(Ok(()), |after| ledger.order(after, Stamp { lane, sequence: next }));
        let replayed = ordered.and_then(|()| {
            ledger.submit(self, lane, spans, |_| {
                let _timer = trace::time(stream, Work::Kernel("graph"));
                // SAFETY: the operation owns the graph and its memory.
                unsafe { gpu.launch_graph(stream.raw(), graph) }?;
                Ok(Outcome::Replay(recorded.clone()))
            })
        });
        drop(ledger);
        self.blame(replayed)
    }

    /// Runs a replay on the CPU.
    pub(crate) fn replay_now(
        &self,
        lane: usize,
        spans: &[Span],
        work: impl FnOnce() -> Result<Outcome>,
    ) -> Result<()> {
        self.run_now(lane, self.lend_to(Borrower::Graph, spans)?, |_| work())
    }
}

impl Ledger {
    /// Gives a graph's panic to its replays in flight. Only here does the ledger wait for the device.
    #[cold]
    pub(super) fn fail_replays(&mut self, recorded: &Arc<Recorded>) {
        let is_replay =
            |outcome: &Outcome| matches!(outcome, Outcome::Replay(r) if Arc::ptr_eq(r, recorded));
        let lanes = self.lanes.iter().filter(|lane| lane.outcomes.iter().any(is_replay));
        let streams: Vec<_> = lanes.map(|lane| lane.stream).collect();
        // SAFETY: the streams are this driver's. A broken device says so at its next call.
        let wait = |stream| _ = unsafe { self.driver.synchronize(stream) };
        streams.iter().copied().for_each(wait);

        let panic =
            recorded.slots().find_map(|(ring, number, outcome)| ring.panic(number, outcome));
        let panic = panic.expect("a launch has written its report");
        for ring in &recorded.rings {
            // SAFETY: every replay is over.
            let _ = unsafe { ring.clear(self.driver, streams[0]) };
        }
        wait(streams[0]);
        let outcomes = self.lanes.iter_mut().flat_map(|lane| &mut lane.outcomes);
        outcomes.filter(|outcome| is_replay(outcome)).for_each(|outcome| {
            *outcome = Outcome::Panic(panic.clone());
        });
    }
}
