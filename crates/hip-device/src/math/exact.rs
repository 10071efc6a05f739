//! Functions whose result needs no approximation.

use super::float::Float;

pub fn round<F: Float>(x: F) -> F {
    // Adding a whole half would carry the float just below one half up to one.
    let almost_half = F::HALF - F::power_of_two(const { -F::PRECISION - 1 });
    (x + almost_half.copysign(x)).trunc()
}

pub fn fdim<F: Float>(x: F, y: F) -> F {
    if x <= y { F::ZERO } else { x - y }
}

/// Long division, with a digit nearly as wide as the significand.
pub fn fmod<F: Float>(x: F, y: F) -> F {
    let (mut rest, divisor) = (x.abs(), y.abs());
    if !(rest < F::INFINITY && divisor > F::ZERO) {
        return F::NAN;
    }
    while rest >= divisor {
        let gap = rest.split(F::ONE).1.wrapping_sub(divisor.split(F::ONE).1);
        let unit = divisor.scale(gap.wrapping_sub(const { F::PRECISION - 2 }).max(0));
        // The digit is right or one too large, and either way the remainder is exact.
        let remainder = (rest / unit).trunc().mul_add(-unit, rest);
        rest = if remainder < F::ZERO { remainder + unit } else { remainder };
    }
    rest.copysign(x)
}
