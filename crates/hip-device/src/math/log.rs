//! Logarithms: `ln x = n ln 2 + ln(1 + f)`, with `1 + f` near one.

use std::f64::consts::FRAC_1_SQRT_2;
use std::hint::select_unpredictable;

use super::coefficients::{ATANH, ATANH_TAIL, LOG};
use super::float::Float;
use super::wide::{LN_2, LOG2_E, LOG10_2, LOG10_E, Wide};

/// The least `1 + f`. With this choice, `log1p` finds its `f` without a rounding error.
const START: f64 = 0.75;
const THIRD: Wide<f64> = Wide { hi: 1.0 / 3.0, lo: 1.850371707708594e-17 };

pub fn log<F: Float>(x: F) -> F {
    let (f, n) = reduce(x);
    or_special(x, natural(f, n))
}

pub fn log2<F: Float>(x: F) -> F {
    let (f, n) = reduce(x);
    let (head, tail) = rebased(f, Wide::of(LOG2_E));
    or_special(x, (n + head) + tail)
}

pub fn log10<F: Float>(x: F) -> F {
    let (f, n) = reduce(x);
    let (head, tail) = rebased(f, Wide::of(LOG10_E));
    // A wide sum makes the logarithm of a power of ten exact.
    let sum = (Wide::of(LOG10_2) * n).add_smaller(head.into());
    or_special(x, sum.hi + (sum.lo + tail))
}

pub fn log1p<F: Float>(x: F) -> F {
    let sum = F::ONE + x;
    let n = sum.octave(F::of(START));
    // f = (1 + x) / 2^n - 1. The limit keeps 2^-n normal, where it no longer counts.
    let f =
        x.add_to_exponent(n.wrapping_neg()) + (F::power_of_two(n.min(64).wrapping_neg()) - F::ONE);
    if x == F::ZERO { x } else { or_special(sum, natural(f, F::from_i32(n))) }
}

/// `ln x` for a finite positive `x`, with about ten bits more than the type has.
pub fn log_extended<F: Float>(x: F) -> Wide<F> {
    // ln(1 + f) = 2 atanh(s), with s = f / (2 + f).
    let (m, n) = x.split(F::of(FRAC_1_SQRT_2));
    let f = m - F::ONE;
    let reciprocal = (m + F::ONE).reciprocal();
    let s = f * reciprocal;
    let s_error = s.mul_add(-f, s.mul_add(-F::TWO, f)) * reciprocal;

    let square = Wide::product(s, s);
    let z = square.hi;
    let third = Wide::<F>::of(THIRD);
    let series = Wide::ordered_sum(third.hi, z.mul_add(ATANH_TAIL.at(z), third.lo));
    // The derivative of atanh carries the error of s into the result.
    let head = Wide { hi: s, lo: s_error.mul_add(z.mul_add(z, z), s_error) };
    let Wide { hi, lo } = head.add_smaller(square * s * series);
    (Wide::of(LN_2) * F::from_i32(n)).add_smaller(Wide { hi: hi + hi, lo: lo + lo })
}

/// Like [`log_extended`], for a wide argument.
pub fn log_wide<F: Float>(x: Wide<F>) -> Wide<F> {
    log_extended(x.hi) + Wide::from(x.lo / x.hi)
}

/// `result` if `x` is finite and positive, and otherwise what any logarithm of `x` is.
pub fn or_special<F: Float>(x: F, result: F) -> F {
    // Infinite for a positive x, and NaN for a negative one.
    let not_finite = x.mul_add(F::INFINITY, F::INFINITY);
    let result = select_unpredictable(x.is_finite_and_unsigned(), result, not_finite);
    select_unpredictable(x == F::ZERO, -F::INFINITY, result)
}

/// Gives `(f, n)`.
fn reduce<F: Float>(x: F) -> (F, F) {
    let (m, n) = x.split(F::of(START));
    (m - F::ONE, F::from_i32(n))
}

fn natural<F: Float>(f: F, n: F) -> F {
    let ln_2 = Wide::<F>::of(LN_2);
    let head = n.mul_add(ln_2.hi, f);
    if F::IS_SINGLE {
        // ln 2 happens to be so near an f32 that its low part does not count.
        f.mul_add(excess(f), head)
    } else {
        head + f.mul_add(excess(f), n * ln_2.lo)
    }
}

/// `factor · ln(1 + f)` as a head and a tail, so that adding the exponent's share loses nothing.
fn rebased<F: Float>(f: F, factor: Wide<F>) -> (F, F) {
    let head = Wide::product(f, factor.hi);
    (head.hi, f.mul_add(excess(f).mul_add(factor.hi, factor.lo), head.lo))
}

/// `ln(1 + f) / f - 1`.
fn excess<F: Float>(f: F) -> F {
    if F::IS_SINGLE {
        return f * LOG.at(f);
    }
    // For an f64, a division is cheaper than the 14 terms that the series of 2 atanh(s) saves.
    let reciprocal = f.mul_add(F::HALF, F::ONE).reciprocal();
    let s = F::HALF * f * reciprocal;
    (s * s * reciprocal).mul_add(ATANH.at(s * s), -s)
}
