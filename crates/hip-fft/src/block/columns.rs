//! The first step of a forward transform, and the last of an inverse one.
//!
//! A signal is seen as `radix` rows. A thread transforms one column of it, and multiplies by twiddle
//! factors. Each row can then be transformed alone. Where the radix is small, a thread has several signals.

use hip::unroll;
use num_complex::Complex;
use num_traits::Zero;

use super::butterfly::{SLOTS, transform_runs};
use crate::Real;
use crate::real::times;

/// Whose value is in one of a thread's slots. Once the loops are unrolled, all of it is constant.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: usize,
    /// Among the thread's.
    pub signal: usize,
    pub row: usize,
    pub radix: usize,
}

/// The signals that a thread has.
pub const fn signals(radix: usize) -> usize {
    if radix > SLOTS { 1 } else { SLOTS / radix }
}

/// Loads, transforms and stores a thread's columns. With `IS_BACK` it undoes that, but for a factor of `radix`.
#[inline(always)]
pub fn transform<T: Real, const IS_BACK: bool, const IS_LONG: bool>(
    radix: usize,
    load: impl FnMut(Place) -> Complex<T>,
    twiddle: impl Fn(usize) -> Complex<T>,
    store: impl FnMut(Place, Complex<T>),
) {
    let step = Step::<_, _, _, IS_BACK> { load, twiddle, store };
    if const { IS_LONG } {
        return match radix {
            20 => step.run::<T, 5, 4, 20>(),
            24 => step.run::<T, 3, 8, 24>(),
            _ => step.run::<T, 4, 8, 32>(),
        };
    }
    match radix {
        1 => step.run::<T, 1, 1, SLOTS>(),
        2 => step.run::<T, 2, 1, SLOTS>(),
        3 => step.run::<T, 3, 1, SLOTS>(),
        4 => step.run::<T, 4, 1, SLOTS>(),
        6 => step.run::<T, 3, 2, SLOTS>(),
        8 => step.run::<T, 4, 2, SLOTS>(),
        5 => step.run::<T, 5, 1, SLOTS>(),
        10 => step.run::<T, 5, 2, SLOTS>(),
        12 => step.run::<T, 3, 4, SLOTS>(),
        _ => step.run::<T, 4, 4, SLOTS>(),
    }
}

/// Those that [`transform`] knows.
pub const RADICES: [usize; 10] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16];
/// Those that it knows with `IS_LONG`, which takes twice the registers.
pub const LONG_RADICES: [usize; 3] = [20, 24, 32];

struct Step<Load, Twiddle, Store, const IS_BACK: bool> {
    load: Load,
    twiddle: Twiddle,
    store: Store,
}

impl<Load, Twiddle, Store, const IS_BACK: bool> Step<Load, Twiddle, Store, IS_BACK> {
    /// For a radix of `A * B`.
    #[inline]
    fn run<T: Real, const A: usize, const B: usize, const N: usize>(mut self)
    where
        Load: FnMut(Place) -> Complex<T>,
        Twiddle: Fn(usize) -> Complex<T>,
        Store: FnMut(Place, Complex<T>),
    {
        let slots = 0..signals(A * B) * (A * B);
        let place =
            |slot| Place { slot, signal: slot / (A * B), row: slot % (A * B), radix: A * B };
        let twiddled = |slot, value| match place(slot).row {
            0 => value,
            // Large tables would not stay in the cache, so most of their rows are products of two others.
            row if A * B * size_of::<T>() >= 64 && row > 4 && row % 4 > 0 => {
                times(value, times((self.twiddle)(row / 4 * 4), (self.twiddle)(row % 4)))
            }
            row => times(value, (self.twiddle)(row)),
        };
        let mut values = [Complex::zero(); N];
        for slot in unroll(slots.clone()) {
            let value = (self.load)(place(slot));
            values[slot] = if IS_BACK { twiddled(slot, swapped(value)) } else { value };
        }
        transform_runs::<T, A, B, N>(&mut values);
        for slot in unroll(slots) {
            let value = if IS_BACK { swapped(values[slot]) } else { twiddled(slot, values[slot]) };
            (self.store)(place(slot), value);
        }
    }
}

/// A forward transform between two swaps of the real and imaginary parts is an inverse one.
#[inline(always)]
pub fn swapped<T>(value: Complex<T>) -> Complex<T> {
    Complex { re: value.im, im: value.re }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn each_radix_agrees_with_the_definition() {
        let mut rng = fastrand::Rng::with_seed(1);
        for radix in RADICES.into_iter().chain(LONG_RADICES) {
            let x: [_; 32] = std::array::from_fn(|_| Complex::new(rng.f64(), rng.f64()));
            let mut checked = 0;
            let check = |Place { signal, row, .. }, value: Complex<f64>| {
                let root = |n| Complex::cis(-TAU * (row * n % radix) as f64 / radix as f64);
                let exact: Complex<f64> = (0..radix).map(|n| x[signal * radix + n] * root(n)).sum();
                assert!((value - exact).norm() < 1e-14, "radix {radix}, row {row}");
                checked += 1;
            };
            let (load, twiddle) = (|place: Place| x[place.slot], |_| 1.0.into());
            match radix > SLOTS {
                true => transform::<f64, false, true>(radix, load, twiddle, check),
                false => transform::<f64, false, false>(radix, load, twiddle, check),
            }
            assert_eq!(checked, signals(radix) * radix);
        }
    }
}
