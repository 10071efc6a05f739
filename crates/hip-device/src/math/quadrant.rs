//! Reduces an angle to `quadrant · π/2 + r`, with `|r|` at most about `π/4`.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};
use std::hint::cold_path;

use super::float::Float;
use super::wide::{HALF_PI, Wide};

/// `π/2` as a sum of three `f32` and of three `f64`. All are rounded down, since positive parts keep
/// the sign of a zero angle.
const HALF_PI_PARTS: [(f64, f64); 3] = [
    (1.570796251296997, FRAC_PI_2),
    (7.549789415861596e-08, 6.123233995736765e-17),
    (5.390302529957765e-15, 1.0828566739219139e-32),
];

/// The bits of `2/π`, starting with 32 zeros before the point.
static TWO_OVER_PI: [u32; 38] = [
    0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
    0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5,
    0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff,
    0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7,
    0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046,
];

/// `π/2 · 2^62`.
const HALF_PI_FIXED: i64 = 0x6487ed5110b4611a;

/// Gives `(r, quadrant)`. Only the two lowest bits of the quadrant count.
pub fn reduce<F: Float>(x: F) -> (F, i32) {
    if x.abs() > F::pick(131072.0, 1073741824.0) {
        cold_path();
        let (r, quadrant) = if F::IS_SINGLE { huge_single(x) } else { huge_double(x) };
        // The product makes a NaN of an infinite angle.
        let r = x.mul_add(F::ZERO, r);
        return if x < F::ZERO { (-r, quadrant.wrapping_neg()) } else { (r, quadrant) };
    }
    // Cody and Waite's method.
    let (whole, quadrant) = x.nearest_to_product(F::of(FRAC_2_PI));
    let subtract = |r, (single, double)| whole.mul_add(-F::pick(single, double), r);
    let [first, second, third] = HALF_PI_PARTS;
    (subtract(subtract(subtract(x, first), second), third), quadrant)
}

/// Payne and Hanek's method: `|x| · 2/π` modulo 4 in fixed point, from the 96 bits of `2/π` that count.
fn huge_single<F: Float>(x: F) -> (F, i32) {
    let (significand, start) = significand_and_window(x);
    let partial = |word| significand.wrapping_mul(window(start, word));
    let product = (partial(0) << 32).wrapping_add(partial(1)).wrapping_add(partial(2) >> 32);

    let fraction = (product << 2) as i64;
    let r = (i128::from(fraction).wrapping_mul(HALF_PI_FIXED.into()) >> 64) as i64;
    (F::from_i64(r) * F::power_of_two(-62), nearest_quadrant(product))
}

/// Like [`huge_single`], with 192 bits.
fn huge_double<F: Float>(x: F) -> (F, i32) {
    let (significand, start) = significand_and_window(x);
    let partial = |high, low| {
        u128::from(significand)
            .wrapping_mul((window(start, high) << 32 | window(start, low)).into())
    };
    let product =
        (partial(0, 1) << 64).wrapping_add(partial(2, 3)).wrapping_add(partial(4, 5) >> 64);

    // Up to 61 leading bits cancel, so the fraction is converted in three exact pieces.
    let fraction = (product << 2) as i128;
    let piece = |bits: i128, weight| F::from_i64(bits as i64) * F::power_of_two(weight);
    let mask = (1 << 48) - 1;
    let head = Wide::ordered_sum(piece(fraction >> 80, -48), piece(fraction >> 32 & mask, -96));
    let fraction = Wide::ordered_sum(head.hi, head.lo + piece(fraction & 0xffff_ffff, -128));
    ((fraction * Wide::of(HALF_PI)).round(), nearest_quadrant((product >> 64) as u64))
}

/// The significand as an integer, and the first bit of the table that adds less than whole turns.
fn significand_and_window<F: Float>(x: F) -> (u64, u32) {
    let implicit_one: u64 = const { 1 << (F::PRECISION - 1) };
    let significand = x.bits() & implicit_one.wrapping_sub(1) | implicit_one;
    let start = x.abs().octave(F::ONE).wrapping_add(const { 31 - F::PRECISION });
    (significand, start as u32)
}

/// The 32 bits of the table that begin `word` words after bit `start`.
#[inline]
fn window(start: u32, word: usize) -> u64 {
    // The limit is never passed. It shows the compiler that the seven words of a window are in bounds.
    let index = (start as usize / 32).min(TWO_OVER_PI.len() - 7).wrapping_add(word);
    let pair = u64::from(TWO_OVER_PI[index]) << 32 | u64::from(TWO_OVER_PI[index.wrapping_add(1)]);
    pair << (start % 32) >> 32
}

/// Rounds a number that has two bits before the point.
#[inline]
fn nearest_quadrant(fixed: u64) -> i32 {
    (fixed.wrapping_add(1 << 61) >> 62) as i32
}
