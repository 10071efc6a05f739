//! Division by a number that the host knows, as a multiplication and a shift.

/// The bits of the largest dividend.
const BITS: u32 = 15;

/// A number from 1 to 2^15, by which to divide numbers below 2^15.
#[derive(Clone, Copy)]
pub struct Divisor {
    pub value: u32,
    /// 2^`shift` over the value, rounded up.
    reciprocal: u32,
    shift: u32,
}

impl Divisor {
    pub fn new(value: usize) -> Self {
        debug_assert!((1..=1 << BITS).contains(&value));
        let (value, shift) = (value as u32, BITS + value.next_power_of_two().ilog2());
        Self { value, reciprocal: (1_u32 << shift).div_ceil(value), shift }
    }

    /// The quotient and the remainder.
    #[inline(always)]
    pub fn divide(self, number: u32) -> (u32, u32) {
        let quotient = (number * self.reciprocal) >> self.shift;
        (quotient, number - quotient * self.value)
    }
}
