//! Level 1.

use std::ops::Range;

use hip::DevicePtr;
use num_traits::{Float, One, Zero};

use super::grid::Grid;
use crate::{Factor, Scalar};

/// Sums halves apart, so that the error grows with the logarithm of the length.
fn sum<T: Zero>(range: Range<usize>, term: &impl Fn(usize) -> T) -> T {
    if range.len() <= 64 {
        return range.map(term).fold(T::zero(), T::add);
    }
    let middle = range.start.midpoint(range.end);
    sum(range.start..middle, term) + sum(middle..range.end, term)
}

#[rustfmt::skip]
pub unsafe fn axpy<T: Scalar>(n: usize, alpha: Factor<T>, x: *const T, incx: isize, y: *mut T, incy: isize) {
    let (alpha, x, y) = (alpha.get(), Grid::vector(n, x, incx), Grid::vector(n, y, incy));
    y.fill(|i, _| y.get(i, 0) + x.term(alpha, i, 0));
}

pub unsafe fn scal<T: Scalar>(n: usize, alpha: Factor<T>, x: *mut T, incx: isize) {
    let (alpha, x) = (alpha.get(), Grid::vector(n, x, incx));
    x.fill(|i, _| alpha * x.get(i, 0));
}

pub unsafe fn copy<T: Scalar>(n: usize, x: *const T, incx: isize, y: *mut T, incy: isize) {
    let x = Grid::vector(n, x, incx);
    Grid::vector(n, y, incy).fill(|i, _| x.get(i, 0));
}

pub unsafe fn swap<T: Scalar>(n: usize, x: *mut T, incx: isize, y: *mut T, incy: isize) {
    mix(Grid::vector(n, x, incx), Grid::vector(n, y, incy), |x, y| (y, x));
}

#[rustfmt::skip]
pub unsafe fn rot<T: Scalar>(
    n: usize, x: *mut T, incx: isize, y: *mut T, incy: isize, c: Factor<T::Real>, s: Factor<T::Real>,
) {
    let [c, s] = [c.get(), s.get()].map(T::from_real);
    mix(Grid::vector(n, x, incx), Grid::vector(n, y, incy), |x, y| (c * x + s * y, c * y - s * x));
}

fn mix<T: Scalar>(x: Grid<T>, y: Grid<T>, mix: impl Fn(T, T) -> (T, T)) {
    for i in 0..x.rows {
        let mixed = mix(x.get(i, 0), y.get(i, 0));
        x.set(i, 0, mixed.0);
        y.set(i, 0, mixed.1);
    }
}

#[rustfmt::skip]
pub unsafe fn dot<T: Scalar>(n: usize, x: *const T, incx: isize, y: *const T, incy: isize, to: DevicePtr<T>) {
    *to.get() = inner(Grid::vector(n, x, incx), Grid::vector(n, y, incy));
}

#[rustfmt::skip]
pub unsafe fn dotc<T: Scalar>(n: usize, x: *const T, incx: isize, y: *const T, incy: isize, to: DevicePtr<T>) {
    *to.get() = inner(Grid::vector(n, x, incx).conj_if(true), Grid::vector(n, y, incy));
}

fn inner<T: Scalar>(x: Grid<T>, y: Grid<T>) -> T {
    sum(0..x.rows, &|i| x.get(i, 0) * y.get(i, 0))
}

pub unsafe fn nrm2<T: Scalar>(n: usize, x: *const T, incx: isize, to: DevicePtr<T::Real>) {
    let x = Grid::vector(n, x, incx);
    let parts = |i| [x.get(i, 0).re(), x.get(i, 0).im()];
    // In units of the largest part, no square that matters can overflow or vanish.
    let largest = (0..n).flat_map(parts).map(Float::abs).fold(T::Real::zero(), Float::max);
    let unit = if largest.is_zero() || largest.is_infinite() { T::Real::one() } else { largest };
    let square = |part: T::Real| (part / unit) * (part / unit);
    *to.get() = unit * sum(0..n, &|i| square(parts(i)[0]) + square(parts(i)[1])).sqrt();
}

pub unsafe fn asum<T: Scalar>(n: usize, x: *const T, incx: isize, to: DevicePtr<T::Real>) {
    let x = Grid::vector(n, x, incx);
    *to.get() = sum(0..n, &|i| x.get(i, 0).l1_norm());
}

pub unsafe fn iamax<T: Scalar>(n: usize, x: *const T, incx: isize, to: DevicePtr<i32>) {
    let x = Grid::vector(n, x, incx);
    let size = |i| x.get(i, 0).l1_norm();
    let first = (0..n).reduce(|best, i| if size(i) > size(best) { i } else { best });
    *to.get() = first.map_or(0, |i| i as i32 + 1);
}
