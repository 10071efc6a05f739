//! What a launch gives a kernel beyond its arguments.

#[path = "../common/mod.rs"]
mod common;
mod shared;
