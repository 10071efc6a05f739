//! The magnitudes in the two factors, which decide on the device whether they can be split.

use hip::prelude::*;

const BIAS: i32 = 127;
/// The exponent of the smallest value whose last bit is still a normal number.
const SMALLEST: i32 = -126 + 23;
/// That of the smallest product which keeps its accuracy, even if subnormal numbers are flushed.
const SMALLEST_PRODUCT: i32 = -100;

/// The largest magnitude, and the smallest that is not zero. Both words only grow, and start as zero.
#[derive(Clone, Copy, Default)]
pub struct Range([u32; 2]);

impl Range {
    #[inline(always)]
    pub fn add(&mut self, value: f32) {
        let magnitude = value.abs().to_bits();
        self.0 = [self.0[0].max(magnitude), self.0[1].max(magnitude.wrapping_neg())];
    }

    /// Adds the ranges of the block's threads to that of `a`, which is factor 0, or of `b`.
    #[inline(always)]
    pub fn publish(self, ranges: &[Slot<u32>], factor: usize) {
        let words = block::reduce(self.0, |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
        if block::rank() == 0 {
            ranges[2 * factor].atomic_max(words[0]);
            ranges[2 * factor + 1].atomic_max(words[1]);
        }
    }

    fn largest(self) -> i32 {
        (self.0[0] >> 23) as i32 - BIAS
    }

    /// Zeros count as ones.
    fn smallest(self) -> i32 {
        if self.0[1] == 0 { 0 } else { (self.0[1].wrapping_neg() >> 23) as i32 - BIAS }
    }
}

pub struct Ranges([Range; 2]);

impl Ranges {
    pub const WORDS: usize = 4;

    #[inline(always)]
    pub fn read(words: &[u32]) -> Option<Self> {
        let &[a, b, c, d] = words else { return None };
        Some(Self([Range([a, b]), Range([c, d])]))
    }

    /// Whether every piece is exact, and no product or sum of `k` of them underflows or overflows.
    #[inline(always)]
    pub fn allow_split(&self, k: usize) -> bool {
        let Self([a, b]) = self;
        let sum = (a.largest() + 1) + (b.largest() + 1) + (k as u32).max(1).ilog2() as i32 + 1;
        a.largest().max(b.largest()).max(sum) < BIAS
            && a.smallest().min(b.smallest()) >= SMALLEST
            && a.smallest() + b.smallest() >= SMALLEST_PRODUCT
    }
}
