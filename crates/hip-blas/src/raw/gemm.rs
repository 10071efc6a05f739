//! The general matrix products, which all three engines have.

use hip::{DevicePtr, Result, traced};
use num_traits::Zero;

use crate::check::{self, ensure};
use crate::product::{Operand, Product};
use crate::{Blas, Element, Engine, Factor, Multiplies, Op};
#[cfg(not(hip_device))]
use crate::{cpu, vendor};

/// `c = alpha * op_a(a) * op_b(b) + beta * c`, where `c` is `m` by `n` and each sum has `k` terms.
///
/// # Safety
/// See [the module](crate::raw#safety).
#[inline]
#[rustfmt::skip]
pub unsafe fn gemm<'a, T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    on: impl Into<Blas<'a>>, op_a: Op, op_b: Op, m: usize, n: usize, k: usize,
    alpha: Factor<T::Sum>, a: *const T, lda: usize, b: *const T, ldb: usize,
    beta: Factor<T::Sum>, c: *mut C, ldc: usize,
) -> Result<()> {
    // SAFETY: the caller's duty.
    unsafe { gemm_strided_batched(on, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1) }
}

/// As [`gemm`], `count` times. Each matrix starts a stride of so many elements after the one before.
///
/// # Safety
/// See [the module](crate::raw#safety).
#[inline]
#[rustfmt::skip]
pub unsafe fn gemm_strided_batched<'a, T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    on: impl Into<Blas<'a>>, op_a: Op, op_b: Op, m: usize, n: usize, k: usize,
    alpha: Factor<T::Sum>, a: *const T, lda: usize, stride_a: usize, b: *const T, ldb: usize, stride_b: usize,
    beta: Factor<T::Sum>, c: *mut C, ldc: usize, stride_c: usize, count: usize,
) -> Result<()> {
    let (a, b) = (Operand::strided(a, lda, stride_a, op_a), Operand::strided(b, ldb, stride_b, op_b));
    let c = Operand::strided(c, ldc, stride_c, Op::None);
    // SAFETY: the caller's duty.
    unsafe { checked(on.into(), &Product { m, n, k, count, alpha, a, b, beta, c }) }
}

/// As [`gemm`], `count` times. Arrays in device memory say where each matrix starts.
///
/// # Safety
/// See [the module](crate::raw#safety). The matrices of `c` must not overlap each other.
#[inline]
#[rustfmt::skip]
pub unsafe fn gemm_batched<'a, T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    on: impl Into<Blas<'a>>, op_a: Op, op_b: Op, m: usize, n: usize, k: usize,
    alpha: Factor<T::Sum>, a: *const DevicePtr<T>, lda: usize, b: *const DevicePtr<T>, ldb: usize,
    beta: Factor<T::Sum>, c: *const DevicePtr<C>, ldc: usize, count: usize,
) -> Result<()> {
    let (a, b) = (Operand::listed(a, lda, op_a), Operand::listed(b, ldb, op_b));
    let c = Operand::listed(c, ldc, Op::None);
    // SAFETY: the caller's duty.
    unsafe { checked(on.into(), &Product { m, n, k, count, alpha, a, b, beta, c }) }
}

#[inline]
unsafe fn checked<T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    on: Blas,
    product: &Product<T, C>,
) -> Result<()> {
    traced!("hip_blas::raw::gemm", on, product).run(|| {
        let &Product { m, n, k, count, a, b, c, .. } = product;
        check::leading("lda", a.leading, a.op.rows(m, k))?;
        check::leading("ldb", b.leading, b.op.rows(k, n))?;
        check::leading("ldc", c.leading, m)?;
        if let (Some(stride), 2..) = (c.stride(), count) {
            check::apart("stride_c", [count, m, n], [stride, 1, c.leading])?;
        }
        let (output, inputs) = (c.address(), [a.address(), b.address()]);
        let is_apart = !inputs.contains(&output) || [m, n, k, count].contains(&0);
        ensure!(is_apart, "c", "it overlaps an input at {output:p}");
        // SAFETY: the caller's duty.
        unsafe { multiply(on, product) }
    })
}

/// Runs a valid product, which may be empty, on the engine that was named or else on the best.
///
/// # Safety
/// See [the module](crate::raw#safety).
#[inline]
pub unsafe fn multiply<T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    on: Blas,
    product: &Product<T, C>,
) -> Result<()> {
    let Blas { stream, precision, .. } = on;
    if [product.m, product.n, product.count].contains(&0) {
        return Ok(());
    }
    let has_no_terms =
        product.k == 0 || matches!(product.alpha, Factor::Host(alpha) if alpha.is_zero());
    let is_ours = on.engine.is_none() && T::wins(stream.device(), product, precision);
    #[cfg(not(hip_device))]
    let is_ours =
        is_ours || on.engine.is_none() && !on.is_on_cpu() && !vendor::suits(stream, product);
    // SAFETY: the caller's duty.
    unsafe {
        match if is_ours { Engine::Own } else { on.usual_engine() } {
            Engine::Own if has_no_terms => scale(on, product),
            Engine::Own => T::multiply(stream, product, precision),
            // For some types cuBLAS refuses this, or reads the factors' NaNs.
            Engine::Vendor if !on.is_on_cpu() && has_no_terms => scale(on, product),
            #[cfg(not(hip_device))]
            Engine::Vendor if !on.is_on_cpu() => vendor::gemm(stream, product, precision),
            #[cfg(not(hip_device))]
            Engine::Cpu if on.is_on_cpu() => {
                let product = *product;
                cpu::run(stream, "gemm", move || cpu::gemm(&product))
            }
            _ => Err(on.lacks("gemm")),
        }
    }
}

/// `c *= beta`, whatever the factors and `alpha` are.
#[cold]
unsafe fn scale<T: Multiplies<C>, C: Element<Sum = T::Sum>>(
    on: Blas,
    product: &Product<T, C>,
) -> Result<()> {
    let product = Product { k: 0, alpha: Factor::Host(Zero::zero()), ..*product };
    // SAFETY: the caller's duty.
    unsafe { T::multiply(on.stream, &product, on.precision) }
}
