#![doc = include_str!("../../../docs/fft.md")]
// The device pass only type-checks this crate, and leaves two engines out.
#![cfg_attr(hip_device, allow(unused))]

pub mod block;
mod convolution;
mod engines;
mod grid;
mod own;
mod passes;
mod plan;
mod problem;
pub mod raw;
mod real;
mod transform;

pub use convolution::{Convolution, Filter, On, Sample};
pub use hip::library::Engine;
pub use num_complex::{Complex, Complex32, Complex64};
pub use plan::{ComplexPlan, Plan, RealPlan};
pub use real::Real;
pub use transform::{Direction, Norm, Transform};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/convolution.md")]
struct ConvolutionPage;
