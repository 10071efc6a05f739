use std::fmt;
use std::panic::Location;

use hip_device::Dim3;

/// A panic in a kernel. Where several threads panic, it describes one of them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelPanic {
    /// The kernel's name.
    pub kernel: &'static str,
    /// The call that launched it.
    pub launched_at: &'static Location<'static>,
    /// What the panic said.
    pub message: String,
    /// The source file, or `<unknown>`.
    pub file: String,
    /// The line, counted from 1, or 0 where the file is unknown.
    pub line: u32,
    /// The column, counted from 1, or 0 where the file is unknown.
    pub column: u32,
    /// The block that panicked.
    pub block: Dim3,
    /// The thread within it.
    pub thread: Dim3,
    /// Whether this is a fault that `HIP_CHECK=1` found, such as a race. The message names the other party.
    pub is_fault: bool,
}

impl KernelPanic {
    pub(crate) fn new(
        kernel: &'static str,
        launched_at: &'static Location<'static>,
        message: String,
        location: Option<(String, u32, u32)>,
        block: Dim3,
        thread: Dim3,
    ) -> Self {
        let (file, line, column) = location.unwrap_or_else(|| ("<unknown>".into(), 0, 0));
        Self { kernel, launched_at, message, file, line, column, block, thread, is_fault: false }
    }
}

impl fmt::Display for KernelPanic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, launched_at, message, file, line, column, block, thread, is_fault } =
            self;
        let failed = if *is_fault { "failed a check" } else { "panicked" };
        write!(f, "kernel `{kernel}` {failed} at {file}:{line}:{column}")?;
        write!(f, " in block {block}, thread {thread}: {message}")?;
        write!(f, "\nlaunched at {launched_at}")
    }
}
