//! Numbers of twice the precision, for the few steps that need it.

use std::f64::consts;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::float::Float;

/// The unevaluated sum `hi + lo`, where `lo` is within a few units in the last place of `hi`.
#[derive(Clone, Copy)]
pub struct Wide<F> {
    pub hi: F,
    pub lo: F,
}

pub const LN_2: Wide<f64> = Wide { hi: consts::LN_2, lo: 2.3190468138462996e-17 };
pub const LN_10: Wide<f64> = Wide { hi: consts::LN_10, lo: -2.1707562233822494e-16 };
pub const LOG2_E: Wide<f64> = Wide { hi: consts::LOG2_E, lo: 2.0355273740931033e-17 };
pub const LOG10_E: Wide<f64> = Wide { hi: consts::LOG10_E, lo: 1.098319650216765e-17 };
pub const LOG10_2: Wide<f64> = Wide { hi: consts::LOG10_2, lo: -2.8037281277851704e-18 };
pub const HALF_PI: Wide<f64> = Wide { hi: consts::FRAC_PI_2, lo: 6.123233995736766e-17 };

impl<F: Float> Wide<F> {
    /// Rounds a constant to this type.
    pub fn of(constant: Wide<f64>) -> Self {
        let hi = if F::IS_SINGLE { f64::from(constant.hi as f32) } else { constant.hi };
        Self { hi: F::of(hi), lo: F::of(constant.hi - hi + constant.lo) }
    }

    /// `a + b`, exactly.
    pub fn sum(a: F, b: F) -> Self {
        let hi = a + b;
        let from_b = hi - a;
        Self { hi, lo: (a - (hi - from_b)) + (b - from_b) }
    }

    /// `large + small`, exactly, if `large` is zero or its exponent is not below that of `small`.
    pub fn ordered_sum(large: F, small: F) -> Self {
        let hi = large + small;
        Self { hi, lo: (large - hi) + small }
    }

    /// `a · b`, exactly.
    pub fn product(a: F, b: F) -> Self {
        let hi = a * b;
        Self { hi, lo: a.mul_add(b, -hi) }
    }

    /// A cheaper `+`, for a smaller addend that cannot cancel most of `self`.
    pub fn add_smaller(self, other: Self) -> Self {
        let Self { hi, lo } = Self::ordered_sum(self.hi, other.hi);
        Self { hi, lo: lo + (self.lo + other.lo) }
    }

    /// The root of a positive number.
    pub fn sqrt(self) -> Self {
        let hi = self.hi.sqrt();
        Self { hi, lo: (hi.mul_add(-hi, self.hi) + self.lo) / (hi + hi) }
    }

    pub fn round(self) -> F {
        self.hi + self.lo
    }
}

impl<F: Float> From<F> for Wide<F> {
    fn from(hi: F) -> Self {
        // Adding -0 changes nothing, so the optimiser drops it. It has to keep an addition of +0.
        Self { hi, lo: -F::ZERO }
    }
}

impl<F: Float> Neg for Wide<F> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { hi: -self.hi, lo: -self.lo }
    }
}

impl<F: Float> Add for Wide<F> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self { hi, lo } = Self::sum(self.hi, other.hi);
        Self::ordered_sum(hi, lo + (self.lo + other.lo))
    }
}

impl<F: Float> Sub for Wide<F> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<F: Float> Mul<F> for Wide<F> {
    type Output = Self;

    fn mul(self, factor: F) -> Self {
        let Self { hi, lo } = Self::product(self.hi, factor);
        Self { hi, lo: self.lo.mul_add(factor, lo) }
    }
}

impl<F: Float> Mul for Wide<F> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let Self { hi, lo } = self * other.hi;
        Self { hi, lo: self.hi.mul_add(other.lo, lo) }
    }
}

impl<F: Float> Div for Wide<F> {
    type Output = Self;

    fn div(self, divisor: Self) -> Self {
        let reciprocal = F::ONE / divisor.hi;
        let hi = self.hi * reciprocal;
        let remainder = hi.mul_add(-divisor.hi, self.hi) + hi.mul_add(-divisor.lo, self.lo);
        Self { hi, lo: remainder * reciprocal }
    }
}
