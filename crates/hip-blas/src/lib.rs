//! BLAS on any device.

mod own;
mod product;
mod scalar;

pub use num_complex::{Complex32, Complex64};
pub use product::{Factor, Op, Precision};
pub use scalar::{Element, Scalar};
