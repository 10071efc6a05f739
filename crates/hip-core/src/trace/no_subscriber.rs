//! Stands in for `subscriber` in the device pass, which then need not compile `tracing`.

use std::fmt;

use super::Topics;

pub struct Entered;

impl Entered {
    pub(super) fn range(_: &dyn fmt::Display) -> Self {
        Self
    }

    pub(super) fn is_heard(&self) -> bool {
        false
    }

    pub(super) fn record(&self, _: &str) {}
}

#[doc(hidden)]
#[macro_export]
macro_rules! __call_span {
    ($($call:tt)*) => {
        $crate::trace::subscriber::Entered
    };
}

pub(super) fn wants_calls() -> bool {
    false
}

pub(super) fn event(_: Topics, _: fmt::Arguments) {}
