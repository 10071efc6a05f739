//! Large `f32` products, which take the tensor cores on Hopper, and closures fused onto a product.

mod accuracy;
#[path = "../../../../tests/common/mod.rs"]
mod common;
mod fused;

use hip::prelude::*;
use hip_blas::{Blas, Matrix, MatrixMut, Scalar, gemm};

/// A stream on a device that splits.
fn hopper() -> Option<Stream> {
    let stream = common::stream();
    if !stream.device().runs("sm_90a") {
        common::skip("only Hopper splits products");
        return None;
    }
    Some(stream)
}

/// The product of row-major matrices, into a `c` that was all NaNs.
fn multiply<T: Scalar>(
    stream: &Stream,
    on: Blas,
    [m, n, k]: [usize; 3],
    a: &[T],
    b: &[T],
) -> Vec<T> {
    let (a, b) = (stream.upload(a).unwrap(), stream.upload(b).unwrap());
    let mut c = stream.zeros(m * n).unwrap();
    stream.fill(&mut c, T::zero() / T::zero()).unwrap();
    let (a, b) = (Matrix::row_major(&a, [m, k]).unwrap(), Matrix::row_major(&b, [k, n]).unwrap());
    gemm(on, T::one(), a, b, T::zero(), MatrixMut::row_major(&mut c, [m, n]).unwrap()).unwrap();
    c.to_vec().unwrap()
}
