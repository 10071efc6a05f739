//! Builds real projects with cargo, since the GPU compiler runs only in a real build.

#[path = "../common/mod.rs"]
mod common;
mod interop;
mod mistakes;
mod project;
mod projects;
mod random;
mod rebuilds;
mod traps;

/// The root of this repository.
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
