//! The functions to far more bits than an `f64` has, from textbook series. They share no code or
//! constant with the library.

use std::sync::LazyLock;

use num_bigint::BigInt;

use crate::precise::Precise;

/// Enough bits of π to reduce the largest `f64`.
const POINT: i32 = 1300;

/// `π/2 · 2^POINT`, from Machin's formula.
static HALF_PI: LazyLock<BigInt> = LazyLock::new(|| {
    let arccot = |n: i32| {
        let mut power = (BigInt::from(1) << POINT) / n;
        let mut sum = BigInt::ZERO;
        for k in 0..POINT / 4 {
            sum += &power / (2 * k + 1);
            power /= -n * n;
        }
        sum
    };
    arccot(5) * 8 - arccot(239) * 2
});
static PI: LazyLock<Precise> = LazyLock::new(|| from_fixed(&HALF_PI).scale(1));
static LN_2: LazyLock<Precise> = LazyLock::new(|| atanh_series(one() / 3.0).scale(1));
static LN_10: LazyLock<Precise> = LazyLock::new(|| log(10.0.into()));

fn one() -> Precise {
    1.0.into()
}

fn from_fixed(fixed: &BigInt) -> Precise {
    let dropped = (fixed.bits() as i32 - 120).max(0);
    let top = i128::try_from(fixed >> dropped).unwrap();
    let hi = top as f64;
    (Precise::from(hi) + (top - hi as i128) as f64).scale(dropped - POINT)
}

/// Sums `first` and the terms that `next(term, k)` gives for `k` = 1, 2, ... until they vanish.
fn series(first: Precise, next: impl Fn(Precise, f64) -> Precise) -> Precise {
    let (mut sum, mut term, mut k) = (first, first, 1.0);
    while term.exponent() > (sum.exponent() - 105).max(-100_000) {
        term = next(term, k);
        sum = sum + term;
        k += 1.0;
    }
    sum
}

fn atanh_series(x: Precise) -> Precise {
    series(x, |term, k| term * x * x * (2.0 * k - 1.0) / (2.0 * k + 1.0))
}

/// Mirrors an odd function that is written for positive arguments.
fn odd(x: Precise, function: impl Fn(Precise) -> Precise) -> Precise {
    if x.to_f64() < 0.0 { -function(-x) } else { function(x) }
}

pub fn exp(x: Precise) -> Precise {
    if x.to_f64().abs() > 5000.0 {
        return one().scale(7000f64.copysign(x.to_f64()) as i32);
    }
    let n = (x / *LN_2).to_f64().round();
    (expm1(x - *LN_2 * n) + 1.0).scale(n as i32)
}

pub fn expm1(x: Precise) -> Precise {
    if x.exponent() < -1 { series(x, |term, k| term * x / (k + 1.0)) } else { exp(x) - 1.0 }
}

pub fn exp2(x: Precise) -> Precise {
    exp(x * *LN_2)
}

pub fn exp10(x: Precise) -> Precise {
    exp(x * *LN_10)
}

pub fn log(x: Precise) -> Precise {
    let n = (x * 1.4).exponent();
    let m = x.scale(-n);
    *LN_2 * f64::from(n) + atanh_series((m - 1.0) / (m + 1.0)).scale(1)
}

pub fn log1p(x: Precise) -> Precise {
    if x.exponent() < -2 { atanh_series(x / (x + 2.0)).scale(1) } else { log(x + 1.0) }
}

pub fn log2(x: Precise) -> Precise {
    log(x) / *LN_2
}

pub fn log10(x: Precise) -> Precise {
    log(x) / *LN_10
}

pub fn pow(x: Precise, y: Precise) -> Precise {
    exp(log(x) * y)
}

pub fn cbrt(x: Precise) -> Precise {
    odd(x, |a| exp(log(a) / 3.0))
}

pub fn rsqrt(x: Precise) -> Precise {
    one() / x.sqrt()
}

pub fn hypot(x: Precise, y: Precise) -> Precise {
    (x * x + y * y).sqrt()
}

