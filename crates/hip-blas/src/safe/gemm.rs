//! General matrix products.

use hip::{Buffer, Device, Result, traced};

use super::{Call, Coefficient};
use crate::product::{Operand, Product};
use crate::{Batch, BatchMut, Blas, Element, Matrix, MatrixMut, Multiplies, Op, check, raw};

/// `c = alpha * a * b + beta * c`. If `beta` is 0, the old elements of `c` do not matter.
#[inline]
pub fn gemm<'a, T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    on: impl Into<Blas<'a>>,
    alpha: impl Coefficient<'a, T::Sum>,
    a: impl Into<Matrix<'a, T>>,
    b: impl Into<Matrix<'a, T>>,
    beta: impl Coefficient<'a, T::Sum>,
    c: impl Into<MatrixMut<'a, C>>,
) -> Result<()> {
    let (on, a, b, c) = (on.into(), a.into(), b.into(), c.into());
    traced!("hip_blas::gemm", on, alpha, a, b, beta, c).run(|| {
        check::product(a.shape(), b.shape(), c.shape())?;
        multiply(on, alpha, a.into_batch(), b.into_batch(), beta, c.into_batch())
    })
}

/// As [`gemm`], for each matrix of a batch.
#[inline]
pub fn gemm_batched<'a, T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    on: impl Into<Blas<'a>>,
    alpha: impl Coefficient<'a, T::Sum>,
    a: impl Into<Batch<'a, T>>,
    b: impl Into<Batch<'a, T>>,
    beta: impl Coefficient<'a, T::Sum>,
    c: impl Into<BatchMut<'a, C>>,
) -> Result<()> {
    let (on, a, b, c) = (on.into(), a.into(), b.into(), c.into());
    traced!("hip_blas::gemm_batched", on, alpha, a, b, beta, c).run(|| {
        let [count, m, k] = a.shape();
        check::shape("b", b.shape(), [count, k, b.shape()[2]])?;
        check::shape("c", c.shape(), [count, m, b.shape()[2]])?;
        multiply(on, alpha, a, b, beta, c)
    })
}

/// As [`gemm`], for row-major matrices on the host, where `a` is `m` by `k` and `b` is `k` by `n`.
///
/// It copies them to the best device, and waits for the result.
pub fn gemm_host<T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    [m, n, k]: [usize; 3],
    alpha: T::Sum,
    a: &[T],
    b: &[T],
    beta: T::Sum,
    c: &mut [C],
) -> Result<()> {
    traced!("hip_blas::gemm_host", m, n, k, alpha, beta).run(|| {
        for (argument, len, shape) in
            [("a", a.len(), [m, k]), ("b", b.len(), [k, n]), ("c", c.len(), [m, n])]
        {
            let expected = shape[0].saturating_mul(shape[1]);
            (len == expected).then_some(()).ok_or(hip::Error::WrongLength {
                argument,
                len,
                expected,
            })?;
        }
        let stream = Device::best()?.default_stream()?;
        let (a, b) = (stream.upload(a)?, stream.upload(b)?);
        let is_read = !num_traits::Zero::is_zero(&beta);
        let mut output = if is_read { stream.upload(c) } else { stream.unspecified(c.len()) }?;
        let (a, b) = (Matrix::row_major(&a, [m, k])?, Matrix::row_major(&b, [k, n])?);
        gemm(&stream, alpha, a, b, beta, MatrixMut::row_major(&mut output, [m, n])?)?;
        stream.read(c, &output)
    })
}

#[inline]
fn multiply<'a, T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    on: Blas,
    alpha: impl Coefficient<'a, T::Sum>,
    a: Batch<T>,
    b: Batch<T>,
    beta: impl Coefficient<'a, T::Sum>,
    c: BatchMut<C>,
) -> Result<()> {
    let (mut rooms, mut call) = ([None, None], Call::on(on.stream));
    let (product, _) = call.product(alpha, a, b, beta, c, &mut rooms)?;
    // SAFETY: these are the call's pointers, and the borrows keep the output apart.
    unsafe { call.run(|| raw::multiply(on, &product)) }
}

impl<'a> Call<'a> {
    /// The column-major product for views whose shapes agree, and whether it is their transpose.
    #[inline]
    pub(crate) fn product<'f: 'a, T: Element, C: Element>(
        &mut self,
        alpha: impl Coefficient<'f, T::Sum>,
        a: Batch<'a, T>,
        b: Batch<'a, T>,
        beta: impl Coefficient<'f, T::Sum>,
        c: BatchMut<'a, C>,
        [a_room, b_room]: &'a mut [Option<Buffer<T>>; 2],
    ) -> Result<(Product<T, C>, bool)> {
        let fit = |turn| {
            // Only a conjugated input can fit one way and not the other.
            let takes =
                |input: Batch<T>| !T::IS_COMPLEX || input.t_if(turn).layout.operand().is_some();
            [c.view().t_if(turn).layout.leading().is_some(), takes(a), takes(b)]
        };
        let turn = super::is_better_turned(fit);
        let (a, b, c) = if turn { (b.t(), a.t(), c.t()) } else { (a, b, c) };
        let ([count, m, n], k, stride) = (c.shape(), a.shape()[2], c.layout.stride_or(0, 0));
        let (c, ldc) = self.output("c", c)?;
        let c = Operand::strided(c, ldc, stride as usize, Op::None);
        let (alpha, beta) = (self.factor("alpha", alpha)?, self.factor("beta", beta)?);
        let operand = |(op, start, leading, stride)| Operand::strided(start, leading, stride, op);
        let a = operand(self.operand_if(a, a_room, |_| true)?);
        let b = operand(self.operand_if(b, b_room, |_| true)?);
        Ok((Product { m, n, k, count, alpha, a, b, beta, c }, turn))
    }
}
