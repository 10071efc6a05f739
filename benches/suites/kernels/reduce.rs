//! A sum with a few elements for each thread, and STREAM's dot product with a fixed grid.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

pub const THREADS: usize = 256;
const ITEMS: usize = 8;
const DOT_BLOCKS: usize = 1024;

/// Gives every thread of the block the same result.
pub fn across_block(value: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let of_warps = shared!([f32; THREADS / 32]);
    let value = (0..warp::size().ilog2())
        .fold(value, |value, step| combine(value, warp::shuffle_xor(value, 1 << step)));
    if warp::lane() == 0 {
        of_warps[thread_idx().x / warp::size()].set(value);
    }
    barrier();
    let value =
        of_warps[1..THREADS / warp::size()].iter().map(Slot::get).fold(of_warps[0].get(), combine);
    barrier();
    value
}

pub fn block_sum(value: f32) -> f32 {
    across_block(value, |a, b| a + b)
}

#[hip::kernel]
fn reduce(x: &[f32], total: Scatter<f32>) {
    let first = block_idx().x * THREADS * ITEMS + thread_idx().x;
    let sum = block_sum(
        (0..ITEMS).map(|item| x.get(first + item * THREADS).copied().unwrap_or(0.0)).sum(),
    );
    if thread_idx().x == 0 {
        total[0].atomic_add(sum);
    }
}

#[hip::kernel]
fn dot(a: &[f32], b: &[f32], sums: PerBlock<f32>) {
    sums.set(block_sum(hip::grid::indices(a.len()).map(|i| a[i] * b[i]).sum()));
}

pub fn run(race: &mut Race) -> Result<()> {
    let source = concat!(include_str!("block.cuh"), include_str!("reduce.cu"));
    for (n, case) in race.sizes("reduce", source, 5000, 1 << 20..=1 << 27)? {
        let (x, zero) = (race.random("x", n, Rng::f32)?, race.stream().zeros(1)?);
        let grid = Grid::new(n.div_ceil(THREADS * ITEMS), THREADS);
        race.run(
            case,
            &zero,
            |stream, total| grid.launch(stream, reduce(&x, total)),
            |stream, total, twin| twin.launch(stream, grid, [n.word(), x.word(), total.word()]),
        )?;
    }
    for (n, case) in race.sizes("dot", source, 5000, 1 << 20..=1 << 26)? {
        let (a, b) = (race.random("a", n, Rng::f32)?, race.random("b", n, Rng::f32)?);
        let blocks = DOT_BLOCKS.min(n / 1024);
        let (grid, zeros) = (Grid::new(blocks, THREADS), race.stream().zeros(blocks)?);
        race.run(
            case,
            &zeros,
            |stream, sums| grid.launch(stream, dot(&a, &b, sums)),
            |stream, sums, twin| {
                twin.launch(stream, grid, [n.word(), a.word(), b.word(), sums.word()])
            },
        )?;
    }
    Ok(())
}
