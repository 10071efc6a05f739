//! The program's own names for stretches of its time.

use std::ffi::CString;
use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::time::Instant;

use super::subscriber::Entered;
use super::vendors::ANNOTATORS;
use super::{Topics, is_printed, log, profile};

/// Names what this thread does until the guard is dropped.
///
/// The range goes to AMD's profilers through roctx, to NVIDIA's through NVTX, to `HIP_PROFILE`'s timeline,
/// to `HIP_TRACE_API` and to a `tracing` subscriber. If none listens, the name is not formatted, so
/// `format_args!` costs nothing.
pub fn range(name: impl Display) -> Range {
    Range::open(&name)
}

/// The guard that [`range`] returns. A thread's ranges nest, so dropping any ends the innermost.
#[must_use = "the range ends when this is dropped"]
pub struct Range {
    /// Its name and start, if it is printed.
    printed: Option<(String, Instant)>,
    _span: Entered,
    _on_one_thread: PhantomData<*const ()>,
}

impl Range {
    fn open(name: &dyn Display) -> Self {
        let span = Entered::range(name);
        let printed = is_printed(Topics::API).then(|| (name.to_string(), Instant::now()));
        if let Some((name, _)) = &printed {
            log::enter(format_args!("range {name:?}"));
        }
        if let Some(profile) = profile() {
            // Formatting runs the program's code, so it comes before the lock.
            let name = name.to_string();
            profile.timeline().begin("range", &name, &[]);
        }
        if !ANNOTATORS.is_empty() {
            let name = CString::new(name.to_string().replace('\0', "\\0")).expect("it has no NUL");
            ANNOTATORS.iter().for_each(|annotator| annotator.push(&name));
        }
        Self { printed, _span: span, _on_one_thread: PhantomData }
    }
}

impl Drop for Range {
    fn drop(&mut self) {
        ANNOTATORS.iter().for_each(|annotator| annotator.pop());
        if let Some(profile) = profile() {
            profile.timeline().end(&[]);
        }
        if let Some((name, start)) = &self.printed {
            log::leave(format_args!("range {name:?} in {:.1?}", start.elapsed()));
        }
    }
}

impl fmt::Debug for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Range").finish_non_exhaustive()
    }
}
