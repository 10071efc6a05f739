//! Routines that write vectors.

use hip::{Result, traced};

use super::{Call, Coefficient};
use crate::{Blas, Scalar, VectorMut, VectorRef, check, raw};

/// `y += alpha * x`.
pub fn axpy<'a, T: Scalar>(
    on: impl Into<Blas<'a>>,
    alpha: impl Coefficient<'a, T>,
    x: impl Into<VectorRef<'a, T>>,
    y: impl Into<VectorMut<'a, T>>,
) -> Result<()> {
    let (on, x, y) = (on.into(), x.into(), y.into());
    traced!("hip_blas::axpy", on, alpha, x, y).run(|| {
        check::shape("y", y.shape(), x.shape())?;
        let (mut room, mut call) = (None, Call::on(on.stream));
        let (n, incy, y, alpha) =
            (y.len(), y.increment(), call.write(y), call.factor("alpha", alpha)?);
        let (x, incx) = call.vector(x, &mut room)?;
        // SAFETY: these are the call's pointers, and the borrows keep the output apart.
        unsafe { call.run(|| raw::axpy(on, n, alpha, x, incx, y, incy)) }
    })
}

/// `x *= alpha`. Whether an `alpha` of 0 clears NaNs depends on the engine.
pub fn scal<'a, T: Scalar>(
    on: impl Into<Blas<'a>>,
    alpha: impl Coefficient<'a, T>,
    x: impl Into<VectorMut<'a, T>>,
) -> Result<()> {
    let (on, x) = (on.into(), x.into());
    traced!("hip_blas::scal", on, alpha, x).run(|| {
        let mut call = Call::on(on.stream);
        let (n, incx, x) = (x.len(), x.increment().abs(), call.write(x));
        let alpha = call.factor("alpha", alpha)?;
        // SAFETY: these are the call's pointers.
        unsafe { call.run(|| raw::scal(on, n, alpha, x, incx)) }
    })
}

/// `y = x`.
pub fn copy<'a, T: Scalar>(
    on: impl Into<Blas<'a>>,
    x: impl Into<VectorRef<'a, T>>,
    y: impl Into<VectorMut<'a, T>>,
) -> Result<()> {
    let (on, x, y) = (on.into(), x.into(), y.into());
    traced!("hip_blas::copy", on, x, y).run(|| {
        check::shape("y", y.shape(), x.shape())?;
        let (mut room, mut call) = (None, Call::on(on.stream));
        let (n, incy, y) = (y.len(), y.increment(), call.write(y));
        let (x, incx) = call.vector(x, &mut room)?;
        // SAFETY: these are the call's pointers, and the borrows keep the output apart.
        unsafe { call.run(|| raw::copy(on, n, x, incx, y, incy)) }
    })
}

/// Exchanges the elements of `x` and `y`.
pub fn swap<'a, T: Scalar>(
    on: impl Into<Blas<'a>>,
    x: impl Into<VectorMut<'a, T>>,
    y: impl Into<VectorMut<'a, T>>,
) -> Result<()> {
    let (on, x, y) = (on.into(), x.into(), y.into());
    traced!("hip_blas::swap", on, x, y).run(|| {
        check::shape("y", y.shape(), x.shape())?;
        let (mut call, n, incx, incy) =
            (Call::on(on.stream), x.len(), x.increment(), y.increment());
        let (x, y) = (call.write(x), call.write(y));
        // SAFETY: these are the call's pointers, and the borrows keep them apart.
        unsafe { call.run(|| raw::swap(on, n, x, incx, y, incy)) }
    })
}

/// A plane rotation: `(x, y) = (c * x + s * y, c * y - s * x)`.
pub fn rot<'a, T: Scalar>(
    on: impl Into<Blas<'a>>,
    x: impl Into<VectorMut<'a, T>>,
    y: impl Into<VectorMut<'a, T>>,
    c: impl Coefficient<'a, T::Real>,
    s: impl Coefficient<'a, T::Real>,
) -> Result<()> {
    let (on, x, y) = (on.into(), x.into(), y.into());
    traced!("hip_blas::rot", on, x, y, c, s).run(|| {
        check::shape("y", y.shape(), x.shape())?;
        let (mut call, n, incx, incy) =
            (Call::on(on.stream), x.len(), x.increment(), y.increment());
        let (x, y, c, s) =
            (call.write(x), call.write(y), call.factor("c", c)?, call.factor("s", s)?);
        // SAFETY: these are the call's pointers, and the borrows keep them apart.
        unsafe { call.run(|| raw::rot(on, n, x, incx, y, incy, c, s)) }
    })
}
