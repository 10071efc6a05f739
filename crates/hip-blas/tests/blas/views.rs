//! Parts of matrices, and the ways on and off the device.

use hip::Result;
use hip_blas::{self as blas, Batch, BatchMut, Complex32, Matrix, MatrixBuffer, MatrixMut};

use crate::common::stream;

fn counting(len: usize) -> Vec<f64> {
    (0..len).map(|i| i as f64).collect()
}

#[test]
fn parts_have_the_right_elements() -> Result<()> {
    let on = &stream();
    let x = on.upload(&counting(12))?;
    let a = Matrix::row_major(&x, [3, 4])?;
    assert_eq!(a.block(1.., 1..=2).to_vec(on)?, [5.0, 6.0, 9.0, 10.0]);
    assert_eq!(a.row(1).reversed().range(1..).to_vec(on)?, [6.0, 5.0, 4.0]);
    assert_eq!(a.t().row(3).to_vec(on)?, [3.0, 7.0, 11.0]);
    assert_eq!(a.block(.., 1..).diagonal().to_vec(on)?, [1.0, 6.0, 11.0]);
    assert_eq!(a.block(3.., 4..).to_vec(on)?, []);
    assert_eq!(Batch::column_major(&x, [3, 2, 2])?.matrix(1).to_vec(on)?, [4.0, 6.0, 5.0, 7.0]);
    let z = on.upload(&[Complex32::I, Complex32::ONE])?;
    assert_eq!(
        Matrix::row_major(&z, [1, 2])?.adjoint().to_vec(on)?,
        [-Complex32::I, Complex32::ONE]
    );
    Ok(())
}

#[test]
#[should_panic = "2..5 is not within 0..4"]
fn a_part_must_lie_within_the_whole() {
    let x = stream().zeros::<f32>(12).unwrap();
    Matrix::row_major(&x, [3, 4]).unwrap().block(.., 2..5);
}

#[test]
fn one_block_of_a_matrix_updates_another() -> Result<()> {
    let on = &stream();
    let mut whole = MatrixBuffer::row_major(on.upload(&counting(8))?, [2, 4])?;
    let (left, right) = whole.view_mut().split_at(1, 2);
    blas::gemm(on, 1.0, &left, &left, 1.0, right)?;
    assert_eq!(whole.to_vec(on)?, [0.0, 1.0, 6.0, 8.0, 4.0, 5.0, 26.0, 36.0]);
    Ok(())
}

#[test]
fn an_input_can_have_any_strides() -> Result<()> {
    let on = &stream();
    let (x, mut y) = (on.upload(&counting(8))?, on.zeros::<f64>(8)?);
    let (a, b) = (Matrix::strided(&x, [2, 2], [4, 2])?, Batch::row_major(&x, [2, 2, 2])?);
    blas::gemm_batched(on, 1.0, a.repeated(2), b, 0.0, BatchMut::row_major(&mut y, [2, 2, 2])?)?;
    assert_eq!(y.to_vec()?, [4.0, 6.0, 12.0, 22.0, 12.0, 14.0, 52.0, 62.0]);
    let ones = Matrix::strided(&x[1..], [2, 4], [0, 0])?;
    blas::gemm(on, 1.0, ones, ones.t(), 0.0, MatrixMut::row_major(&mut y[..4], [2, 2])?)?;
    assert_eq!(y[..4].to_vec()?, [4.0; 4]);
    Ok(())
}

#[test]
fn host_slices_take_one_line() -> Result<()> {
    let mut c = [1.0, 1.0];
    blas::gemm_host([2, 1, 3], 2.0, &counting(6), &counting(3), 1.0, &mut c)?;
    assert_eq!(c, [11.0, 29.0]);
    Ok(())
}

#[test]
#[cfg(feature = "ndarray")]
fn ndarray_goes_both_ways() -> Result<()> {
    let on = &stream();
    let array = ndarray::Array::from_shape_vec((3, 4), counting(12)).unwrap();
    for array in [array.view(), array.t(), array.slice(ndarray::s![..;-1, ..;2])] {
        assert_eq!(MatrixBuffer::from_ndarray(on, &array)?.to_ndarray(on)?, array);
    }
    Ok(())
}

#[test]
#[cfg(feature = "nalgebra")]
fn nalgebra_goes_both_ways() -> Result<()> {
    let on = &stream();
    let matrix = nalgebra::DMatrix::from_vec(3, 4, counting(12));
    let uploaded = MatrixBuffer::from_nalgebra(on, &matrix.columns(1, 2))?;
    assert_eq!(uploaded.view().t().to_nalgebra(on)?, matrix.columns(1, 2).transpose());
    assert_eq!(uploaded.view().column(0).to_nalgebra(on)?, matrix.column(1));
    Ok(())
}
