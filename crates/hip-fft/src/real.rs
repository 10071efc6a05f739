//! The precisions.

use std::fmt::Debug;

use hip::{Lanes, Value, Vector};
use num_complex::Complex;
use num_traits::Float;

use crate::own::Kernels;

/// `f32` or `f64`.
pub trait Real: Float + Lanes<2> + Value + Debug + Kernels {
    /// The nearest value.
    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value
    }
}

/// A complex number in memory. Its alignment lets it move in one instruction.
pub type Pair<T> = Vector<T, 2>;

#[inline(always)]
pub(crate) fn complex<T: Real>(pair: Pair<T>) -> Complex<T> {
    Complex::new(pair[0], pair[1])
}

#[inline(always)]
pub(crate) fn pair<T: Real>(value: Complex<T>) -> Pair<T> {
    Vector::new([value.re, value.im])
}

/// The product, in four instructions.
#[inline(always)]
pub(crate) fn times<T: Real>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    Complex::new(a.re.mul_add(b.re, -(a.im * b.im)), a.re.mul_add(b.im, a.im * b.re))
}
