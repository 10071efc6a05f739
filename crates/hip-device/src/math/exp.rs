//! Exponentials: `e^x = 2^n e^r`, with `|r| <= ln(2) / 2`.

use std::f64::consts::LOG2_E;

use super::coefficients::EXP;
use super::float::Float;
use super::wide::{LN_2, LN_10, Wide};

pub fn exp<F: Float>(x: F) -> F {
    let (significand, n) = exp_parts(clamp(x));
    significand.scale(n)
}

/// `e^x` in half the instructions, through the GPU's own `2^x` on a reduced argument.
#[cfg(hip_device)]
pub fn exp_by_hardware(x: f32) -> f32 {
    /// Adding this rounds to a whole number, and leaves its biased exponent in the low bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    /// From the least normal exponent to the greatest.
    const POWERS: f32 = 126.0 + 127.0;
    const LOG2_E_REST: f32 = (LOG2_E - LOG2_E as f32 as f64) as f32;
    // Rounding down puts the power just above one, where an ulp is widest. Beyond the normal powers of
    // two, the reduced argument takes up what is left.
    let share = super::hardware::saturate(x.mul_add(LOG2_E as f32 / POWERS, 125.5 / POWERS));
    let rounded = share.mul_add(POWERS, ROUNDER - 126.0);
    let reduced = x.mul_add(LOG2_E_REST, x.mul_add(LOG2_E as f32, ROUNDER - rounded));
    super::hardware::exp2(reduced) * f32::from_bits(rounded.to_bits() << 23)
}

pub fn exp2<F: Float>(x: F) -> F {
    let x = x.at_least(F::pick(-152.0, -1077.0)).at_most(F::pick(129.0, 1025.0));
    let (whole, n) = x.nearest_to_product(F::ONE);
    near_zero((x - whole) * F::of(LN_2.hi)).scale(n)
}

pub fn exp10<F: Float>(x: F) -> F {
    exp_wide(Wide::of(LN_10) * x)
}

pub fn expm1<F: Float>(x: F) -> F {
    // Below the lower limit the result is -1, and above the upper one it overflows.
    let (r, tail, n) = reduce_wide(x.at_least(F::of(-40.0)).at_most(F::pick(89.0, 710.0)).into());
    // Works on half the result, since 2^n itself can overflow.
    let scale = F::power_of_two(n.wrapping_sub(1));
    let half = scale.mul_add(tail, scale.mul_add(r, scale - F::HALF));
    if x.abs() < F::power_of_two(const { -F::PRECISION }) { x } else { half + half }
}

/// `e^x` as a significand near one and a power of two, for `|x| < 2^20`.
pub fn exp_parts<F: Float>(x: F) -> (F, i32) {
    let ln_2 = Wide::<F>::of(LN_2);
    let (whole, n) = x.nearest_to_product(F::of(LOG2_E));
    (near_zero(whole.mul_add(-ln_2.lo, whole.mul_add(-ln_2.hi, x))), n)
}

/// `e^x`. Where the result is zero or infinite, `x.lo` can be anything.
pub fn exp_wide<F: Float>(x: Wide<F>) -> F {
    let hi = clamp(x.hi);
    let (r, tail, n) = reduce_wide(Wide { hi, lo: if hi == x.hi { x.lo } else { F::ZERO } });
    // Only one rounding counts, so that exact powers come out exact.
    let head = Wide::ordered_sum(F::ONE, r);
    (head.hi + (head.lo + tail)).scale(n)
}

/// Limits `x` to just beyond where `e^x` underflows and `e^x / 2` overflows.
pub fn clamp<F: Float>(x: F) -> F {
    x.at_least(F::pick(-105.0, -746.0)).at_most(F::pick(90.0, 711.0))
}

fn near_zero<F: Float>(r: F) -> F {
    EXP.at(r).mul_add(r, F::ONE).mul_add(r, F::ONE)
}

/// Gives `(r, tail, n)` such that `e^x = 2^n (1 + r + tail)`, with no rounding error in `r`.
pub fn reduce_wide<F: Float>(x: Wide<F>) -> (F, F, i32) {
    let ln_2 = Wide::<F>::of(LN_2);
    let (whole, n) = x.hi.nearest_to_product(F::of(LOG2_E));
    let exact = whole.mul_add(-ln_2.hi, x.hi);
    let rest = whole.mul_add(-ln_2.lo, x.lo);
    let r = exact + rest;
    (exact, (r * r).mul_add(EXP.at(r), rest), n)
}
