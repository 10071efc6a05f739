//! Fourier transforms on any device.

pub mod block;
#[allow(missing_docs)]
pub mod own;
mod real;

pub use num_complex::{Complex, Complex32, Complex64};
pub use real::Real;
