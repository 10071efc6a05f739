//! The vendors' ways to tell their profilers of ranges.

#[cfg(not(hip_device))]
mod nvtx;
#[cfg(not(hip_device))]
mod roctx;

use std::ffi::CStr;
use std::sync::LazyLock;

/// Keeps a stack of ranges for each thread.
pub(super) trait Annotator: Send + Sync {
    fn push(&self, name: &CStr);
    fn pop(&self);
}

/// Those that this process has. They are loaded at its first range.
pub(super) static ANNOTATORS: LazyLock<Vec<Box<dyn Annotator>>> = LazyLock::new(|| {
    #[cfg(hip_device)]
    unreachable!("a kernel cannot open a range");
    #[cfg(not(hip_device))]
    [roctx::load(), nvtx::load()].into_iter().flatten().collect()
});
