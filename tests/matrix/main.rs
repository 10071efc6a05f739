//! Architecture queries, matrix tiles and Hopper's instructions.

#![allow(clippy::redundant_closure, reason = "a kernel is not general over its buffers' lifetime")]

mod arch;
#[path = "../common/mod.rs"]
mod common;
mod hopper;
mod tiles;

/// Small multiples of a quarter, whose products and sums are exact on any matrix unit.
fn quarters(len: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| f32::from(random.i8(-32..32)) / 4.0).collect()
}

/// The product of row-major matrices with `k` columns and `k` rows.
fn product(a: &[f32], b: &[f32], k: usize) -> Vec<f32> {
    let n = b.len() / k;
    let element = |i: usize| (0..k).map(|step| a[i / n * k + step] * b[step * n + i % n]).sum();
    (0..a.len() / k * n).map(element).collect()
}

fn transposed(matrix: &[f32], columns: usize) -> Vec<f32> {
    let rows = matrix.len() / columns;
    (0..matrix.len()).map(|i| matrix[i % rows * columns + i / rows]).collect()
}

fn uploaded<T: hip::Value>(values: &[f32], narrow: fn(f32) -> T) -> &'static hip::Slice<T> {
    common::input(&values.iter().copied().map(narrow).collect::<Vec<_>>())
}
