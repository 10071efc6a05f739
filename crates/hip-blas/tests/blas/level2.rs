//! Routines on a matrix and vectors.

use hip::Result;
use hip_blas::{self as blas, Complex64, Op, raw};

use crate::grid::Case;
use crate::level3::Half;
use crate::operand::{OPS, Tested, sum};

crate::conform!(gemv, ger, gerc, symv, hemv, trmv, trsv);

fn gemv<T: Tested>(case: &mut Case) -> Result<()> {
    let (m, n) = (case.size("m"), case.size("n"));
    let (alpha, beta) = (case.scale::<T>("alpha")?, case.scale("beta")?);
    let (a, x, mut y) =
        (case.input("a", [m, n], OPS), case.source("incx", n), case.target("incy", m));
    y.spoil_unless_scaled(beta.exact);
    let (rows, columns) = if a.op == Op::None { (m, n) } else { (n, m) };
    let ((incx, incy), on) = ((x.increment, y.increment), case.on);
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe {
            raw::gemv(
                on,
                a.op,
                rows,
                columns,
                alpha.raw,
                a.start(),
                a.leading,
                x.start(),
                incx,
                beta.raw,
                y.start(),
                incy,
            )
        },
        false => blas::gemv(on, alpha.host, a.matrix(), x.vector(), beta.host, y.vector_mut()),
    }?;
    let is_written = n > 0 || !case.is_raw;
    y.expect(case, n, |i, _| {
        is_written
            .then(|| alpha.exact * sum(n, |j| a.at(i, j) * x.at(j, 0)) + y.scaled(beta.exact, i, 0))
    })
}

fn ger<T: Tested>(case: &mut Case) -> Result<()> {
    outer_product::<T>(case, false)
}

fn gerc<T: Tested>(case: &mut Case) -> Result<()> {
    outer_product::<T>(case, true)
}

fn outer_product<T: Tested>(case: &mut Case, conjugates: bool) -> Result<()> {
    let (m, n, alpha) = (case.size("m"), case.size("n"), case.scale::<T>("alpha")?);
    let (x, y, mut a) = (case.source("incx", m), case.source("incy", n), case.output("a", [m, n]));
    let routine = if conjugates { raw::gerc } else { raw::ger };
    let right = if conjugates { y.vector().conj() } else { y.vector() };
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe {
            routine(
                case.on,
                m,
                n,
                alpha.raw,
                x.start(),
                x.increment,
                y.start(),
                y.increment,
                a.start(),
                a.leading,
            )
        },
        false => blas::ger(case.on, alpha.host, x.vector(), right, a.matrix_mut()),
    }?;
    let right = |j| if conjugates { y.at(j, 0).conj() } else { y.at(j, 0) };
    a.expect(case, 2, |i, j| a.at(i, j) + alpha.exact * x.at(i, 0) * right(j))
}

fn symv<T: Tested>(case: &mut Case) -> Result<()> {
    symmetric::<T>(case, false)
}

fn hemv<T: Tested>(case: &mut Case) -> Result<()> {
    symmetric::<T>(case, true)
}

fn symmetric<T: Tested>(case: &mut Case, is_hermitian: bool) -> Result<()> {
    let (n, alpha, beta) = (case.size("n"), case.scale::<T>("alpha")?, case.scale("beta")?);
    let (a, x, mut y) = (Half::mirrored(case, n), case.source("incx", n), case.target("incy", n));
    y.spoil_unless_scaled(beta.exact);
    let (on, start, lda, incx) = (case.on, a.whole.start(), a.whole.leading, x.increment);
    let routine = if is_hermitian { raw::hemv } else { raw::symv };
    match (case.is_raw, is_hermitian) {
        // SAFETY: the operands have these sizes.
        (true, _) => unsafe {
            routine(
                on,
                a.stored(),
                n,
                alpha.raw,
                start,
                lda,
                x.start(),
                incx,
                beta.raw,
                y.start(),
                y.increment,
            )
        },
        (_, true) => blas::hemv(on, alpha.host, a.view(), x.vector(), beta.host, y.vector_mut()),
        (_, false) => blas::symv(on, alpha.host, a.view(), x.vector(), beta.host, y.vector_mut()),
    }?;
    y.expect(case, n, |i, _| {
        alpha.exact * sum(n, |j| a.mirror(is_hermitian, i, j) * x.at(j, 0))
            + y.scaled(beta.exact, i, 0)
    })
}

fn trmv<T: Tested>(case: &mut Case) -> Result<()> {
    triangular::<T>(case, false)
}

fn trsv<T: Tested>(case: &mut Case) -> Result<()> {
    triangular::<T>(case, true)
}

fn triangular<T: Tested>(case: &mut Case, is_inverse: bool) -> Result<()> {
    let (n, on) = (case.size("n"), case.on);
    let (a, mut x) = (Half::<T>::triangular(case, n), case.target("incx", n));
    let routine = if is_inverse { raw::trsv } else { raw::trmv };
    match (case.is_raw, is_inverse) {
        // SAFETY: the operands have these sizes.
        (true, _) => unsafe {
            routine(
                on,
                a.stored(),
                a.whole.op,
                a.diagonal,
                n,
                a.whole.start(),
                a.whole.leading,
                x.start(),
                x.increment,
            )
        },
        (_, true) => blas::trsv(on, a.view(), x.vector_mut()),
        (_, false) => blas::trmv(on, a.view(), x.vector_mut()),
    }?;
    let applied: Vec<Vec<Complex64>> = a.applied(is_inverse);
    x.expect(case, n, |i, _| sum(n, |j| applied[i][j] * x.at(j, 0)))
}
