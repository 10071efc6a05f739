//! Errors in units in the last place (ulp). An `f64` function is measured against [`reference`], and
//! its `f32` twin against the `f64` function.

use hip_device::math::portable;

use crate::precise::Precise;
use crate::reference;
use crate::sample::{Format, Sampler};

type Arguments = [f64; 2];

struct Case {
    name: &'static str,
    bound: f64,
    /// Results below this are measured in the ulp of this.
    floor: f64,
    arguments: fn(&mut Sampler) -> Arguments,
    domain: fn(f64) -> bool,
    single: fn(Arguments) -> f64,
    double: fn(Arguments) -> f64,
    reference: fn(Arguments) -> Precise,
}

macro_rules! case {
    ($name:ident($($argument:ident),*), $bound:expr, $domain:expr) => {
        Case {
            name: stringify!($name),
            bound: $bound,
            floor: 0.0,
            arguments: |sampler| [sampler.argument(), sampler.argument()],
            domain: $domain,
            single: |[$($argument,)* ..]| portable::$name($($argument as f32),*).into(),
            double: |[$($argument,)* ..]| portable::$name($($argument),*),
            reference: |[$($argument,)* ..]| reference::$name($($argument.into()),*),
        }
    };
}

fn cases() -> Vec<Case> {
    let all = |_| true;
    let positive = |x| x > 0.0;
    let negative_fraction = |x: f64| x < 0.0 && x.fract() != 0.0;
    vec![
        case!(sin(x), 2.0, all),
        case!(cos(x), 2.0, all),
        case!(tan(x), 4.0, all),
        case!(asin(x), 2.0, |x| x.abs() <= 1.0),
        case!(acos(x), 2.0, |x| x.abs() <= 1.0),
        case!(atan(x), 2.0, all),
        case!(atan2(y, x), 2.0, all),
        case!(sinh(x), 2.0, all),
        case!(cosh(x), 2.0, all),
        case!(tanh(x), 2.0, all),
        case!(asinh(x), 2.0, all),
        case!(acosh(x), 2.0, |x| x >= 1.0),
        case!(atanh(x), 2.0, |x| x.abs() < 1.0),
        case!(exp(x), 2.0, all),
        case!(exp2(x), 2.0, all),
        case!(exp10(x), 2.0, all),
        case!(expm1(x), 2.0, all),
        case!(log(x), 2.0, positive),
        case!(log2(x), 2.0, positive),
        case!(log10(x), 2.0, positive),
        case!(log1p(x), 2.0, |x| x > -1.0),
        Case { arguments: base_and_exponent, ..case!(pow(x, y), 2.0, positive) },
        case!(cbrt(x), 1.0, all),
        case!(rsqrt(x), 2.0, positive),
        case!(hypot(x, y), 2.0, all),
        case!(erf(x), 2.0, all),
        case!(erfc(x), 4.0, all),
        case!(tgamma(x), 2.0, |x| x > 0.0 || x.fract() != 0.0),
        Case { name: "lgamma, x > 0", ..case!(lgamma(x), 2.0, positive) },
        Case { name: "lgamma, x < 0", floor: 1.0, ..case!(lgamma(x), 2.0, negative_fraction) },
    ]
}

/// Half of the exponents spread the result over the whole range, where an error in `ln x` counts most.
fn base_and_exponent(sampler: &mut Sampler) -> Arguments {
    let x = sampler.argument();
    let spread = sampler.within(sampler.format.pick(152.0, 1077.0)) / x.log2();
    [
        x,
        if sampler.bits().is_multiple_of(2) {
            sampler.format.round(spread)
        } else {
            sampler.argument()
        },
    ]
}

impl Case {
    fn error(&self, format: Format, arguments: Arguments) -> f64 {
        let double = (self.double)(arguments);
        if format == Format::Single {
            let single = (self.single)(arguments);
            let magnitude = double.abs().max(self.floor).max(f32::MIN_POSITIVE.into());
            let ulp = f64::from_bits(magnitude.to_bits() >> 52 << 52) * f64::from(f32::EPSILON);
            let both_overflow = single.is_infinite() && single == format.round(double);
            return if both_overflow { 0.0 } else { ((single - double) / ulp).abs() };
        }
        let exact = (self.reference)(arguments);
        if !double.is_finite() {
            return if double == exact.to_f64() { 0.0 } else { f64::INFINITY };
        }
        let least = Precise::from(self.floor.max(f64::MIN_POSITIVE));
        (exact - double).scale(52 - exact.exponent().max(least.exponent())).to_f64().abs()
    }

    /// The largest error over the arguments in the domain, which must be within the bound.
    fn measure(&self, format: Format, arguments: impl Iterator<Item = Arguments>) -> f64 {
        let (error, arguments) = arguments
            .filter(|&[x, y]| x.is_finite() && y.is_finite() && x != 0.0 && (self.domain)(x))
            .map(|arguments| (self.error(format, arguments), arguments))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap();
        assert!(error <= self.bound, "{format:?} {}: {error} ulp at {arguments:?}", self.name);
        error
    }

    fn sample(&self, format: Format, count: usize) -> f64 {
        let mut sampler = Sampler::new(format);
        self.measure(format, (0..count).map(|_| (self.arguments)(&mut sampler)))
    }

    /// Tries every `f32` with a magnitude from 1/8 to 16, where the methods meet and errors peak.
    fn sweep(&self) -> f64 {
        let magnitudes =
            (0.125f32.to_bits()..16f32.to_bits()).map(|bits| f64::from(f32::from_bits(bits)));
        self.measure(Format::Single, magnitudes.flat_map(|x| [[x, 3.0], [-x, 3.0]]))
    }
}

#[test]
fn f32_is_within_bounds() {
    for case in cases() {
        case.sample(Format::Single, 100_000);
    }
}

#[test]
fn f64_is_within_bounds() {
    for case in cases() {
        case.sample(Format::Double, 10_000);
    }
}

#[test]
fn angles_nearest_to_a_multiple_of_half_pi_keep_their_precision() {
    let angles = [
        (Format::Single, 16367173.0 * 2f64.powi(72)),
        (Format::Single, f32::MAX.into()),
        (Format::Double, 6381956970095103.0 * 2f64.powi(797)),
        (Format::Double, 6411027962775774.0 * 2f64.powi(-47)),
        (Format::Double, f64::MAX),
    ];
    for case in cases().iter().filter(|case| ["sin", "cos", "tan"].contains(&case.name)) {
        for (format, x) in angles {
            assert!(case.error(format, [x, 0.0]) <= case.bound, "{}({x:e})", case.name);
        }
    }
}

#[test]
#[ignore = "takes minutes; prints the table in docs/math.md"]
fn table() {
    println!("| function | bound | `f32` | `f64` |\n|---|---|---|---|");
    for case in cases() {
        let single = case.sample(Format::Single, 10_000_000).max(case.sweep());
        let double = case.sample(Format::Double, 1_000_000);
        println!("| {} | {} | {single:.2} | {double:.2} |", case.name, case.bound);
    }
}
