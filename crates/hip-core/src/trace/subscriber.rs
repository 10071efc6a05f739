//! What the program's own `tracing` subscriber gets.

use std::fmt;

pub use tracing;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};
use tracing::span::EnteredSpan;
use tracing::{Level, Span};

use super::Topics;

/// A span that this thread is in.
pub struct Entered(EnteredSpan);

impl Entered {
    pub fn new(span: Span) -> Self {
        Self(span.entered())
    }

    pub(super) fn range(name: &dyn fmt::Display) -> Self {
        Self::new(tracing::info_span!(target: "hip::range", "range", %name))
    }

    pub(super) fn is_heard(&self) -> bool {
        !self.0.is_disabled()
    }

    pub(super) fn record(&self, result: &str) {
        self.0.record("result", tracing::field::display(result));
    }
}

/// A span's name and fields are static, so each call needs a site of its own.
#[doc(hidden)]
#[macro_export]
macro_rules! __call_span {
    ($name:expr $(, $argument:ident)*) => {{
        use $crate::trace::subscriber::{Entered, tracing};
        let result = tracing::field::Empty;
        Entered::new(tracing::debug_span!(target: "hip::api", $name, $(?$argument,)* result))
    }};
}

#[inline]
pub(super) fn wants_calls() -> bool {
    Level::DEBUG <= STATIC_MAX_LEVEL && Level::DEBUG <= LevelFilter::current()
}

pub(super) fn event(topic: Topics, message: fmt::Arguments) {
    match topic {
        Topics::LOAD => tracing::trace!(target: "hip::load", "{message}"),
        Topics::MEM => tracing::trace!(target: "hip::mem", "{message}"),
        Topics::SYNC => tracing::trace!(target: "hip::sync", "{message}"),
        _ => tracing::trace!(target: "hip::copy", "{message}"),
    }
}
