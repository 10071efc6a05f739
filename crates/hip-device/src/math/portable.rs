//! Functions that give the same bits on every platform, apart from NaN payloads.
//!
//! On a GPU, these are what `f32::sin` and the other methods of `std` call. On the CPU those methods
//! call the system's library, so use these where the two must agree. Names and special values are C's.
//!
//! ```
//! use hip_device::math::portable;
//!
//! assert_eq!(portable::pow(3.0f32, 4.0), 81.0);
//! ```

use super::Real;

macro_rules! functions {
    ($($(#[$doc:meta])* $module:ident::$name:ident($($argument:ident),*);)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name<T: Real>($($argument: T),*) -> T {
            super::$module::$name($(T::Float::from($argument)),*).into()
        }
    )*};
}

functions! {
    /// The sine of `x` radians.
    trig::sin(x);
    /// The cosine of `x` radians.
    trig::cos(x);
    /// The tangent of `x` radians.
    trig::tan(x);
    /// The arcsine, in `[-π/2, π/2]`.
    inverse_trig::asin(x);
    /// The arccosine, in `[0, π]`.
    inverse_trig::acos(x);
    /// The arctangent, in `[-π/2, π/2]`.
    inverse_trig::atan(x);
    /// The angle of the point `(x, y)`, in `[-π, π]`.
    inverse_trig::atan2(y, x);
    /// The hyperbolic sine.
    hyperbolic::sinh(x);
    /// The hyperbolic cosine.
    hyperbolic::cosh(x);
    /// The hyperbolic tangent.
    hyperbolic::tanh(x);
    /// The inverse hyperbolic sine.
    hyperbolic::asinh(x);
    /// The inverse hyperbolic cosine.
    hyperbolic::acosh(x);
    /// The inverse hyperbolic tangent.
    hyperbolic::atanh(x);
    /// `e^x`.
    exp::exp(x);
    /// `2^x`.
    exp::exp2(x);
    /// `10^x`.
    exp::exp10(x);
    /// `e^x - 1`, accurate near zero.
    exp::expm1(x);
    /// The natural logarithm.
    log::log(x);
    /// The logarithm to base 2.
    log::log2(x);
    /// The logarithm to base 10.
    log::log10(x);
    /// `ln(1 + x)`, accurate near zero.
    log::log1p(x);
    /// `x^y`.
    power::pow(x, y);
    /// The cube root.
    power::cbrt(x);
    /// `1 / sqrt(x)`.
    power::rsqrt(x);
    /// `sqrt(x² + y²)`, with no overflow or underflow on the way.
    power::hypot(x, y);
    /// `x % y`, exactly.
    exact::fmod(x, y);
    /// `x - y` if that is positive, and otherwise zero.
    exact::fdim(x, y);
    /// The nearest integer, with halves going away from zero.
    exact::round(x);
    /// The error function.
    erf::erf(x);
    /// `1 - erf(x)`, accurate for large `x`.
    erf::erfc(x);
    /// `ln |Γ(x)|`.
    gamma::lgamma(x);
    /// `Γ(x)`.
    gamma::tgamma(x);
}

/// `x^n` by repeated squaring, so the error grows with `n`.
#[inline]
pub fn powi<T: Real>(x: T, n: i32) -> T {
    super::power::powi(T::Float::from(x), n).into()
}

/// `(sin(x), cos(x))`, for little more than the cost of one.
#[inline]
pub fn sincos<T: Real>(x: T) -> (T, T) {
    let (sin, cos) = super::trig::sincos(T::Float::from(x));
    (sin.into(), cos.into())
}
