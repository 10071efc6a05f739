//! Bad arguments get an error with the values, and the output stays as it was.

use hip::{Device, Error, Platform, Result};
use hip_blas::{self as blas, Blas, Engine, Matrix, MatrixMut, Op, Side, raw};

use crate::common::{skip, stream};

#[track_caller]
fn says<T>(result: Result<T>, words: &str) {
    let text = result.err().expect("it should fail").to_string();
    assert!(text.contains(words), "{text}");
}

#[test]
fn shapes_must_agree() -> Result<()> {
    let on = &stream();
    let (x, mut y) = (on.upload(&[1.0f32; 6])?, on.upload(&[7.0f32; 6])?);
    let (a, mut c) = (Matrix::row_major(&x, [2, 3])?, MatrixMut::row_major(&mut y, [2, 3])?);
    says(
        blas::gemm(on, 1.0, a, a, 0.0, &mut c),
        "`b` is not valid: its shape is [2, 3], but the call needs [3, 3]",
    );
    says(
        blas::gemm(on, 1.0, a, a.t(), 0.0, &mut c),
        "`c` is not valid: its shape is [2, 3], but the call needs [2, 2]",
    );
    says(blas::geam(on, 1.0, a, 1.0, a.t(), &mut c), "[3, 2]");
    says(blas::trsm(on, Side::Left, 1.0, a.lower(), &mut c), "needs [2, 2]");
    says(blas::syrk(on, 1.0, a, 0.0, c.view_mut().lower()), "needs [2, 2]");
    says(
        blas::symm(on, Side::Left, 1.0, a.block(.., ..2).lower().unit(), a, 0.0, &mut c),
        "unit diagonal",
    );
    says(blas::ger(on, 1.0, &x, &x, &mut c), "needs [6, 6]");
    says(blas::gemv(on, 1.0, a, &x, 0.0, &mut y[..2]), "its shape is [6], but the call needs [3]");
    says(blas::axpy(on, 1.0, &x[..5], &mut y), "its shape is [6], but the call needs [5]");
    says(blas::scal(on, &x[..2], &mut y), "`alpha` has 2 elements, but must have 1");
    says(blas::dot_into(on, &x, &x, &mut y), "`result` has 6 elements, but must have 1");
    says(
        blas::gemm_host([2, 2, 2], 1.0, &[0.0f32; 4], &[0.0; 3], 0.0, &mut [0.0f32; 4]),
        "`b` has 3",
    );
    assert_eq!(y.to_vec()?, [7.0; 6]);
    Ok(())
}

#[test]
fn a_view_must_fit_and_an_output_must_not_overlap() -> Result<()> {
    let on = &stream();
    let (x, mut y) = (on.zeros::<f64>(4)?, on.zeros::<f64>(12)?);
    says(Matrix::row_major(&y, [3, 5]), "12 elements, but must have 15");
    says(Matrix::column_major(&y, [usize::MAX, 2]), "12 elements");
    says(Matrix::strided(&y, [3, 4], [5, 1]), "needs 14");
    says(Matrix::strided(&y, [3, 4], [usize::MAX, 1]), "it has 12 elements");
    says(
        MatrixMut::strided(&mut y, [3, 4], [3, 1]),
        "shape [3, 4] with strides [3, 1] overlaps itself",
    );
    let (a, c) = (Matrix::row_major(&x, [2, 2])?, MatrixMut::strided(&mut y, [2, 2], [2, 6])?);
    says(blas::gemm(on, 1.0, a, a, 0.0, c), "needs a stride of 1");
    Ok(())
}

#[test]
#[rustfmt::skip]
fn the_raw_layer_checks_what_it_can() -> Result<()> {
    let on = &stream();
    let (x, mut y) = (on.zeros::<f32>(16)?, on.upload(&[7.0f32; 16])?);
    let (a, c, one, no) = (x.as_ptr(), y.as_mut_ptr(), 1.0.into(), Op::None);
    // SAFETY: each call is refused, or stays within the buffers.
    unsafe {
        says(raw::gemm(on, no, no, 4, 4, 4, one, a, 3, a, 4, one, c, 4), "`lda` is not valid: it is 3, but must be at least 4");
        says(raw::gemm(on, no, no, 4, 4, 4, one, a, 4, c, 4, one, c, 4), "overlaps an input");
        says(raw::gemm_strided_batched(on, no, no, 2, 2, 2, one, a, 2, 0, a, 2, 0, one, c, 2, 3, 2), "`stride_c`");
        says(raw::axpy(on, 4, one, a, 1, c, 0), "`incy`");
        says(raw::scal(on, 4, one, c, -1), "it is -1");
        if on.device().platform() != Platform::Cpu {
            match raw::axpy(on, 1, one, a, 1 << 31, c, 1) {
                Err(error @ Error::MissingLibrary { .. }) => skip(error),
                result => says(result, "it is 2147483648, but this engine takes at most 2147483647"),
            }
        }
    }
    on.synchronize()?;
    assert_eq!(y.to_vec()?, [7.0; 16]);
    Ok(())
}

#[test]
fn an_engine_that_lacks_a_routine_says_so() -> Result<()> {
    let stream = &Device::cpu().stream()?;
    let (on, mut x) = (Blas::on(stream), stream.zeros::<f32>(4)?);
    says(blas::scal(on.engine(Engine::Own), 2.0, &mut x), "`Engine::Own` has no `scal`");
    says(blas::scal(on.engine(Engine::Vendor), 2.0, &mut x), "`Engine::Vendor` has no `scal`");
    says(stream.capture(|stream| blas::nrm2(stream, &x).map(drop)), "return a result to the host");
    Ok(())
}
