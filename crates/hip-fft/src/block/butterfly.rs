//! Forward transforms of up to 32 values in one thread's registers.

use std::array;
use std::f64::consts::TAU;

use hip::unroll;
use num_complex::Complex;

use crate::Real;

/// The values that a thread holds of a row, and usually of its columns.
pub const SLOTS: usize = 16;

pub type Slots<T> = [Complex<T>; SLOTS];

#[inline(always)]
pub fn transform_all<T: Real>(values: &mut Slots<T>) {
    transform_runs::<T, 4, 4, SLOTS>(values);
}

/// A value that has yet to be multiplied by a constant. The next addition does that at no cost.
type Owing<T> = (Complex<T>, f64);

/// Transforms each whole run of `A * B` values, by Cooley and Tukey's step.
#[inline(always)]
pub fn transform_runs<T: Real, const A: usize, const B: usize, const N: usize>(
    values: &mut [Complex<T>; N],
) {
    for run in unroll(0..N / (A * B)) {
        let start = run * A * B;
        let columns: [[_; A]; B] =
            array::from_fn(|b| small(array::from_fn(|a| (values[start + a * B + b], 1.0))));
        for a in unroll(0..A) {
            let row: [_; B] =
                small(array::from_fn(|b| turned(columns[b][a], a * b * TURN / (A * B))));
            for b in unroll(0..B) {
                values[start + b * A + a] = row[b];
            }
        }
    }
}

/// The transform of up to five values, or of eight. The first owes nothing.
#[inline(always)]
fn small<T: Real, const N: usize>(x: [Owing<T>; N]) -> [Complex<T>; N] {
    let mut y = [x[0].0; N];
    if const { N == 2 } {
        y.copy_from_slice(&two(x[0].0, x[1]));
    } else if const { N == 4 } {
        y.copy_from_slice(&four(array::from_fn(|n| x[n])));
    } else if const { N == 8 } {
        let [even, odd] = [0, 1].map(|first| {
            four(array::from_fn(|n| (x[2 * n + first].0, x[2 * n + first].1 / x[first].1)))
        });
        for k in unroll(0..4) {
            let (odd, factor) = turned(odd[k], k * TURN / 8);
            [y[k], y[k + 4]] = two(even[k], (odd, factor * x[1].1));
        }
    } else {
        // An odd length: values and results pair up around the first, and share cosines and sines.
        let x = x.map(|(value, factor)| value * T::nearest(factor));
        for k in unroll(1..N / 2 + 1) {
            y[0] = y[0] + (x[k] + x[N - k]);
            let (mut even, mut odd) = (x[0], x[0]);
            for n in unroll(1..N / 2 + 1) {
                let (root, sum, difference) =
                    (root(k * n * TURN / N), x[n] + x[N - n], x[n] - x[N - n]);
                even = plus(even, (sum, root.re));
                odd = if n == 1 {
                    difference * T::nearest(root.im)
                } else {
                    plus(odd, (difference, root.im))
                };
            }
            (y[k], y[N - k]) = (even - quarter(odd), even + quarter(odd));
        }
    }
    y
}

#[inline(always)]
fn four<T: Real>(x: [Owing<T>; 4]) -> [Complex<T>; 4] {
    let (even, odd) = (two(x[0].0, x[2]), two(x[1].0, (x[3].0, x[3].1 / x[1].1)));
    let ([y0, y2], [y1, y3]) =
        (two(even[0], (odd[0], x[1].1)), two(even[1], (quarter(odd[1]), x[1].1)));
    [y0, y1, y2, y3]
}

#[inline(always)]
fn two<T: Real>(a: Complex<T>, (b, factor): Owing<T>) -> [Complex<T>; 2] {
    [plus(a, (b, factor)), plus(a, (b, -factor))]
}

#[inline(always)]
fn plus<T: Real>(sum: Complex<T>, (value, factor): Owing<T>) -> Complex<T> {
    let factor = T::nearest(factor);
    Complex::new(value.re.mul_add(factor, sum.re), value.im.mul_add(factor, sum.im))
}

/// The product with `-i`.
#[inline(always)]
fn quarter<T: Real>(value: Complex<T>) -> Complex<T> {
    Complex::new(value.im, -value.re)
}

/// The steps in a whole turn. Every radix divides it.
const TURN: usize = 480;

/// The product with a [`root`], whose larger part is left owing. Those on an axis cost nothing.
#[inline(always)]
fn turned<T: Real>(value: Complex<T>, steps: usize) -> Owing<T> {
    let (Complex { re, im }, across) = (root(steps), -quarter(value));
    match (re.abs() >= im.abs(), steps.is_multiple_of(TURN / 4)) {
        (true, true) => (value, re),
        (false, true) => (across, im),
        (true, false) => (plus(value, (across, im / re)), re),
        (false, false) => (plus(across, (value, re / im)), im),
    }
}

/// So many steps clockwise from 1.
#[inline(always)]
fn root(steps: usize) -> Complex<f64> {
    Complex::new(COSINES[steps % TURN], COSINES[(steps + TURN / 4) % TURN])
}

const COSINES: &[f64; TURN] = &{
    let mut cosines = [0.0; TURN];
    let mut steps = 0;
    while steps <= TURN / 4 {
        let cosine = if steps <= TURN / 8 { series(steps, 0) } else { series(TURN / 4 - steps, 1) };
        (cosines[TURN / 2 - steps], cosines[TURN / 2 + steps]) = (-cosine, -cosine);
        (cosines[steps], cosines[(TURN - steps) % TURN]) = (cosine, cosine);
        steps += 1;
    }
    cosines
};

/// Taylor's series for the cosine of a small angle, or with `first` of 1 for the sine.
const fn series(steps: usize, first: usize) -> f64 {
    let (angle, mut sum, mut power) = (TAU * steps as f64 / TURN as f64, 1.0, first + 20);
    while power > first {
        sum = 1.0 - sum * angle * angle / (power * (power - 1)) as f64;
        power -= 2;
    }
    if first == 1 { sum * angle } else { sum }
}
