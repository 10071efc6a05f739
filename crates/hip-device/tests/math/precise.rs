//! A float of about 104 bits that neither overflows nor underflows.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// `(hi + lo) · 2^exponent`, with `|hi|` in `[1, 2)` or zero.
#[derive(Clone, Copy, Debug)]
pub struct Precise {
    hi: f64,
    lo: f64,
    exponent: i32,
}

impl Precise {
    fn new(a: f64, b: f64, exponent: i32) -> Self {
        let (hi, lo) = two_sum(a, b);
        if hi == 0.0 {
            return Self { hi, lo, exponent: -1_000_000 };
        }
        let shift = (hi.abs().to_bits() >> 52) as i32 - 1023;
        let scale = power_of_two(-shift);
        Self { hi: hi * scale, lo: lo * scale, exponent: exponent + shift }
    }

    /// `floor(log2 |self|)`.
    pub fn exponent(self) -> i32 {
        self.exponent - i32::from(self.hi.abs() == 1.0 && self.hi * self.lo < 0.0)
    }

    /// `self · 2^n`.
    pub fn scale(self, n: i32) -> Self {
        Self { exponent: self.exponent + n, ..self }
    }

    pub fn to_f64(self) -> f64 {
        let n = self.exponent.clamp(-2000, 2000);
        self.hi * power_of_two(n / 2) * power_of_two(n - n / 2)
    }

    pub fn sqrt(self) -> Self {
        if self.hi == 0.0 {
            return self;
        }
        let half = self.exponent / 2;
        let guess = Self::from(self.scale(-2 * half).to_f64().sqrt()).scale(half);
        (guess + self / guess).scale(-1)
    }
}

fn power_of_two(n: i32) -> f64 {
    f64::from_bits(((n.max(-1023) + 1023) as u64) << 52)
}

fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

impl From<f64> for Precise {
    fn from(x: f64) -> Self {
        let shift = if x.abs() < 1.0 { 100 } else { -100 };
        Self::new(x * power_of_two(shift), 0.0, -shift)
    }
}

impl Neg for Precise {
    type Output = Self;

    fn neg(self) -> Self {
        Self { hi: -self.hi, lo: -self.lo, ..self }
    }
}

impl<T: Into<Self>> Add<T> for Precise {
    type Output = Self;

    fn add(self, other: T) -> Self {
        let other = other.into();
        let (a, b) = if self.exponent > other.exponent { (self, other) } else { (other, self) };
        let scale = power_of_two(b.exponent - a.exponent);
        let (hi, lo) = two_sum(a.hi, b.hi * scale);
        Self::new(hi, lo + (a.lo + b.lo * scale), a.exponent)
    }
}

impl<T: Into<Self>> Sub<T> for Precise {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<T: Into<Self>> Mul<T> for Precise {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        let hi = self.hi * other.hi;
        let lo = self.hi.mul_add(other.hi, -hi) + (self.hi * other.lo + self.lo * other.hi);
        Self::new(hi, lo, self.exponent + other.exponent)
    }
}

impl<T: Into<Self>> Div<T> for Precise {
    type Output = Self;

    fn div(self, other: T) -> Self {
        let other = other.into();
        let hi = self.hi / other.hi;
        let lo = (hi.mul_add(-other.hi, self.hi) + self.lo - hi * other.lo) / other.hi;
        Self::new(hi, lo, self.exponent - other.exponent)
    }
}
