//! AMD's roctx: a library that passes ranges on to whichever profiler has registered with it.

use std::ffi::CStr;

use hip_ffi::roctx::Roctx;

use super::Annotator;

pub(super) fn load() -> Option<Box<dyn Annotator>> {
    Some(Box::new(Roctx::load().ok()?))
}

impl Annotator for Roctx {
    fn push(&self, name: &CStr) {
        // SAFETY: it copies the string.
        unsafe { self.roctxRangePushA(name.as_ptr()) };
    }

    fn pop(&self) {
        // SAFETY: it has no duties; with no range open it returns an error.
        unsafe { self.roctxRangePop() };
    }
}
