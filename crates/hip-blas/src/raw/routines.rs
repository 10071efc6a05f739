//! Every routine but the general matrix products.

use hip::{DevicePtr, Result};

use crate::{Blas, Diagonal, Engine, Factor, Op, Scalar, Side, Triangle, check};
#[cfg(not(hip_device))]
use crate::{cpu, vendor};

routines! {
    /// `y += alpha * x`.
    fn axpy(n: usize, alpha: Factor<T>, x: *const T, incx: isize, y: *mut T, incy: isize)
    where nonzero(incx), nonzero(incy) => [saxpy daxpy caxpy zaxpy];

    /// `x *= alpha`.
    fn scal(n: usize, alpha: Factor<T>, x: *mut T, incx: isize)
    where positive(incx) => [sscal dscal cscal zscal];

    /// `y = x`.
    fn copy(n: usize, x: *const T, incx: isize, y: *mut T, incy: isize)
    where nonzero(incx), nonzero(incy) => [scopy dcopy ccopy zcopy];

    /// Exchanges `x` and `y`.
    fn swap(n: usize, x: *mut T, incx: isize, y: *mut T, incy: isize)
    where nonzero(incx), nonzero(incy) => [sswap dswap cswap zswap];

    /// The sum of `x[i] * y[i]`.
    fn dot(n: usize, x: *const T, incx: isize, y: *const T, incy: isize, result: DevicePtr<T>)
    where nonzero(incx), nonzero(incy) => [sdot ddot cdotu zdotu];

    /// The sum of `conj(x[i]) * y[i]`.
    fn dotc(n: usize, x: *const T, incx: isize, y: *const T, incy: isize, result: DevicePtr<T>)
    where nonzero(incx), nonzero(incy) => [sdot ddot cdotc zdotc];

    /// The Euclidean norm.
    fn nrm2(n: usize, x: *const T, incx: isize, result: DevicePtr<T::Real>)
    where positive(incx) => [snrm2 dnrm2 scnrm2 dznrm2];

    /// The sum of `|re| + |im|`.
    fn asum(n: usize, x: *const T, incx: isize, result: DevicePtr<T::Real>)
    where positive(incx) => [sasum dasum scasum dzasum];

    /// The place of the first largest `|re| + |im|`, counted from 1, or 0 if there are no elements.
    fn iamax(n: usize, x: *const T, incx: isize, result: DevicePtr<i32>)
    where positive(incx), at_most(n, i32::MAX as usize) => [isamax idamax icamax izamax];

    /// `(x, y) = (c * x + s * y, c * y - s * x)`.
    fn rot(n: usize, x: *mut T, incx: isize, y: *mut T, incy: isize, c: Factor<T::Real>, s: Factor<T::Real>)
    where nonzero(incx), nonzero(incy) => [srot drot csrot zdrot];

    /// `y = alpha * op(a) * x + beta * y`, where `a` is `m` by `n`. If either is 0, `y` is left alone.
    fn gemv(op: Op, m: usize, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
        x: *const T, incx: isize, beta: Factor<T>, y: *mut T, incy: isize)
    where leading(lda, m), nonzero(incx), nonzero(incy) => [sgemv dgemv cgemv zgemv];

    /// `a += alpha * x * yᵀ`.
    fn ger(m: usize, n: usize, alpha: Factor<T>, x: *const T, incx: isize, y: *const T, incy: isize,
        a: *mut T, lda: usize)
    where leading(lda, m), nonzero(incx), nonzero(incy) => [sger dger cgeru zgeru];

    /// `a += alpha * x * yᴴ`.
    fn gerc(m: usize, n: usize, alpha: Factor<T>, x: *const T, incx: isize, y: *const T, incy: isize,
        a: *mut T, lda: usize)
    where leading(lda, m), nonzero(incx), nonzero(incy) => [sger dger cgerc zgerc];

    /// `y = alpha * a * x + beta * y`, where `a` is symmetric.
    fn symv(triangle: Triangle, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
        x: *const T, incx: isize, beta: Factor<T>, y: *mut T, incy: isize)
    where leading(lda, n), nonzero(incx), nonzero(incy) => [ssymv dsymv csymv zsymv];

    /// `y = alpha * a * x + beta * y`, where `a` is Hermitian.
    fn hemv(triangle: Triangle, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
        x: *const T, incx: isize, beta: Factor<T>, y: *mut T, incy: isize)
    where leading(lda, n), nonzero(incx), nonzero(incy) => [ssymv dsymv chemv zhemv];

    /// `x = op(a) * x`, where `a` is triangular.
    fn trmv(triangle: Triangle, op: Op, diagonal: Diagonal, n: usize, a: *const T, lda: usize,
        x: *mut T, incx: isize)
    where leading(lda, n), nonzero(incx) => [strmv dtrmv ctrmv ztrmv];

    /// `x = op(a)⁻¹ * x`, where `a` is triangular.
    fn trsv(triangle: Triangle, op: Op, diagonal: Diagonal, n: usize, a: *const T, lda: usize,
        x: *mut T, incx: isize)
    where leading(lda, n), nonzero(incx) => [strsv dtrsv ctrsv ztrsv];

    /// `c = alpha * a * b + beta * c`, or with `b * a`, where `a` is symmetric and `c` is `m` by `n`.
    fn symm(side: Side, triangle: Triangle, m: usize, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
        b: *const T, ldb: usize, beta: Factor<T>, c: *mut T, ldc: usize)
    where leading(lda, side.order(m, n)), leading(ldb, m), leading(ldc, m) => [ssymm dsymm csymm zsymm];

    /// As [`symm`], where `a` is Hermitian.
    fn hemm(side: Side, triangle: Triangle, m: usize, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
        b: *const T, ldb: usize, beta: Factor<T>, c: *mut T, ldc: usize)
    where leading(lda, side.order(m, n)), leading(ldb, m), leading(ldc, m) => [ssymm dsymm chemm zhemm];

    /// A triangle of `c = alpha * op(a) * op(a)ᵀ + beta * c`, where `op(a)` is `n` by `k`.
    fn syrk(triangle: Triangle, op: Op, n: usize, k: usize, alpha: Factor<T>, a: *const T, lda: usize,
        beta: Factor<T>, c: *mut T, ldc: usize)
    where complex_op(op, T::IS_COMPLEX.then_some(Op::Adjoint)), leading(lda, op.rows(n, k)), leading(ldc, n)
    => [ssyrk dsyrk csyrk zsyrk];

    /// A triangle of `c = alpha * op(a) * op(a)ᴴ + beta * c`, where `op(a)` is `n` by `k`.
    fn herk(triangle: Triangle, op: Op, n: usize, k: usize, alpha: Factor<T::Real>, a: *const T, lda: usize,
        beta: Factor<T::Real>, c: *mut T, ldc: usize)
    where complex_op(op, T::IS_COMPLEX.then_some(Op::Transpose)), leading(lda, op.rows(n, k)), leading(ldc, n)
    => [ssyrk dsyrk cherk zherk];

    /// `b = alpha * op(a) * b`, or with `b * op(a)`, where `a` is triangular and `b` is `m` by `n`.
    fn trmm(side: Side, triangle: Triangle, op: Op, diagonal: Diagonal, m: usize, n: usize,
        alpha: Factor<T>, a: *const T, lda: usize, b: *mut T, ldb: usize)
    where leading(lda, side.order(m, n)), leading(ldb, m) => [strmm dtrmm ctrmm ztrmm] and then (b, ldb);

    /// As [`trmm`], with the inverse of `op(a)`.
    fn trsm(side: Side, triangle: Triangle, op: Op, diagonal: Diagonal, m: usize, n: usize,
        alpha: Factor<T>, a: *const T, lda: usize, b: *mut T, ldb: usize)
    where leading(lda, side.order(m, n)), leading(ldb, m) => [strsm dtrsm ctrsm ztrsm];

    /// `c = alpha * op_a(a) + beta * op_b(b)`, where `c` is `m` by `n`. A term whose factor is 0 is not read.
    fn geam(op_a: Op, op_b: Op, m: usize, n: usize, alpha: Factor<T>, a: *const T, lda: usize,
        beta: Factor<T>, b: *const T, ldb: usize, c: *mut T, ldc: usize)
    where leading(lda, op_a.rows(m, n)), leading(ldb, op_b.rows(m, n)), leading(ldc, m)
    => [sgeam dgeam cgeam zgeam];
}
