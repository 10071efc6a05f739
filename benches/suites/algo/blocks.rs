//! `block::reduce` and `block::inclusive_scan`, in the twins of `cub.cu`'s kernels.

use hip::prelude::*;

pub const THREADS: usize = 256;
const ROWS: usize = 8;

pub fn shape(len: usize) -> Shape {
    Shape::new(len.div_ceil(THREADS * ROWS), THREADS)
}

#[hip::kernel]
pub fn row_sums(x: &[f32], out: Scatter<f32>) {
    for line in (0..ROWS).map(|row| block_idx().x * ROWS + row) {
        let own = x.get(line * THREADS + thread_idx().x).copied().unwrap_or(0.0);
        let sum = block::reduce(own, |a, b| a + b);
        if thread_idx().x == 0
            && let Some(out) = out.get(line)
        {
            out.set(sum);
        }
    }
}

#[hip::kernel]
pub fn row_scans(x: &[f32], out: Scatter<f32>) {
    for i in (0..ROWS).map(|row| (block_idx().x * ROWS + row) * THREADS + thread_idx().x) {
        let sum = block::inclusive_scan(x.get(i).copied().unwrap_or(0.0), |a, b| a + b);
        if let Some(out) = out.get(i) {
            out.set(sum);
        }
    }
}
