//! What a launch gives a kernel beyond its arguments.

#[path = "../common/mod.rs"]
mod common;
mod cooperative;
mod lines;
mod printing;
mod shared;
mod variables;
