//! Memory that the host is using.
//!
//! A borrow keeps other calls away from it, but not a graph's replay, which borrows nothing.

use std::ops::Range;

use smallvec::SmallVec;

use super::{INLINE_BUFFERS, Span};
use crate::{Device, Error, Result};

/// Who has borrowed some memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Borrower {
    /// A call or a view, which the borrow checker keeps apart from the others.
    Host,
    /// A replay. Only on the CPU does its loan last for any time.
    Graph,
}

#[derive(Default)]
pub(super) struct Loans(Vec<(Span, Borrower)>);

impl Loans {
    pub fn check(&self, spans: &[Span], borrower: Borrower) -> Result<()> {
        let mut rivals =
            self.0.iter().filter(|(_, other)| [borrower, *other] != [Borrower::Host; 2]);
        let taken = rivals.find(|(lent, _)| spans.iter().any(|span| span.conflicts_with(lent)));
        taken.map_or(Ok(()), |(lent, _)| Err(Error::InUse { address: lent.start }))
    }

    /// Ends the loans of a buffer that is gone. Only a view that was forgotten leaves one.
    pub fn forget(&mut self, buffer: &Range<usize>) {
        self.0.retain(|(span, _)| !buffer.contains(&span.start));
    }
}

/// Keeps replays away from some borrowed memory.
pub(crate) struct Loan {
    device: Device,
    spans: SmallVec<[Span; INLINE_BUFFERS]>,
    borrower: Borrower,
}

impl Loan {
    pub(super) fn spans(&self) -> &[Span] {
        &self.spans
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let loans = &mut self.device.ledger().loans.0;
        for &span in &self.spans {
            if let Some(index) = loans.iter().position(|&loan| loan == (span, self.borrower)) {
                loans.swap_remove(index);
            }
        }
    }
}

impl Device {
    pub(crate) fn lend(&self, spans: &[Span]) -> Result<Loan> {
        self.lend_to(Borrower::Host, spans)
    }

    pub(super) fn lend_to(&self, borrower: Borrower, spans: &[Span]) -> Result<Loan> {
        let spans: SmallVec<_> = spans.iter().filter(|span| span.bytes > 0).copied().collect();
        let mut ledger = self.ledger();
        spans.iter().try_for_each(|span| ledger.find(self, span).map(drop))?;
        ledger.loans.check(&spans, borrower)?;
        ledger.loans.0.extend(spans.iter().map(|&span| (span, borrower)));
        Ok(Loan { device: self.clone(), spans, borrower })
    }

    /// Lends a slice that is not empty once no conflicting work uses it, unless it carries a failure.
    pub(crate) fn lend_when_idle(&self, span: Span) -> Result<Loan> {
        let loan = self.lend(&[span])?;
        let mut ledger = self.ledger();
        let allocation = ledger.find(self, &span)?;
        let mut users = ledger.allocations[allocation].history.conflicts(span.access).to_vec();
        users.retain(|&stamp| !ledger.is_retired(stamp));
        let markers: Result<Vec<_>> =
            users.into_iter().map(|stamp| ledger.marker_behind(stamp)).collect();
        drop(ledger);
        self.blame(markers)?.iter().try_for_each(|marker| self.reach(marker))?;
        self.check_taints(&span).map(|()| loan)
    }
}
