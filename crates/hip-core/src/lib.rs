//! The runtime.

#[doc(hidden)]
pub mod image;
