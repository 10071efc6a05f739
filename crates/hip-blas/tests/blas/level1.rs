//! Routines on vectors.

use hip::{DevicePtr, Result};
use hip_blas::{self as blas, Complex64, raw};

use crate::grid::Case;
use crate::operand::{Number, Tested, sum};

crate::conform!(axpy, scal, copy, swap, rot, dot, dotc, nrm2, asum, iamax);

fn axpy<T: Tested>(case: &mut Case) -> Result<()> {
    let (n, alpha) = (case.size("n"), case.scale::<T>("alpha")?);
    let (x, mut y) = (case.source("incx", n), case.target("incy", n));
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe {
            raw::axpy(case.on, n, alpha.raw, x.start(), x.increment, y.start(), y.increment)
        },
        false => blas::axpy(case.on, &alpha.device, x.vector(), y.vector_mut()),
    }?;
    y.expect(case, 2, |i, _| alpha.exact * x.at(i, 0) + y.at(i, 0))
}

fn scal<T: Tested>(case: &mut Case) -> Result<()> {
    let (n, alpha) = (case.size("n"), case.scale::<T>("alpha")?);
    let mut x = case.forwards("incx", n);
    match case.is_raw {
        // SAFETY: the operand has this size.
        true => unsafe { raw::scal(case.on, n, alpha.raw, x.start(), x.increment) },
        false => blas::scal(case.on, alpha.host, x.vector_mut()),
    }?;
    x.expect(case, 1, |i, _| alpha.exact * x.at(i, 0))
}

fn copy<T: Tested>(case: &mut Case) -> Result<()> {
    let n = case.size("n");
    let (x, mut y) = (case.source::<T>("incx", n), case.target("incy", n));
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe { raw::copy(case.on, n, x.start(), x.increment, y.start(), y.increment) },
        false => blas::copy(case.on, x.vector(), y.vector_mut()),
    }?;
    y.expect(case, 0, |i, _| x.at(i, 0))
}

fn swap<T: Tested>(case: &mut Case) -> Result<()> {
    let n = case.size("n");
    let (mut x, mut y) = (case.target::<T>("incx", n), case.target("incy", n));
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe { raw::swap(case.on, n, x.start(), x.increment, y.start(), y.increment) },
        false => blas::swap(case.on, x.vector_mut(), y.vector_mut()),
    }?;
    x.expect(case, 0, |i, _| y.at(i, 0))?;
    y.expect(case, 0, |i, _| x.at(i, 0))
}

fn rot<T: Tested>(case: &mut Case) -> Result<()> {
    let (n, c, s) = (case.size("n"), case.scale::<T::Real>("alpha")?, case.scale("beta")?);
    let (mut x, mut y) = (case.target::<T>("incx", n), case.target("incy", n));
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe {
            raw::rot(case.on, n, x.start(), x.increment, y.start(), y.increment, c.raw, s.raw)
        },
        false => blas::rot(case.on, x.vector_mut(), y.vector_mut(), c.host, s.host),
    }?;
    x.expect(case, 2, |i, _| c.exact * x.at(i, 0) + s.exact * y.at(i, 0))?;
    y.expect(case, 2, |i, _| c.exact * y.at(i, 0) - s.exact * x.at(i, 0))
}

/// What a raw routine leaves on the device, over another value.
fn result<R: hip::Value>(
    case: &Case,
    old: R,
    queue: impl FnOnce(DevicePtr<R>) -> Result<()>,
) -> Result<R> {
    let result = case.stream.upload(&[old])?;
    queue(DevicePtr::new(result.as_ptr()))?;
    let mut got = [old];
    case.stream.read(&mut got, &result).map(|()| got[0])
}

fn nan<R: Number>() -> R {
    R::nearest(f64::NAN.into())
}

fn dot<T: Tested>(case: &mut Case) -> Result<()> {
    inner_product::<T>(case, false)
}

fn dotc<T: Tested>(case: &mut Case) -> Result<()> {
    inner_product::<T>(case, true)
}

fn inner_product<T: Tested>(case: &mut Case, conjugates: bool) -> Result<()> {
    let (n, on) = (case.size("n"), case.on);
    let (x, y) = (case.source::<T>("incx", n), case.source("incy", n));
    let routine = if conjugates { raw::dotc } else { raw::dot };
    let got = match (case.is_raw, conjugates) {
        // SAFETY: the operands have these sizes.
        (true, _) => result(case, nan(), |to| unsafe {
            routine(on, n, x.start(), x.increment, y.start(), y.increment, to)
        }),
        (_, true) => blas::dotc(on, x.vector(), y.vector()),
        (_, false) => blas::dot(on, x.vector(), y.vector()),
    }?;
    let left = |i| if conjugates { x.at(i, 0).conj() } else { x.at(i, 0) };
    case.agrees("the sum", got, sum(n, |i| left(i) * y.at(i, 0)), n);
    Ok(())
}

fn nrm2<T: Tested>(case: &mut Case) -> Result<()> {
    let (n, on) = (case.size("n"), case.on);
    let x = case.forwards::<T>("incx", n);
    let got = match case.is_raw {
        // SAFETY: the operand has this size.
        true => result(case, nan(), |to| unsafe { raw::nrm2(on, n, x.start(), x.increment, to) }),
        false => blas::nrm2(on, x.vector()),
    }?;
    case.agrees("the norm", got, sum(n, |i| x.at(i, 0).norm_sqr().into()).sqrt(), n);
    Ok(())
}

fn asum<T: Tested>(case: &mut Case) -> Result<()> {
    let (n, on) = (case.size("n"), case.on);
    let x = case.forwards::<T>("incx", n);
    let got = match case.is_raw {
        // SAFETY: the operand has this size.
        true => result(case, nan(), |to| unsafe { raw::asum(on, n, x.start(), x.increment, to) }),
        false => blas::asum(on, x.vector()),
    }?;
    case.agrees("the sum", got, sum(n, |i| x.at(i, 0).l1_norm().into()), n);
    Ok(())
}

fn iamax<T: Tested>(case: &mut Case) -> Result<()> {
    let (n, on) = (case.size("n"), case.on);
    let mut x = case.forwards::<T>("incx", n);
    // Few values, so that the largest comes more than once.
    x.change(|_, _, old| Complex64::new((old.re * 2.0).round(), old.im.round()));
    let got = match case.is_raw {
        // SAFETY: the operand has this size.
        true => result(case, -1, |to| unsafe { raw::iamax(on, n, x.start(), x.increment, to) })
            .map(|place| (place as usize).checked_sub(1)),
        false => blas::iamax(on, x.vector()),
    }?;
    let expected = (0..n).rev().max_by_key(|&i| x.at(i, 0).l1_norm() as u32);
    if got != expected {
        case.fault(format!("the index is {got:?}, not {expected:?}"));
    }
    Ok(())
}
