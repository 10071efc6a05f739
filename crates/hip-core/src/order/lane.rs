use std::collections::VecDeque;
use std::sync::Arc;

use super::prints::Prints;
use super::reports::Reports;
use super::taints::Failure;
use super::{Marker, Outcome, Stamp, Use};
use crate::backend::RawStream;
use crate::{Device, Error, Result};

/// A driver's stream and its operations in flight. It outlives the [`Stream`](crate::Stream) that owns
/// it and then serves another, so dropping a stream neither waits nor strands any work.
///
/// Every queue is in the order of submission.
pub(super) struct Lane {
    pub stream: RawStream,
    pub reports: Reports,
    pub prints: Option<Prints>,
    pub owned: bool,
    /// The sequence number of the last operation to be retired.
    pub retired: u64,
    /// One for each operation in flight.
    pub outcomes: VecDeque<Outcome>,
    /// The memory that they use.
    pub uses: VecDeque<Use>,
    /// The operations of other lanes that they wait for, each with the waiter's sequence number.
    pub waits: VecDeque<(u64, Stamp)>,
    /// Events behind some of them.
    pub markers: VecDeque<Arc<Marker>>,
    /// For each other lane, the last operation there that this lane has been made to wait for.
    pub awaited: Vec<u64>,
    /// The panics of the owner's launches, some of which may have been returned since.
    pub failures: VecDeque<Arc<Failure>>,
}

impl Lane {
    pub fn new(device: &Device) -> Result<Self> {
        let stream = device.driver().create_stream()?;
        Ok(Self {
            stream,
            reports: Reports::new(device, stream)?,
            prints: None,
            owned: true,
            retired: 0,
            outcomes: VecDeque::new(),
            uses: VecDeque::new(),
            waits: VecDeque::new(),
            markers: VecDeque::new(),
            awaited: Vec::new(),
            failures: VecDeque::new(),
        })
    }

    /// The sequence number of the last operation to be submitted.
    pub fn last(&self) -> u64 {
        self.retired + self.outcomes.len() as u64
    }

    pub fn add_failure(&mut self, failure: Arc<Failure>) {
        self.forget_returned_failures();
        self.failures.push_back(failure);
    }

    /// The first failure that no call has yet returned.
    pub fn take_failure(&mut self) -> Option<Error> {
        self.forget_returned_failures();
        self.failures.pop_front().map(|failure| failure.deliver())
    }

    fn forget_returned_failures(&mut self) {
        while self.failures.pop_front_if(|failure| !failure.is_news()).is_some() {}
    }
}
