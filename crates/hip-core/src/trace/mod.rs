//! Reports what the runtime does: to the program's `tracing` subscriber, to standard error, on a
//! timeline, and to the vendors' profilers.
//!
//! A process has one global subscriber, and that is the program's to choose. So what our variables ask
//! for is written beside it, and we never install one.

mod call;
mod json;
mod log;
mod profile;
mod range;
#[cfg_attr(hip_device, path = "no_subscriber.rs")]
pub mod subscriber;
mod timeline;
mod timer;
mod vendors;

use std::cell::Cell;
use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

pub use call::Call;
pub(crate) use log::Topics;
use profile::Profile;
pub use range::{Range, range};
pub(crate) use timer::{Work, time};

use crate::{Result, environment};

/// Cleared once the variables are known to ask for nothing. It is all that a call then looks at.
static MAY_BE_ASKED: AtomicBool = AtomicBool::new(true);

/// What the variables ask for.
struct Settings {
    topics: Topics,
    is_blocking: bool,
    profile: Option<Profile>,
}

impl Settings {
    /// Reads the variables, the first time.
    fn get() -> &'static Result<Self> {
        static SETTINGS: OnceLock<Result<Settings>> = OnceLock::new();
        SETTINGS.get_or_init(Self::read)
    }

    #[inline]
    fn asked() -> Option<&'static Self> {
        if MAY_BE_ASKED.load(Relaxed) { Self::get().as_ref().ok() } else { None }
    }

    fn read() -> Result<Self> {
        if environment::PRINT_ENV.is_on()? {
            log::write(&environment::listing());
        }
        let calls = if environment::TRACE_API.is_on()? { Topics::API } else { Topics::NONE };
        let topics = environment::DB.choices()?.into_iter().fold(calls, Topics::and);
        let is_blocking = environment::LAUNCH_BLOCKING.is_on()?;
        let profile = environment::PROFILE.text().map(|path| Profile::create(&path)).transpose()?;
        MAY_BE_ASKED.store(topics != Topics::NONE || is_blocking || profile.is_some(), Relaxed);
        Ok(Self { topics, is_blocking, profile })
    }
}

/// Whether anything may want to hear of a call.
#[inline]
pub fn is_on() -> bool {
    MAY_BE_ASKED.load(Relaxed) || subscriber::wants_calls()
}

/// Whether each launch and copy is to be waited for.
#[inline]
pub(crate) fn is_blocking() -> bool {
    Settings::asked().is_some_and(|settings| settings.is_blocking)
}

fn is_printed(topic: Topics) -> bool {
    Settings::asked().is_some_and(|settings| settings.topics.has(topic))
}

#[inline]
fn profile() -> Option<&'static Profile> {
    Settings::asked()?.profile.as_ref()
}

/// Threads are numbered from 1, as they first appear.
fn thread_number() -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static NUMBER: Cell<usize> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        NUMBER.set(THREADS.fetch_add(1, Relaxed) + 1);
    }
    NUMBER.get()
}

/// Reports a step inside the runtime, under one of `HIP_DB`'s topics: `note!(MEM, "freed {bytes}")`.
macro_rules! note {
    ($topic:ident, $($message:tt)+) => {
        if $crate::trace::is_on() {
            $crate::trace::report($crate::trace::Topics::$topic, format_args!($($message)+));
        }
    };
}
pub(crate) use note;

#[cold]
pub(crate) fn report(topic: Topics, message: fmt::Arguments) {
    subscriber::event(topic, message);
    if is_printed(topic) {
        log::line(topic, message);
        if let Some(profile) = profile() {
            profile.timeline().instant(topic.name(), &message.to_string());
        }
    }
}
