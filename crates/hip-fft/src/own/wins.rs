//! Where our transforms beat cuFFT, as measured on an H100.

use hip::{Device, Platform};

use super::Route;
use crate::Real;

/// cuFFT has a step for each prime up to this. For a larger one it too uses Bluestein's method.
const LARGEST_RADIX: usize = 127;

/// Whether a length has a prime factor for which the vendors have no step of their own.
pub fn is_awkward(len: usize) -> bool {
    without_factors(len, LARGEST_RADIX) > 1
}

fn without_factors(mut len: usize, largest: usize) -> usize {
    for factor in 2..=largest {
        while len > 0 && len.is_multiple_of(factor) {
            len /= factor;
        }
    }
    len
}

/// For `count` complex signals of `len` values.
pub fn wins<T: Real>(device: &Device, len: usize, count: usize) -> bool {
    // Smaller batches, in which the latency of a block counts, have not been measured.
    if len.saturating_mul(count) < 1 << 20 {
        return false;
    }
    if device.platform() != Platform::Nvidia || without_factors(len, 61) == 1 || len > 1 << 17 {
        return false;
    }
    let Some(route) = Route::cheapest::<T>(device, |padded| padded / 2 >= len) else {
        return false;
    };
    match len {
        // Our shortest cycles, of 256 and 512 values, are too long for these.
        ..=70 => false,
        129..=190 if is_awkward(len) => false,
        _ => is_awkward(len) || route.cuts.is_empty(),
    }
}
