//! The error function and its complement.

use super::coefficients::{ERF, ERF_TAIL, ERFC};
use super::exp::{exp_parts, reduce_wide};
use super::float::Float;
use super::wide::Wide;

pub fn erf<F: Float>(x: F) -> F {
    let small = ERF.at(x * x).mul_add(x, x);
    // Beyond the limit the result rounds to one.
    let a = x.abs().at_most(F::pick(4.0, 6.0));
    let (significand, n) = exp_parts(ERF_TAIL.at(a - F::ONE));
    let large = significand.mul_add(-F::power_of_two(n), F::ONE).copysign(x);
    if a < F::ONE { small } else { large }
}

pub fn erfc<F: Float>(x: F) -> F {
    // Beyond the limit the result underflows.
    let a = x.abs().at_most(F::pick(10.1, 27.3));
    let (r, rest, n) = reduce_wide(-Wide::product(a, a));
    let Wide { hi, lo } = scaled_erfc(a);
    let significand = hi + hi.mul_add(r + rest, lo);
    // The first product is exact, and the second reaches the subnormals.
    let tail = significand * F::power_of_two(n.wrapping_add(64)) * F::power_of_two(-64);
    if x < F::ZERO { F::TWO - tail } else { tail }
}

/// `e^(a²) erfc(a)`. Two quotients share one reciprocal, and each is corrected by its remainder.
fn scaled_erfc<F: Float>(a: F) -> Wide<F> {
    let pivot = F::of(4.0);
    let reciprocal = (a + pivot).reciprocal();

    // q = (a - pivot) / (a + pivot) maps the half line to [-1, 1).
    let q = reciprocal.mul_add(-F::TWO * pivot, F::ONE);
    let q = q.mul_add(-a, (q + F::ONE).mul_add(-pivot, a)).mul_add(reciprocal, q);

    let numerator = ERFC.at(q);
    let hi = numerator * reciprocal;
    Wide { hi, lo: hi.mul_add(-a, hi.mul_add(-pivot, numerator)) * reciprocal }
}
