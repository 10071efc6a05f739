//! The functions that a GPU computes in its own way. `hip-device` measures the portable ones.

use hip::prelude::*;
use hip::{Platform, math};

use crate::common::*;

/// In hundredths of an ulp. A wrong infinity or NaN is as bad as can be.
fn error(seen: f32, exact: f64) -> u32 {
    let rounded = exact as f32;
    if !rounded.is_finite() || !seen.is_finite() {
        return if seen == rounded || seen.is_nan() && rounded.is_nan() { 0 } else { u32::MAX };
    }
    let power = f32::from_bits(rounded.to_bits() & f32::INFINITY.to_bits());
    let ulp = f64::from(power.max(f32::MIN_POSITIVE)) * f64::from(f32::EPSILON);
    ((f64::from(seen) - exact).abs() / ulp * 100.0).ceil() as u32
}

#[hip::kernel]
fn sweep(step: usize, worst: Scatter<u32>) {
    let edges = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN];
    let spread = grid::indices((1 << 32) / step).map(|i| f32::from_bits((i * step) as u32));
    let (mut exp, mut rsqrt) = (0, 0);
    for x in spread.chain(edges) {
        exp = exp.max(error(x.exp(), f64::from(x).exp()));
        // The compiler drops the scaling of subnormals from the second, and must not from the third.
        let of = |x: f32| error(math::rsqrt(x), 1.0 / f64::from(x).sqrt());
        rsqrt = rsqrt.max(of(x)).max(of(x + 1e-20)).max(of(x + f32::MIN_POSITIVE));
    }
    worst[0].atomic_max(exp);
    worst[1].atomic_max(rsqrt);
}

#[test]
fn exp_and_rsqrt_are_within_two_ulp() {
    // Every number on NVIDIA. AMD may be an emulator.
    let is_fast = Device::best().unwrap().platform() == Platform::Nvidia;
    let (step, threads) = if is_fast { (1, 1 << 20) } else { (200_003, 256) };
    let worst = shaped_output(2, threads, |worst| sweep(step, worst)).unwrap();
    println!("hundredths of an ulp in exp and rsqrt: {worst:?}");
    assert!(worst.iter().all(|&worst| worst <= 200), "{worst:?}");
}
