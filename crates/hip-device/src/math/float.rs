//! The operations that the algorithms are built from. Each is exact or correctly rounded everywhere.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::hardware;

/// `f32` or `f64`.
///
/// Exponents are handled in the high 32 bits alone, since GPUs have no 64-bit integer unit.
pub trait Float:
    Copy
    + PartialOrd
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + 'static
{
    /// The bits of the significand, with the implicit one.
    const PRECISION: i32;
    const BIAS: i32;
    const IS_SINGLE: bool = Self::PRECISION == 24;
    /// Where the exponent starts in the high word.
    const EXPONENT_SHIFT: i32 = (Self::PRECISION - 1) % 32;

    const ZERO: Self;
    const HALF: Self;
    const ONE: Self;
    const TWO: Self;
    const MIN_POSITIVE: Self;
    /// Large enough that its reciprocal vanishes beside one, and far from overflow.
    const MODERATE: Self;
    const INFINITY: Self;
    const NAN: Self;

    /// Rounds a constant to this type.
    fn of(constant: f64) -> Self;
    fn from_i32(value: i32) -> Self;
    fn from_i64(value: i64) -> Self;
    fn pick_slice(single: &'static [f32], double: &'static [f64]) -> &'static [Self];

    fn bits(self) -> u64;
    fn high_word(self) -> i32;
    fn with_high_word(self, word: i32) -> Self;

    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// `1 / self`, for `1 / MODERATE <= self <= MODERATE`.
    fn reciprocal(self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn trunc(self) -> Self;
    fn round_ties_even(self) -> Self;
    fn is_nan(self) -> bool;

    /// A constant that depends on the type.
    fn pick(single: f64, double: f64) -> Self {
        Self::of(if Self::IS_SINGLE { single } else { double })
    }

    /// `2^n`, which must be normal.
    fn power_of_two(n: i32) -> Self {
        Self::ZERO.with_high_word(n.wrapping_add(Self::BIAS) << Self::EXPONENT_SHIFT)
    }

    /// `self · 2^n` for `2 - 2 BIAS <= n <= 2 BIAS`. Two factors reach subnormals and infinity.
    fn scale(self, n: i32) -> Self {
        let both = n.wrapping_add(const { 2 * Self::BIAS });
        let first = both >> 1 << Self::EXPONENT_SHIFT;
        let second = (both << Self::EXPONENT_SHIFT).wrapping_sub(first);
        self * Self::ZERO.with_high_word(first) * Self::ZERO.with_high_word(second)
    }

    /// `self · 2^n`, where both that and `self` are normal.
    fn add_to_exponent(self, n: i32) -> Self {
        self.with_high_word(self.high_word().wrapping_add(n << Self::EXPONENT_SHIFT))
    }

    /// The `n` that puts a normal positive `self / 2^n` in `[start, 2 start)`.
    fn octave(self, start: Self) -> i32 {
        self.high_word().wrapping_sub(start.high_word()) >> Self::EXPONENT_SHIFT
    }

    /// Writes a finite positive number as `m · 2^n`, with `m` in `[start, 2 start)`.
    fn split(self, start: Self) -> (Self, i32) {
        let subnormal = self < Self::MIN_POSITIVE;
        let normal = if subnormal { self * Self::power_of_two(Self::PRECISION) } else { self };
        let n = normal.octave(start);
        let boost = if subnormal { Self::PRECISION } else { 0 };
        (normal.add_to_exponent(n.wrapping_neg()), n.wrapping_sub(boost))
    }

    /// The integer nearest to `self · factor`, as a float and as an integer, if below `2^22` in an
    /// `f32` or `2^31` in an `f64`. A large addend pushes the fraction out, which spares the slow
    /// rounding and conversion instructions.
    fn nearest_to_product(self, factor: Self) -> (Self, i32) {
        let shifter = Self::of(1.5) * Self::power_of_two(const { Self::PRECISION - 1 });
        let shifted = self.mul_add(factor, shifter);
        (shifted - shifter, (shifted.bits() as i32).wrapping_sub(shifter.bits() as i32))
    }

    /// The smaller of `self` and `limit`. Unlike `min`, it keeps a NaN.
    fn at_most(self, limit: Self) -> Self {
        if self > limit { limit } else { self }
    }

    /// The larger of `self` and `limit`. Unlike `max`, it keeps a NaN.
    fn at_least(self, limit: Self) -> Self {
        if self < limit { limit } else { self }
    }

    fn negate_if(self, condition: bool) -> Self {
        if condition { -self } else { self }
    }

    fn is_sign_negative(self) -> bool {
        self.high_word() < 0
    }

    /// Whether `self` is +0 or a finite positive number, in one comparison.
    fn is_finite_and_unsigned(self) -> bool {
        (self.high_word() as u32) < Self::INFINITY.high_word() as u32
    }

    /// Whether `self²` vanishes beside one.
    fn is_tiny(self) -> bool {
        self.abs() < Self::power_of_two(const { -Self::PRECISION / 2 - 1 })
    }

    /// Whether an integer is odd.
    fn is_odd(self) -> bool {
        (self * Self::HALF).trunc() != self * Self::HALF
    }
}

macro_rules! forward {
    ($($method:ident($($argument:ident),*) -> $result:ty;)*) => {$(
        #[inline]
        fn $method(self $(, $argument: Self)*) -> $result {
            self.$method($($argument),*)
        }
    )*};
}

macro_rules! implement {
    ($float:ident, $bits:ident, $pick:expr, $reciprocal:path) => {
        impl Float for $float {
            const PRECISION: i32 = $float::MANTISSA_DIGITS as i32;
            const BIAS: i32 = $float::MAX_EXP - 1;
            const ZERO: Self = 0.0;
            const HALF: Self = 0.5;
            const ONE: Self = 1.0;
            const TWO: Self = 2.0;
            const MIN_POSITIVE: Self = $float::MIN_POSITIVE;
            const MODERATE: Self = 1e30;
            const INFINITY: Self = $float::INFINITY;
            const NAN: Self = $float::NAN;

            #[inline]
            fn of(constant: f64) -> Self {
                constant as Self
            }

            #[inline]
            fn from_i32(value: i32) -> Self {
                value as Self
            }

            #[inline]
            fn from_i64(value: i64) -> Self {
                value as Self
            }

            #[inline]
            fn pick_slice(single: &'static [f32], double: &'static [f64]) -> &'static [Self] {
                $pick(single, double)
            }

            #[inline]
            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            #[inline]
            fn high_word(self) -> i32 {
                (self.to_bits() >> const { $bits::BITS - 32 }) as i32
            }

            #[inline]
            fn with_high_word(self, word: i32) -> Self {
                const LOW_BITS: u32 = $bits::BITS - 32;
                let low = self.to_bits() & !($bits::MAX << LOW_BITS);
                Self::from_bits((word as $bits) << LOW_BITS | low)
            }

            #[inline]
            fn reciprocal(self) -> Self {
                $reciprocal(self)
            }

            forward! {
                mul_add(factor, addend) -> Self;
                sqrt() -> Self;
                abs() -> Self;
                copysign(sign) -> Self;
                max(other) -> Self;
                trunc() -> Self;
                round_ties_even() -> Self;
                is_nan() -> bool;
            }
        }
    };
}

implement!(f32, u32, |single, _| single, hardware::rounded_reciprocal);
implement!(f64, u64, |_, double| double, f64::recip);
