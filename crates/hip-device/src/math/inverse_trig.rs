//! Inverse trigonometric functions. Each is a multiple of `π/2` plus an odd series.

use super::coefficients::{ASIN, ATAN};
use super::float::Float;
use super::wide::{HALF_PI, Wide};

pub fn asin<F: Float>(x: F) -> F {
    let a = x.abs();
    let (square, chord) = half_angle(a);
    let (right_angles, t, square) =
        if a > F::HALF { (F::ONE, -chord, square) } else { (F::ZERO, a, a * a) };
    angle(right_angles, t, square * ASIN.at(square)).copysign(x)
}

pub fn acos<F: Float>(x: F) -> F {
    let (square, chord) = half_angle(x.abs());
    let outer = if x < F::ZERO { (F::TWO, -chord, square) } else { (F::ZERO, chord, square) };
    let (right_angles, t, square) = if x.abs() > F::HALF { outer } else { (F::ONE, -x, x * x) };
    angle(right_angles, t, square * ASIN.at(square))
}

pub fn atan<F: Float>(x: F) -> F {
    let a = x.abs();
    let (right_angles, t) =
        if a > F::ONE { (F::ONE, -a.at_most(F::MODERATE).reciprocal()) } else { (F::ZERO, a) };
    arctangent(right_angles, t).copysign(x)
}

pub fn atan2<F: Float>(y: F, x: F) -> F {
    let steep = y.abs() > x.abs();
    let (small, large) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    // Two zeros count as a slope of zero, and two infinities as a slope of one.
    let diagonal = if large == F::ZERO { F::ZERO } else { F::ONE };
    let slope = if small == large { diagonal } else { small / large };
    let leftward = x.is_sign_negative();
    let flat = if leftward { F::TWO } else { F::ZERO };
    arctangent(if steep { F::ONE } else { flat }, slope.negate_if(steep != leftward)).copysign(y)
}

/// Gives `(s², 2s)` such that `acos(a) = 2 asin(s)`.
fn half_angle<F: Float>(a: F) -> (F, F) {
    let square = a.mul_add(-F::HALF, F::HALF);
    (square, F::TWO * square.sqrt())
}

fn arctangent<F: Float>(right_angles: F, t: F) -> F {
    let square = t * t;
    angle(right_angles, t, square * ATAN.at(square))
}

/// `right_angles · π/2 + t + t · excess`.
fn angle<F: Float>(right_angles: F, t: F, excess: F) -> F {
    let half_pi = Wide::<F>::of(HALF_PI);
    right_angles.mul_add(half_pi.hi, t + t.mul_add(excess, right_angles * half_pi.lo))
}