/// `sin(x + quadrants · π/2)`, where `x` is an `f64` if it is beyond ±1.5.
fn shifted_sine(x: Precise, mut quadrants: i32) -> Precise {
    let mut r = x;
    if x.to_f64().abs() > 1.5 {
        let shift = x.exponent() - 52;
        let fixed = BigInt::from(x.scale(-shift).to_f64() as i64) << (POINT + shift);
        let half = if x.to_f64() < 0.0 { -&*HALF_PI } else { HALF_PI.clone() } / 2;
        let n: BigInt = (&fixed + half) / &*HALF_PI;
        r = from_fixed(&(fixed - &n * &*HALF_PI));
        quadrants += i32::try_from(n % 4).unwrap();
    }
    let (first, degree) = if quadrants & 1 == 0 { (r, 1.0) } else { (one(), 0.0) };
    let value =
        series(first, |term, k| -term * r * r / ((2.0 * k + degree) * (2.0 * k + degree - 1.0)));
    if quadrants & 2 == 0 { value } else { -value }
}

pub fn sin(x: Precise) -> Precise {
    shifted_sine(x, 0)
}

pub fn cos(x: Precise) -> Precise {
    shifted_sine(x, 1)
}

pub fn tan(x: Precise) -> Precise {
    sin(x) / cos(x)
}

/// Corrects the angle from `std` by the tangent of its error.
pub fn atan2(y: Precise, x: Precise) -> Precise {
    let guess = y.to_f64().atan2(x.to_f64()).into();
    let (sin, cos) = (sin(guess), cos(guess));
    guess + (y * cos - x * sin) / (x * cos + y * sin)
}

pub fn atan(x: Precise) -> Precise {
    atan2(x, one())
}

pub fn asin(x: Precise) -> Precise {
    atan2(x, (one() - x * x).sqrt())
}

pub fn acos(x: Precise) -> Precise {
    atan2((one() - x * x).sqrt(), x)
}

pub fn sinh(x: Precise) -> Precise {
    (expm1(x) - expm1(-x)).scale(-1)
}

pub fn cosh(x: Precise) -> Precise {
    (exp(x) + exp(-x)).scale(-1)
}

pub fn tanh(x: Precise) -> Precise {
    sinh(x) / cosh(x)
}

pub fn asinh(x: Precise) -> Precise {
    odd(x, |a| log1p(a + a * a / (hypot(a, one()) + 1.0)))
}

pub fn acosh(x: Precise) -> Precise {
    log1p(x - 1.0 + (x * x - 1.0).sqrt())
}

pub fn atanh(x: Precise) -> Precise {
    (log1p(x) - log1p(-x)).scale(-1)
}

pub fn erf(x: Precise) -> Precise {
    if x.to_f64().abs() >= 4.0 {
        return odd(x, |a| one() - erfc(a));
    }
    series(x, |term, k| term * x * x / (k + 0.5)) * exp(-x * x) * 2.0 / PI.sqrt()
}

pub fn erfc(x: Precise) -> Precise {
    if x.to_f64() < 4.0 {
        return one() - erf(x);
    }
    let fraction = (1..60).rev().fold(x, |rest, k| x + Precise::from(f64::from(k) / 2.0) / rest);
    exp(-x * x) / (fraction * PI.sqrt())
}

/// Stirling's series after a shift. The absolute error is about 2^-94.
pub fn lgamma(x: Precise) -> Precise {
    const TERMS: [(f64, f64); 7] = [
        (1.0, 12.0),
        (-1.0, 360.0),
        (1.0, 1260.0),
        (-1.0, 1680.0),
        (1.0, 1188.0),
        (-691.0, 360360.0),
        (1.0, 156.0),
    ];
    if x.to_f64() < 0.0 {
        let half_angle = PI.scale(-1) * (x - x.to_f64().round());
        let sine = sin(half_angle) * cos(half_angle) * 2.0;
        return log(*PI / (sine * sine).sqrt()) - lgamma(one() - x);
    }
    if [1.0, 2.0].contains(&x.to_f64()) {
        return 0.0.into();
    }
    let (mut x, mut product) = (x, one());
    while x.to_f64() < 64.0 {
        (x, product) = (x + 1.0, product * x);
    }
    let rest = TERMS.iter().rev().fold(0.0.into(), |sum: Precise, &(numerator, denominator)| {
        sum / (x * x) + Precise::from(numerator) / denominator
    });
    (x - 0.5) * log(x) - x + log(PI.scale(1).sqrt() / product) + rest / x
}

pub fn tgamma(x: Precise) -> Precise {
    let negative = x.to_f64() < 0.0 && x.to_f64().floor() % 2.0 != 0.0;
    if negative { -exp(lgamma(x)) } else { exp(lgamma(x)) }
}
