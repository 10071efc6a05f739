//! The gamma function and its logarithm. Both come from one wide `ln |Γ(x)|`.

use super::coefficients::{LN_GAMMA, STIRLING};
use super::exp::exp_wide;
use super::float::Float;
use super::log::{log_extended, log_wide};
use super::wide::Wide;

const ONE_MINUS_EULER: Wide<f64> = Wide { hi: 0.42278433509846713, lo: 4.942915152430645e-18 };
const HALF_LN_TAU: Wide<f64> = Wide { hi: 0.9189385332046728, lo: -3.8782941580672414e-17 };

pub fn lgamma<F: Float>(x: F) -> F {
    if is_pole(x) || x == F::INFINITY {
        F::INFINITY
    } else if x > F::power_of_two(const { F::BIAS - 16 }) {
        // Wide arithmetic would make a NaN of an overflow.
        x * (log_extended(x) - F::ONE.into()).hi
    } else {
        ln_gamma(x).hi
    }
}

pub fn tgamma<F: Float>(x: F) -> F {
    if is_pole(x) {
        return if x == F::ZERO { F::INFINITY.copysign(x) } else { F::NAN };
    }
    // Beyond the limit the result overflows.
    exp_wide(ln_gamma(x.at_most(F::of(172.0)))).negate_if(is_gamma_negative(x))
}

pub fn is_gamma_negative<F: Float>(x: F) -> bool {
    x.is_sign_negative() && !x.trunc().is_odd()
}

fn is_pole<F: Float>(x: F) -> bool {
    x <= F::ZERO && x.trunc() == x
}

fn ln_gamma<F: Float>(x: F) -> Wide<F> {
    let reflect = x < -F::HALF;
    let a = x.negate_if(reflect);
    let direct = if a < F::of(8.0) { by_recurrence(a) } else { by_stirling(a) };
    if !reflect {
        return direct;
    }
    // Γ(-a) Γ(a) = -π / (a sin πa), and π / sin πt = Γ(2 + t) Γ(2 - t) / (t (1 - t²)).
    let t = (a - a.round_ties_even()).abs();
    let divisor = Wide::product(a, t) * (Wide::from(F::ONE) - Wide::product(t, t));
    near_two(t) + near_two(-t) - log_wide(divisor) - direct
}

/// Steps from `2 + t` to `x >= -½` with `Γ(x + 1) = x Γ(x)`.
fn by_recurrence<F: Float>(x: F) -> Wide<F> {
    let whole = x.round_ties_even();
    let mut product = Wide::from(if whole < F::TWO { x.abs() } else { F::ONE });
    if whole == F::ZERO {
        product = product * Wide::ordered_sum(F::ONE, x);
    }
    let mut step = F::ONE;
    while step + F::ONE < whole {
        product = product * (x - step);
        step = step + F::ONE;
    }
    let log = log_wide(product);
    near_two(x - whole) + if whole < F::TWO { -log } else { log }
}

fn by_stirling<F: Float>(x: F) -> Wide<F> {
    let reciprocal = F::ONE / x;
    let series = reciprocal * STIRLING.at(reciprocal * reciprocal);
    log_extended(x) * Wide::ordered_sum(x, -F::HALF) - x.into()
        + Wide::of(HALF_LN_TAU)
        + series.into()
}

/// `ln Γ(2 + t)` for `|t| <= ½`.
fn near_two<F: Float>(t: F) -> Wide<F> {
    Wide::of(ONE_MINUS_EULER).add_smaller(Wide::product(t, LN_GAMMA.at(t))) * t
}
