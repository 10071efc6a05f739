//! Kernels that other compilers have built.

#[path = "../common/mod.rs"]
mod common;
mod files;
mod launches;
mod refusals;

const ANSWER: &str = include_str!("answer.ptx");
