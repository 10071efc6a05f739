//! General products, of every type, on every engine.

use hip::{DevicePtr, Result, bf16, f16};
use hip_blas::{
    self as blas, Blas, Complex32, Complex64, Engine, Factor, Matrix, MatrixMut, Multiplies, raw,
};

use crate::grid::{Case, complete_engine, sweep};
use crate::operand::{Number, OPS, Operand, sum};

macro_rules! products {
    ($($module:ident: $input:ty => $output:ty),*) => {$(
        mod $module {
            use super::*;
            products!(@ $input, $output: single complete_engine(), strided complete_engine(), listed complete_engine());
            mod own {
                use super::*;
                products!(@ $input, $output: single Engine::Own, strided Engine::Own, listed Engine::Own);
            }
        }
    )*};
    (@ $input:ty, $output:ty: $($routine:ident $engine:expr),*) => {$(
        #[test]
        fn $routine() {
            sweep($engine, crate::products::$routine::<$input, $output>);
        }
    )*};
}

products! {
    s: f32 => f32, d: f64 => f64, c: Complex32 => Complex32, z: Complex64 => Complex64,
    half: f16 => f16, half_to_s: f16 => f32, brain: bf16 => bf16, brain_to_s: bf16 => f32
}

fn single<T: Multiplies<C> + Number, C: Number<Sum = T::Sum>>(case: &mut Case) -> Result<()> {
    let (m, n, k, on) = (case.size("m"), case.size("n"), case.size("k"), case.on);
    let (alpha, beta) = (case.scale::<T::Sum>("alpha")?, case.scale::<T::Sum>("beta")?);
    let (mut a, b) = (case.input::<T>("a", [m, k], OPS), case.input("b", [k, n], OPS));
    let mut c = case.output::<C>("c", [m, n]);
    if let Factor::Host(_) = alpha.raw {
        a.spoil_unless_scaled(alpha.exact);
    }
    c.spoil_unless_scaled(beta.exact);
    let (lda, ldb, ldc) = (a.leading, b.leading, c.leading);
    match case.is_raw {
        // SAFETY: the operands have these sizes.
        true => unsafe {
            raw::gemm(
                on,
                a.op,
                b.op,
                m,
                n,
                k,
                alpha.raw,
                a.start(),
                lda,
                b.start(),
                ldb,
                beta.raw,
                c.start(),
                ldc,
            )
        },
        false => blas::gemm(on, alpha.host, a.matrix(), b.matrix(), beta.host, c.matrix_mut()),
    }?;
    c.expect(case, k, |i, j| {
        sum(k, |l| a.scaled(alpha.exact, i, l) * b.at(l, j)) + c.scaled(beta.exact, i, j)
    })
}

fn strided<T: Multiplies<C> + Number, C: Number<Sum = T::Sum>>(case: &mut Case) -> Result<()> {
    batched::<T, C>(case, false)
}

fn listed<T: Multiplies<C> + Number, C: Number<Sum = T::Sum>>(case: &mut Case) -> Result<()> {
    // Only the raw layer has lists.
    case.is_raw = true;
    batched::<T, C>(case, true)
}

/// Each batch is one matrix, cut into bands of rows.
fn batched<T: Multiplies<C> + Number, C: Number<Sum = T::Sum>>(
    case: &mut Case,
    is_listed: bool,
) -> Result<()> {
    let (m, n, k, count) = (case.size("m"), case.size("n"), case.size("k"), case.rng.usize(2..4));
    let (alpha, beta, on) =
        (case.scale::<T::Sum>("alpha")?, case.scale::<T::Sum>("beta")?, case.on);
    let (a, b) = (case.input::<T>("a", [count * m, k], OPS), case.input("b", [count * k, n], OPS));
    let mut c = case.output::<C>("c", [count * m, n]);
    c.spoil_unless_scaled(beta.exact);
    let (lda, ldb, ldc, steps) =
        (a.leading, b.leading, c.leading, [a.band(m), b.band(k), c.band(m)]);
    // SAFETY: the operands have these sizes, and the lists outlive the work.
    unsafe {
        if is_listed {
            let lists =
                (list(case, &a, m, count)?, list(case, &b, k, count)?, list(case, &c, m, count)?);
            let (a_list, b_list, c_list) = (lists.0.as_ptr(), lists.1.as_ptr(), lists.2.as_ptr());
            raw::gemm_batched(
                on, a.op, b.op, m, n, k, alpha.raw, a_list, lda, b_list, ldb, beta.raw, c_list,
                ldc, count,
            )?;
            case.stream.synchronize()?;
        } else if case.is_raw {
            raw::gemm_strided_batched(
                on,
                a.op,
                b.op,
                m,
                n,
                k,
                alpha.raw,
                a.start(),
                lda,
                steps[0],
                b.start(),
                ldb,
                steps[1],
                beta.raw,
                c.start(),
                ldc,
                steps[2],
                count,
            )?;
        } else {
            blas::gemm_batched(
                on,
                alpha.host,
                a.batch(count),
                b.batch(count),
                &beta.device,
                c.batch_mut(count),
            )?;
        }
    }
    c.expect(case, k, |i, j| {
        alpha.exact * sum(k, |l| a.at(i, l) * b.at(i / m * k + l, j)) + c.scaled(beta.exact, i, j)
    })
}

fn list<T: Number>(
    case: &Case,
    whole: &Operand<T>,
    rows: usize,
    count: usize,
) -> Result<hip::Buffer<DevicePtr<T>>> {
    let start = |index| DevicePtr::new(whole.start().wrapping_add(index * whole.band(rows)));
    case.stream.upload(&(0..count).map(start).collect::<Vec<_>>())
}

#[test]
fn with_no_terms_alpha_does_not_matter() -> Result<()> {
    let stream = &crate::common::stream();
    let nothing = stream.zeros::<f32>(0)?;
    let a = Matrix::row_major(&nothing, [2, 0])?;
    for on in [Blas::on(stream), Blas::on(stream).engine(Engine::Own)] {
        let mut c = stream.upload(&[1.0f32; 4])?;
        blas::gemm(on, f32::INFINITY, a, a.t(), 2.0, MatrixMut::row_major(&mut c, [2, 2])?)?;
        assert_eq!(c.to_vec()?, [2.0; 4]);
    }
    Ok(())
}
