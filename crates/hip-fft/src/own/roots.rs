//! Tables of roots of unity, each rounded once from an exact fraction of a turn.

use std::f64::consts::FRAC_PI_2;

use hip::prelude::*;
use num_complex::Complex;

use crate::Real;
use crate::real::{Pair, pair};

/// A table whose rows have `width` values, and repeat after `rows`. At row `q` and column `n` it is
/// `q * n / (rows * width)` of a turn clockwise, or with `is_inverse` the other way.
#[derive(Clone, Copy)]
pub struct Roots {
    pub rows: usize,
    pub width: usize,
    pub is_inverse: bool,
    /// Unless this is zero, the value is `n * n / (2 * chirp)` of a turn further clockwise. It may be negative.
    pub chirp: isize,
    /// The place in the table at which the slice starts.
    pub first: usize,
}

impl Roots {
    /// What follows the transforms of the columns of a signal with so many rows.
    pub fn twiddles(rows: usize, width: usize) -> Self {
        Self { rows, width, is_inverse: false, chirp: 0, first: 0 }
    }

    /// Its first `len` values.
    pub fn table<T: Real>(self, stream: &Stream, len: usize) -> hip::Result<Buffer<Pair<T>>> {
        let mut table = stream.unspecified(len)?;
        T::fill_roots(stream, self, &mut table)?;
        Ok(table)
    }
}

#[hip::kernel]
pub fn fill_roots<T: Real>(roots: Roots, table: Disjoint<Pair<T>>) {
    let [rows, width, chirp] =
        [roots.rows, roots.width, roots.chirp.unsigned_abs()].map(|size| size as u64);
    let (len, period) = (rows * width, (2 * chirp).max(1));
    for (index, value) in table {
        let index = (roots.first + index) as u64;
        let (q, n) = (index / width % rows, index % width);
        let steps = if roots.is_inverse { len - q * n } else { q * n };
        let square = if roots.chirp < 0 { period - n * n % period } else { n * n % period };
        let root = root(steps * period + square * len, len * period);
        *value = pair(Complex::new(T::nearest(root.re), T::nearest(root.im)));
    }
}

/// `steps / turn` of a turn clockwise. Whole quarters come off as integers, so the angle is small.
#[inline(always)]
fn root(steps: u64, turn: u64) -> Complex<f64> {
    let quarters = (4 * steps + turn / 2) / turn;
    let rest = (4 * steps) as i64 - (quarters * turn) as i64;
    let (sin, cos) = (rest as f64 / turn as f64 * FRAC_PI_2).sin_cos();
    match quarters % 4 {
        0 => Complex::new(cos, -sin),
        1 => Complex::new(-sin, -cos),
        2 => Complex::new(-cos, sin),
        _ => Complex::new(sin, cos),
    }
}
