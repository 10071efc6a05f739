//! The magnitudes in the two factors, which decide on the device whether they can be split.

use hip::prelude::*;

const BIAS: i32 = 127;
/// The exponent of the smallest value whose last bit is still a normal number.
const SMALLEST: i32 = -126 + 23;
/// That of the smallest product which keeps its accuracy, even if subnormal numbers are flushed.
const SMALLEST_PRODUCT: i32 = -100;

/// How many powers of two the values along `k` may lie below their largest neighbour, on average. Beyond
/// that a few products make up each sum, and ordinary arithmetic rounds those better.
const WIDEST_SPREAD: i32 = 12;

/// The largest magnitude, the negative of the smallest that is not zero, and whether some square's values
/// spread too widely. Each word starts as zero, and only grows.
#[derive(Clone, Copy)]
pub struct Range([u32; 3]);

impl Range {
    /// Adds a square to the range of `a`, which is factor 0, or of `b`. Each thread brings a run along `k`.
    #[inline(always)]
    pub fn note<const N: usize>(run: [f32; N], ranges: &[Slot<u32>], factor: usize) {
        let magnitudes = run.map(|value| value.abs().to_bits());
        let largest = magnitudes.into_iter().fold(0, u32::max);
        let negated = magnitudes.map(u32::wrapping_neg).into_iter().fold(0, u32::max);
        let excess = |&bits: &u32| (largest >> 23) as i32 - (bits >> 23) as i32 - WIDEST_SPREAD;
        let excess =
            magnitudes.iter().map(|bits| if *bits == 0 { 0 } else { excess(bits) }).sum::<i32>();
        let [largest, negated, excess] =
            block::reduce([largest, negated, excess as u32], |a, b| {
                [a[0].max(b[0]), a[1].max(b[1]), a[2].wrapping_add(b[2])]
            });
        if block::rank() == 0 {
            let words = [largest, negated, u32::from(excess as i32 > 0)];
            for (slot, word) in ranges[3 * factor..][..3].iter().zip(words) {
                slot.atomic_max(word);
            }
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
    pub const WORDS: usize = 6;

    #[inline(always)]
    pub fn read(words: &[u32]) -> Option<Self> {
        let (&[a, b], []) = words.as_chunks() else { return None };
        Some(Self([Range(a), Range(b)]))
    }

    /// Whether every piece is exact, no product or sum of `k` of them underflows or overflows, and neither
    /// factor spreads too widely.
    #[inline(always)]
    pub fn allow_split(&self, k: usize) -> bool {
        let Self([a, b]) = self;
        let sum = (a.largest() + 1) + (b.largest() + 1) + (k as u32).max(1).ilog2() as i32 + 1;
        a.largest().max(b.largest()).max(sum) < BIAS
            && a.smallest().min(b.smallest()) >= SMALLEST
            && a.smallest() + b.smallest() >= SMALLEST_PRODUCT
            && a.0[2] | b.0[2] == 0
    }
}
