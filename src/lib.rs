//! HIP for Rust.
