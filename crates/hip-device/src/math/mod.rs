//! Math functions.
//!
//! The methods of `f32` and `f64` work in a kernel as they are: the compiler binds them to the code in
//! [`portable`], or in [`approximate`] if the kernel asks. This module adds what HIP has and `std` lacks.
//!
//! ```
//! use hip_device::math;
//!
//! fn gelu(x: f32) -> f32 {
//!     0.5 * x * (1.0 + math::erf(x * std::f32::consts::FRAC_1_SQRT_2))
//! }
//! assert!((gelu(1.0) - 0.841_344_7).abs() < 1e-6);
//! ```

pub mod approximate;
mod coefficients;
mod erf;
mod exact;
mod exp;
#[cfg(hip_device)]
mod exports;
mod float;
mod gamma;
mod hardware;
mod hyperbolic;
mod inverse_trig;
mod log;
mod polynomial;
pub mod portable;
mod power;
mod quadrant;
mod real;
mod trig;
mod wide;

pub use portable::{erf, erfc, lgamma, sincos, tgamma};
pub use real::Real;

/// `1 / sqrt(x)`. See [`Real::rsqrt`].
#[inline]
pub fn rsqrt<T: Real>(x: T) -> T {
    x.rsqrt()
}
