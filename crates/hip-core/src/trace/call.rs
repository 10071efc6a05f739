//! A traced call: its arguments, its result and its time.

use std::fmt::{self, Debug};
use std::time::Instant;

use super::subscriber::Entered;
use super::{Settings, Topics, is_printed, log, profile};
use crate::Result;

/// Traces a library's function as the runtime traces its own: under `HIP_TRACE_API`, on the timeline, and
/// as a `tracing` span. It gives a [`Call`], whose [`run`](Call::run) takes the function's body.
///
/// Each argument is a variable or `name = value`, and is shown by its `Debug`. While nothing listens,
/// none is evaluated.
#[macro_export]
macro_rules! traced {
    ($name:expr $(, $argument:ident $(= $value:expr)?)* $(,)?) => {{
        // Not a closure, so that the instances of a generic caller share it.
        #[cold]
        #[allow(clippy::too_many_arguments)]
        fn open($($argument: &dyn ::core::fmt::Debug),*) -> $crate::Call {
            let span = $crate::__call_span!($name $(, $argument)*);
            $crate::Call::open($name, &[$((::core::stringify!($argument), $argument)),*], span)
        }
        if $crate::trace::is_on() {
            open($($crate::traced!(@value $argument $(, $value)?)),*)
        } else {
            $crate::Call::UNHEARD
        }
    }};
    (@value $argument:ident) => { &$argument };
    (@value $argument:ident, $value:expr) => { &$value };
}

/// A call in progress, made by [`traced!`]. If it is dropped and not [run](Self::run), it ends with no result.
#[must_use = "the call ends when this is dropped"]
pub struct Call(Option<Box<Open>>);

struct Open {
    name: &'static str,
    span: Entered,
    result: Option<String>,
    start: Instant,
}

impl Call {
    #[doc(hidden)]
    pub const UNHEARD: Self = Self(None);

    #[doc(hidden)]
    pub fn open(name: &'static str, arguments: &[(&str, &dyn Debug)], span: Entered) -> Self {
        let is_heard = span.is_heard() || is_printed(Topics::API) || profile().is_some();
        if !is_heard && Settings::get().is_ok() {
            return Self::UNHEARD;
        }
        let texts = || arguments.iter().map(|&(name, value)| (name, format!("{value:?}")));
        if is_printed(Topics::API) {
            let list: Vec<_> = texts().map(|(name, value)| format!("{name}: {value}")).collect();
            log::enter(format_args!("{name}({})", list.join(", ")));
        }
        if let Some(profile) = profile() {
            let arguments: Vec<_> = texts().collect();
            profile.timeline().begin("api", name, &arguments);
        }
        Self(Some(Box::new(Open { name, span, result: None, start: Instant::now() })))
    }

    /// Runs the call's body, and reports its result.
    ///
    /// # Errors
    /// The body's. If a variable that controls tracing has a bad value, that, and the body does not run.
    #[inline]
    pub fn run<T: Debug>(self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        self.run_and_show(body, |value| value)
    }

    /// As [`run`](Self::run), for a value that is large or has no `Debug`. It is shown as `..`.
    #[inline]
    pub fn run_opaque<T>(self, body: impl FnOnce() -> Result<T>) -> Result<T> {
        self.run_and_show(body, |_| &(..))
    }

    #[inline]
    fn run_and_show<T>(
        self,
        body: impl FnOnce() -> Result<T>,
        shown: impl FnOnce(&T) -> &dyn Debug,
    ) -> Result<T> {
        if self.0.is_some() {
            Settings::get().as_ref().map_err(Clone::clone)?;
        }
        let result = body();
        if let Some(mut open) = self.0 {
            open.record(&result.as_ref().map(shown));
        }
        result
    }
}

impl Open {
    #[cold]
    fn record(&mut self, result: &dyn Debug) {
        self.result = Some(format!("{result:?}"));
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let (name, time) = (self.name, self.start.elapsed());
        if let Some(result) = &self.result {
            self.span.record(result);
        }
        if let Some(profile) = profile() {
            profile.timeline().end(self.result.clone().map(|result| ("result", result)).as_slice());
            profile.collect();
        }
        if is_printed(Topics::API) {
            let result = self.result.as_ref().map_or(String::new(), |text| format!(" = {text}"));
            log::leave(format_args!("{name}{result} in {time:.1?}"));
        }
    }
}

impl Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Call").field(&self.0.as_ref().map(|open| open.name)).finish()
    }
}
