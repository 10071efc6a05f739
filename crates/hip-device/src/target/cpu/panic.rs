//! Turns a kernel's panic into a value.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::thread::{CURRENT, position};
use crate::Dim3;

/// A panic in a kernel on the CPU.
#[derive(Clone, Debug)]
pub struct Panic {
    /// What the panic said.
    pub message: String,
    /// File, line and column. Unknown if the program has replaced the panic hook since its first launch.
    pub location: Option<(String, u32, u32)>,
    /// The block that panicked.
    pub block: Dim3,
    /// The thread within it.
    pub thread: Dim3,
    /// Whether the checked mode raised it.
    pub is_fault: bool,
}

thread_local! {
    static LOCATION: Cell<Option<(String, u32, u32)>> = const { Cell::new(None) };
}

/// Only a hook learns where a panic happened. Ours passes on every panic that is not a kernel's.
fn install_hook() {
    static HOOK: Once = Once::new();
    if cfg!(panic = "abort") || std::thread::panicking() {
        return;
    }
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if CURRENT.with(|current| current.in_kernel.get()) {
                LOCATION.set(info.location().map(|at| (at.file().into(), at.line(), at.column())));
            } else {
                previous(info);
            }
        }));
    });
}

/// Runs `blocks` as kernel code.
pub(super) fn catch(blocks: impl FnOnce()) -> Result<(), Panic> {
    install_hook();
    CURRENT.with(|current| {
        current.in_kernel.set(true);
        let outcome = panic::catch_unwind(AssertUnwindSafe(blocks));
        current.in_kernel.set(false);
        outcome.map_err(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            Panic {
                message: text.or(payload.downcast_ref().copied()).unwrap_or("Box<dyn Any>").into(),
                location: LOCATION.take(),
                block: current.block_idx.get(),
                thread: position(current.thread_rank.get(), current.block_dim.get()),
                is_fault: false,
            }
        })
    })
}
