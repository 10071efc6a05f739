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
        let (actual, exact) = match format {
            Format::Single => {
                let exact = (self.double)(arguments).clamp(f64::MIN, f64::MAX);
                ((self.single)(arguments), exact.into())
            }
            Format::Double => ((self.double)(arguments), (self.reference)(arguments)),
        };
        if !actual.is_finite() {
            return if actual == format.round(exact.to_f64()) { 0.0 } else { f64::INFINITY };
        }
        let (precision, least_exponent) = format.pick((24, -126), (53, -1022));
        let exponent =
            exact.exponent().max(least_exponent).max(Precise::from(self.floor).exponent());
        (exact - actual).scale(precision - 1 - exponent).to_f64().abs()
    }

    /// The largest error over `samples` arguments, which must be within the bound.
    fn measure(&self, format: Format, samples: usize) -> f64 {
        let mut sampler = Sampler::new(format);
        let (error, arguments) = std::iter::repeat_with(|| (self.arguments)(&mut sampler))
            .filter(|&[x, y]| x.is_finite() && y.is_finite() && x != 0.0 && (self.domain)(x))
            .take(samples)
            .map(|arguments| (self.error(format, arguments), arguments))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap();
        assert!(error <= self.bound, "{format:?} {}: {error} ulp at {arguments:?}", self.name);
        error
    }
}

#[test]
fn f32_is_within_bounds() {
    for case in cases() {
        case.measure(Format::Single, 20_000);
    }
}

#[test]
fn f64_is_within_bounds() {
    for case in cases() {
        case.measure(Format::Double, 2_000);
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
        let single = case.measure(Format::Single, 10_000_000);
        let double = case.measure(Format::Double, 1_000_000);
        println!("| {} | {} | {single:.2} | {double:.2} |", case.name, case.bound);
    }
}
