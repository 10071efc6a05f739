//! Powers and roots.

use super::exp::exp_wide;
use super::float::Float;
use super::log::{log_extended, or_special};
use super::wide::Wide;

pub fn pow<F: Float>(x: F, y: F) -> F {
    let log = log_extended(x.abs());
    let magnitude = exp_wide(Wide { hi: or_special(x.abs(), log.hi), lo: log.lo } * y);
    if x > F::ZERO && !magnitude.is_nan() {
        return magnitude;
    }
    if y == F::ZERO || x == F::ONE || (x == -F::ONE && y.abs() == F::INFINITY) {
        F::ONE
    } else if y.trunc() == y {
        magnitude.negate_if(x.is_sign_negative() && y.is_odd())
    } else if x < F::ZERO && x > -F::INFINITY {
        F::NAN
    } else {
        magnitude
    }
}

/// Multiplies in the order that the host's `powi` does, so the bits agree.
pub fn powi<F: Float>(x: F, n: i32) -> F {
    let (mut product, mut square, mut bits) = (F::ONE, x, n.unsigned_abs());
    while bits != 0 {
        if bits & 1 != 0 {
            product = product * square;
        }
        square = square * square;
        bits >>= 1;
    }
    if n < 0 { F::ONE / product } else { product }
}

pub fn rsqrt<F: Float>(x: F) -> F {
    F::ONE / x.sqrt()
}

pub fn cbrt<F: Float>(x: F) -> F {
    // Moves away from both ends of the range by a perfect cube.
    let shift = if x.abs() < F::ONE { F::PRECISION } else { const { -F::PRECISION } };
    let a = x.abs() * F::power_of_two(shift.wrapping_mul(3));

    // The bits of a float are nearly its logarithm, so this is within 4% of a^(-1/3).
    let origin =
        const { ((F::BIAS as f64 * 4.0 / 3.0 - 0.066) * (1 << F::EXPONENT_SHIFT) as f64) as i32 };
    let seed = F::ZERO.with_high_word(origin.wrapping_sub((a.high_word() as u32 / 3) as i32));
    let inverse = refine_inverse_cbrt(a, seed);
    let inverse = if F::IS_SINGLE { inverse } else { refine_inverse_cbrt(a, inverse) };

    // One step of Newton's method on the root itself, with an exact residual.
    let slope = inverse * inverse;
    let root = a * slope;
    let square = Wide::product(root, root);
    let residual = square.lo.mul_add(-root, square.hi.mul_add(-root, a));
    let root =
        residual.mul_add(slope * F::of(1.0 / 3.0), root).add_to_exponent(shift.wrapping_neg());
    if a > F::ZERO && a < F::INFINITY { root.copysign(x) } else { x }
}

/// Multiplies `y` by four terms of `(1 - e)^(-1/3)`, where `e = 1 - a y³`.
fn refine_inverse_cbrt<F: Float>(a: F, y: F) -> F {
    let e = (a * y).mul_add(-(y * y), F::ONE);
    let series = e.mul_add(F::of(14.0 / 81.0), F::of(2.0 / 9.0)).mul_add(e, F::of(1.0 / 3.0));
    (y * e).mul_add(series, y)
}

pub fn hypot<F: Float>(x: F, y: F) -> F {
    let larger = x.abs().max(y.abs());
    // Scales the larger to about one, so that its square neither overflows nor underflows.
    let n = larger.octave(F::ONE).max(const { 1 - F::BIAS }).min(const { F::BIAS - 1 });
    let down = F::power_of_two(n.wrapping_neg());
    let (x, y) = (x * down, y * down);
    let length = x.mul_add(x, y * y).sqrt() * F::power_of_two(n);
    if larger == F::INFINITY { larger } else { length }
}
