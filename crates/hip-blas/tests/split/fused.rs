use hip::prelude::*;
use hip_blas::{Blas, Engine, Matrix, MatrixMut, gemm_fused};

use crate::common::{panic_of, stream};

/// `max(2 * ones * ones - 1 + bias[column] * row, 0)`, where `c` is row-major or column-major.
fn layer(
    stream: &Stream,
    [m, n, k]: [usize; 3],
    bias: &[f32],
    strides: [usize; 2],
) -> hip::Result<Vec<f32>> {
    let (a, b, bias) = (
        stream.upload(&vec![1.0; m * k])?,
        stream.upload(&vec![1.0; k * n])?,
        stream.upload(bias)?,
    );
    let mut c = stream.upload(&vec![1.0; m * n])?;
    let (a, b) = (Matrix::row_major(&a, [m, k])?, Matrix::row_major(&b, [k, n])?);
    let finish = hip::func!([bias] |row: usize, column: usize, x: f32| (x + bias[column] * row as f32).max(0.0));
    let on = Blas::on(stream).engine(Engine::Own);
    gemm_fused(on, 2.0, a, b, -1.0, MatrixMut::strided(&mut c, [m, n], strides)?, finish)?;
    c.to_vec()
}

/// On Hopper, also sizes that are split: in several rounds, and in blocks along each axis.
fn sizes(stream: &Stream) -> Vec<[usize; 3]> {
    let split = [[2000, 2100, 512], [130, 8300, 512], [8300, 130, 512], [130, 140, 8300]];
    [[5, 7, 3], [3, 2, 0]]
        .into_iter()
        .chain(split.into_iter().filter(|_| stream.device().runs("sm_90a")))
        .collect()
}

#[test]
fn the_closure_sees_each_element_once_at_its_place() {
    let stream = stream();
    for size @ [m, n, k] in sizes(&stream) {
        let bias: Vec<_> = (0..n).map(|column| (column % 7) as f32 - 3.0).collect();
        for strides in [[n, 1], [1, m]] {
            let c = layer(&stream, size, &bias, strides).unwrap();
            for (row, column) in (0..m * n).map(|i| (i / n, i % n)) {
                let expected = (2.0 * k as f32 - 1.0 + bias[column] * row as f32).max(0.0);
                assert_eq!(
                    c[row * strides[0] + column * strides[1]],
                    expected,
                    "{size:?} at {row}, {column}"
                );
            }
        }
    }
}

#[test]
fn its_panic_is_the_outputs_error_and_the_device_goes_on() {
    let stream = stream();
    for size @ [_, n, _] in sizes(&stream) {
        let panic = panic_of(layer(&stream, size, &vec![0.0; n / 3], [n, 1]));
        assert!(panic.message.starts_with("index out of bounds"), "{panic}");
    }
    assert_eq!(layer(&stream, [1; 3], &[0.0], [1, 1]).unwrap(), [1.0]);
}
