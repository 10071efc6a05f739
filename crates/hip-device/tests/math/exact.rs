//! Results that must be right to the last bit.

macro_rules! tests {
    ($float:ident, $format:ident) => {
        mod $float {
            use std::hint::black_box;

            use hip_device::math::portable::*;

            use crate::sample::{Format, Sampler};

            fn same(a: $float, b: $float) -> bool {
                a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
            }

            #[test]
            fn fmod_round_and_powi_give_the_bits_of_std() {
                let mut sampler = Sampler::new(Format::$format);
                for _ in 0..50_000 {
                    let (x, y) = (sampler.argument() as $float, sampler.argument() as $float);
                    let n = sampler.bits() as i32 >> (sampler.bits() % 32);
                    assert!(same(fmod(x, y), x % y), "{x:e} % {y:e}");
                    assert!(same(round(x), x.round()), "round({x:e})");
                    assert!(same(powi(x, n), x.powi(black_box(n))), "powi({x:e}, {n})");
                }
                assert_eq!(round($float::next_down(0.5)), 0.0);
                assert_eq!(powi::<$float>(-1.0, i32::MIN), 1.0);
            }

            #[test]
            fn integer_powers_and_their_inverses_are_exact() {
                let limit = 1u64 << $float::MANTISSA_DIGITS;
                for base in 2..200u64 {
                    for n in (0..).take_while(|&n| base.pow(n) < limit) {
                        let (x, y, power) = (base as $float, n as $float, base.pow(n) as $float);
                        assert_eq!(pow(x, y), power, "{base}^{n}");
                        match (base, n) {
                            (2, _) => assert_eq!((exp2(y), log2(power)), (power, y)),
                            (10, _) => assert_eq!((exp10(y), log10(power)), (power, y)),
                            (_, 3) => assert_eq!(cbrt(power), x),
                            _ => {}
                        }
                    }
                }
            }

            #[test]
            fn small_factorials_are_exact() {
                for n in 1..=11 {
                    assert_eq!(tgamma(n as $float), (1..n).product::<u32>() as $float);
                }
            }
        }
    };
}

tests!(f32, Single);
tests!(f64, Double);
