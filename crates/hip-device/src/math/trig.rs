//! Sine, cosine and tangent.

use super::coefficients::{COS, SIN};
use super::float::Float;
use super::quadrant::reduce;

pub fn sin<F: Float>(x: F) -> F {
    let (r, quadrant) = reduce(x);
    sine_in(quadrant, r)
}

pub fn cos<F: Float>(x: F) -> F {
    let (r, quadrant) = reduce(x);
    sine_in(quadrant.wrapping_add(1), r)
}

pub fn sincos<F: Float>(x: F) -> (F, F) {
    let (r, quadrant) = reduce(x);
    (sine_in(quadrant, r), sine_in(quadrant.wrapping_add(1), r))
}

pub fn tan<F: Float>(x: F) -> F {
    let (r, quadrant) = reduce(x);
    let (sin, cos) = near_zero(r);
    let (rise, run) = if quadrant & 1 == 0 { (sin, cos) } else { (-cos, sin) };
    rise / run
}

/// `sin(quadrant · π/2 + r)`. Evaluating both polynomials costs no more than selecting coefficients.
fn sine_in<F: Float>(quadrant: i32, r: F) -> F {
    let (sin, cos) = near_zero(r);
    (if quadrant & 1 == 0 { sin } else { cos }).negate_if(quadrant & 2 != 0)
}

fn near_zero<F: Float>(r: F) -> (F, F) {
    (SIN.odd_series(r), COS.at(r * r).mul_add(r * r, F::ONE))
}
