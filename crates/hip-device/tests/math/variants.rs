//! The other ways to reach the same functions.

use hip_device::math::{self, Real, approximate, portable};

use crate::sample::{Format, Sampler};

#[test]
fn methods_give_the_portable_results() {
    fn methods<T: Real>(x: T) -> [T; 7] {
        let (sin, cos) = x.sincos();
        [x.erf(), x.erfc(), x.lgamma(), x.tgamma(), math::rsqrt(x), sin, cos]
    }
    fn functions<T: Real>(x: T) -> [T; 7] {
        use portable::*;
        [erf(x), erfc(x), lgamma(x), tgamma(x), rsqrt(x), sin(x), cos(x)]
    }
    for x in [1e-42, 0.3, 2.5, 1e20] {
        assert_eq!(methods(x), functions(x));
        assert_eq!(methods(x as f32), functions(x as f32));
    }
}

#[test]
fn approximate_functions_are_close() {
    let mut sampler = Sampler::new(Format::Single);
    for _ in 0..1000 {
        let (x, y) = (sampler.within(3.0) as f32, sampler.within(3.0).abs() as f32);
        let results = [
            (approximate::exp(x), x.exp()),
            (approximate::exp2(x), x.exp2()),
            (approximate::exp10(x), 10f32.powf(x)),
            (approximate::log(y), y.ln()),
            (approximate::log2(y), y.log2()),
            (approximate::log10(y), y.log10()),
            (approximate::sin(x), x.sin()),
            (approximate::cos(x), x.cos()),
            (approximate::tan(x), x.tan()),
            (approximate::pow(y, x), y.powf(x)),
            (approximate::tanh(x), x.tanh()),
            (approximate::rsqrt(y), y.sqrt().recip()),
        ];
        for (row, (result, expected)) in results.into_iter().enumerate() {
            let error = (result - expected).abs() / expected.abs().max(1.0);
            assert!(error < 4e-6, "row {row} at {x}, {y}: {result}, not {expected}");
        }
    }
}
