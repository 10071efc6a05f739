//! Keeps work in order across streams, keeps its memory alive, and follows its failures.
//!
//! Each stream has a [`Lane`](lane::Lane) of numbered operations in flight. An allocation's [`History`]
//! names the operations that last used it, and the device's [`Ledger`] makes a stream wait for those of
//! other streams. Once an operation is known to be over it is retired: the ledger learns whether it
//! panicked, marks or clears the bytes that it wrote, and lets go of its allocations.

mod allocations;
mod history;
mod lane;
mod ledger;
mod marker;
mod prints;
mod reports;
mod schedule;
mod taints;

use std::ops::Range;

pub(crate) use history::History;
pub(crate) use ledger::Ledger;
pub(crate) use marker::Marker;
pub(crate) use reports::{Outcome, Ticket};

/// Names an operation: its lane, and its place there, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stamp {
    pub lane: usize,
    pub sequence: u64,
}

/// What an operation does with some memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    /// It may read and write any of the bytes, as a kernel does.
    Update,
    /// It writes all the bytes and reads none.
    Overwrite,
}

/// The bytes of a slice, and what an operation does with them.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: usize,
    pub bytes: usize,
    pub access: Access,
}

impl Span {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.bytes
    }
}

/// A span that an operation in flight uses. It holds its allocation.
struct Use {
    sequence: u64,
    allocation: usize,
    span: Span,
}

/// So many buffers fit in a launch without a heap allocation.
pub(crate) const INLINE_BUFFERS: usize = 8;
