//! Which bytes depend on a launch that failed.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{Error, KernelPanic};

/// A launch's panic, shared by its stream and the bytes that depend on it.
pub(crate) struct Failure {
    panic: Arc<KernelPanic>,
    returned: AtomicBool,
}

impl Failure {
    pub fn new(panic: Arc<KernelPanic>) -> Arc<Self> {
        Arc::new(Self { panic, returned: AtomicBool::new(false) })
    }

    /// Whether no call has yet returned it.
    pub fn is_news(&self) -> bool {
        !self.returned.load(Relaxed)
    }

    /// The error for a call to return.
    pub fn deliver(&self) -> Error {
        self.returned.store(true, Relaxed);
        self.error()
    }

    pub fn error(&self) -> Error {
        Error::Panic(self.panic.clone())
    }
}

/// The ranges of one allocation that carry a failure. They do not overlap.
#[derive(Default)]
pub(crate) struct Taints(Vec<(Range<usize>, Arc<Failure>)>);

impl Taints {
    /// The oldest failure within a range.
    pub fn find(&self, range: Range<usize>) -> Option<Arc<Failure>> {
        let overlaps =
            |tainted: &Range<usize>| tainted.start < range.end && range.start < tainted.end;
        self.0.iter().find(|(tainted, _)| overlaps(tainted)).map(|(_, failure)| failure.clone())
    }

    /// Makes a range carry this failure, or none.
    pub fn set(&mut self, range: Range<usize>, failure: Option<&Arc<Failure>>) {
        let remnants = self.0.drain(..).flat_map(|(old, failure)| {
            let before = old.start..old.end.min(range.start);
            let after = old.start.max(range.end)..old.end;
            [(before, failure.clone()), (after, failure)]
        });
        self.0 = remnants.filter(|(remnant, _)| !remnant.is_empty()).collect();
        self.0.extend(failure.map(|failure| (range, failure.clone())));
    }
}
