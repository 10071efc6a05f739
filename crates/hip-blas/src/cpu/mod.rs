//! The CPU's engine. Levels 2 and 3 all come down to the matrix product of the `gemm` crate.
//!
//! Each routine has the parameters and the safety contract of its twin in [`raw`](crate::raw).

#![allow(unsafe_op_in_unsafe_fn)]

mod grid;
mod matrices;
mod triangles;
mod vectors;

use hip::{Result, Stream};
pub use matrices::*;
pub use vectors::*;

/// Runs a routine now, or records it in a graph.
///
/// # Safety
/// Any thread must be able to run `work`, as it can where that holds only numbers and device pointers.
pub unsafe fn run(stream: &Stream, name: &'static str, work: impl Fn() + 'static) -> Result<()> {
    struct Anywhere<F>(F);
    // SAFETY: the caller's duty.
    unsafe impl<F> Send for Anywhere<F> {}
    // SAFETY: likewise.
    unsafe impl<F> Sync for Anywhere<F> {}
    let work = Anywhere(work);
    // Borrowing the whole makes the closure capture the wrapper, not its field.
    stream.run_on_cpu(name, move || { &work }.0())
}
