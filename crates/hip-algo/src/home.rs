//! Which crate compiles the kernels of an algorithm that takes no closure.
//!
//! A generic function's kernels are compiled in each crate that calls it, and a plain function's in its
//! own. So an algorithm is a trait with two implementations, and each type names one of them.

/// This crate, once for all callers. It serves the common types.
pub struct Library;

/// The calling crate, which keeps this one quick to build.
pub struct Caller;
