//! Hyperbolic functions and their inverses.

use super::coefficients::{SINH, TANH};
use super::exp::{clamp, exp_parts};
use super::float::Float;
use super::log::log_wide;
use super::wide::{LN_2, Wide};

pub fn sinh<F: Float>(x: F) -> F {
    let a = x.abs();
    let half = half_exp(a);
    let large = half.at_most(F::MODERATE).reciprocal().mul_add(F::of(-0.25), half);
    (if a < F::ONE { SINH.odd_series(a) } else { large }).copysign(x)
}

pub fn cosh<F: Float>(x: F) -> F {
    let half = half_exp(x.abs());
    half.at_most(F::MODERATE).reciprocal().mul_add(F::of(0.25), half)
}

pub fn tanh<F: Float>(x: F) -> F {
    // Beyond the limit the result rounds to one.
    let (significand, n) = exp_parts(F::TWO * x.abs().at_most(F::of(20.0)));
    let denominator = significand.mul_add(F::power_of_two(n), F::ONE);
    let large = denominator.reciprocal().mul_add(-F::TWO, F::ONE).copysign(x);
    if x.abs() < F::of(0.625) { TANH.odd_series(x) } else { large }
}

pub fn asinh<F: Float>(x: F) -> F {
    let a = x.abs();
    if a < F::INFINITY && !a.is_tiny() { log_of_sum_with_root(a, F::ONE).copysign(x) } else { x }
}

pub fn acosh<F: Float>(x: F) -> F {
    if x > F::ONE && x < F::INFINITY {
        log_of_sum_with_root(x, -F::ONE)
    } else if x >= F::ONE {
        x - F::ONE
    } else {
        F::NAN
    }
}

pub fn atanh<F: Float>(x: F) -> F {
    let a = x.abs();
    let ratio = Wide::ordered_sum(F::ONE, a) / Wide::ordered_sum(F::ONE, -a);
    let inside = if a.is_tiny() { a } else { F::HALF * log_wide(ratio).hi };
    let outside = if a == F::ONE { F::INFINITY } else { F::NAN };
    (if a < F::ONE { inside } else { outside }).copysign(x)
}

/// `e^a / 2`, which is still finite a little beyond where `e^a` overflows.
fn half_exp<F: Float>(a: F) -> F {
    let (significand, n) = exp_parts(clamp(a));
    significand.scale(n.wrapping_sub(1))
}

/// `ln(a + sqrt(a² + offset))`.
fn log_of_sum_with_root<F: Float>(a: F, offset: F) -> F {
    // For a huge `a` the sum is 2a, and the square might overflow.
    let huge = a > F::power_of_two(F::PRECISION);
    let sum = (Wide::product(a, a) + offset.into()).sqrt() + a.into();
    let log = log_wide(if huge { a.into() } else { sum });
    log.hi + if huge { log.lo + F::of(LN_2.hi) } else { F::ZERO }
}
