//! Forward transforms of up to 32 values in one thread's registers.

use std::array;
use std::f64::consts::TAU;

use hip::unroll;
use num_complex::Complex;

use crate::Real;
use crate::real::times;

/// The values that a thread holds of a row, and usually of its columns.
pub const SLOTS: usize = 16;

pub type Slots<T> = [Complex<T>; SLOTS];

#[inline(always)]
pub fn transform_all<T: Real>(values: &mut Slots<T>) {
    transform_runs::<T, 4, 4, SLOTS>(values);
}

/// Transforms each whole run of `A * B` values, by Cooley and Tukey's step.
#[inline(always)]
pub fn transform_runs<T: Real, const A: usize, const B: usize, const N: usize>(
    values: &mut [Complex<T>; N],
) {
    for run in unroll(0..N / (A * B)) {
        let start = run * A * B;
        let columns: [[_; A]; B] =
            array::from_fn(|b| small(array::from_fn(|a| values[start + a * B + b])));
        for a in unroll(0..A) {
            let row: [_; B] =
                small(array::from_fn(|b| turned(columns[b][a], a * b * TURN / (A * B))));
            for b in unroll(0..B) {
                values[start + b * A + a] = row[b];
            }
        }
    }
}

/// The transform of up to five values, or of eight.
#[inline(always)]
fn small<T: Real, const N: usize>(x: [Complex<T>; N]) -> [Complex<T>; N] {
    let mut y = x;
    if const { N == 2 } {
        (y[0], y[1]) = (x[0] + x[1], x[0] - x[1]);
    } else if const { N == 4 } {
        y.copy_from_slice(&four(array::from_fn(|n| x[n])));
    } else if const { N == 8 } {
        let [even, odd] = [0, 1].map(|first| four(array::from_fn(|n| x[2 * n + first])));
        for k in unroll(0..4) {
            let odd = turned(odd[k], k * TURN / 8);
            (y[k], y[k + 4]) = (even[k] + odd, even[k] - odd);
        }
    } else {
        // An odd length: values and results pair up around the first, and share cosines and sines.
        for k in unroll(1..N / 2 + 1) {
            y[0] = y[0] + (x[k] + x[N - k]);
            let (mut even, mut odd) = (x[0], x[0]);
            for n in unroll(1..N / 2 + 1) {
                let (root, sum, difference) =
                    (root::<T>(k * n * TURN / N), x[n] + x[N - n], x[n] - x[N - n]);
                even = add_scaled(even, sum, root.re);
                odd = if n == 1 {
                    difference * root.im
                } else {
                    add_scaled(odd, difference, root.im)
                };
            }
            (y[k], y[N - k]) = (even - quarter(odd), even + quarter(odd));
        }
    }
    y
}

#[inline(always)]
fn four<T: Real>(x: [Complex<T>; 4]) -> [Complex<T>; 4] {
    let (even, odd) = ([x[0] + x[2], x[0] - x[2]], [x[1] + x[3], quarter(x[1] - x[3])]);
    [even[0] + odd[0], even[1] + odd[1], even[0] - odd[0], even[1] - odd[1]]
}

#[inline(always)]
fn add_scaled<T: Real>(sum: Complex<T>, value: Complex<T>, factor: T) -> Complex<T> {
    Complex::new(value.re.mul_add(factor, sum.re), value.im.mul_add(factor, sum.im))
}

/// The product with `-i`.
#[inline(always)]
fn quarter<T: Real>(value: Complex<T>) -> Complex<T> {
    Complex::new(value.im, -value.re)
}

/// The steps in a whole turn. Every radix divides it.
const TURN: usize = 480;

/// The product with a [`root`]. Those on an axis cost nothing.
#[inline(always)]
fn turned<T: Real>(value: Complex<T>, steps: usize) -> Complex<T> {
    match steps {
        0 => value,
        _ if steps == TURN / 4 => quarter(value),
        _ if steps == TURN / 2 => -value,
        _ => times(value, root(steps)),
    }
}

/// So many steps clockwise from 1.
#[inline(always)]
fn root<T: Real>(steps: usize) -> Complex<T> {
    let part = |steps: usize| T::nearest(COSINES[steps % TURN]);
    Complex::new(part(steps), part(steps + TURN / 4))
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
