//! Softmax and layer normalisation, with a block for each row.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use super::reduce::{THREADS, across_block, block_sum};
use crate::cuda::Word;

/// This thread's elements of a row.
fn own(row: &[f32]) -> impl Iterator<Item = f32> {
    block::indices(row.len()).map(|i| row[i])
}

#[hip::kernel(max_threads = THREADS)]
fn softmax(shape: [usize; 2], x: &[f32], y: BlockChunks<f32>) {
    for (row, y) in y {
        let x = Array::new(x, shape).row(row);
        let most = across_block(own(x).fold(f32::NEG_INFINITY, f32::max), f32::max);
        let scale = 1.0 / block_sum(own(x).map(|x| (x - most).exp()).sum());
        y.for_each(|(i, y)| *y = (x[i] - most).exp() * scale);
    }
}

fn normalise(rows: usize, x: &[f32], gain: &[f32], bias: &[f32], y: BlockChunks<f32>) {
    for (row, y) in y {
        let (x, width) = (Array::new(x, [rows, gain.len()]).row(row), gain.len() as f32);
        let mean = block_sum(own(x).sum()) / width;
        let scale =
            hip::math::rsqrt(block_sum(own(x).map(|x| (x - mean).powi(2)).sum()) / width + 1e-5);
        y.for_each(|(i, y)| *y = (x[i] - mean) * scale * gain[i] + bias[i]);
    }
}

#[hip::kernel(max_threads = THREADS, contract)]
fn layer_norm(rows: usize, x: &[f32], gain: &[f32], bias: &[f32], y: BlockChunks<f32>) {
    normalise(rows, x, gain, bias, y);
}

#[hip::kernel(max_threads = THREADS)]
fn layer_norm_uncontracted(
    rows: usize,
    x: &[f32],
    gain: &[f32],
    bias: &[f32],
    y: BlockChunks<f32>,
) {
    normalise(rows, x, gain, bias, y);
}

pub fn run(race: &mut Race) -> Result<()> {
    let layer_norm = if race.contracts { layer_norm } else { layer_norm_uncontracted };
    let names: &[_] = if race.contracts { &["softmax", "layer_norm"] } else { &["layer_norm"] };
    let source = concat!(include_str!("block.cuh"), include_str!("rows.cu"));
    for &name in names {
        for (width, case) in race.sizes(name, source, 300, 512..=8192)? {
            let rows = if width < 512 { 3 } else { 4096 };
            let x = race.random("x", rows * width, |rng| 8.0 * rng.f32())?;
            let (gain, bias) =
                (race.random("gain", width, Rng::f32)?, race.random("bias", width, Rng::f32)?);
            let grid = Grid::new(rows, THREADS);
            race.run(
                case,
                &x,
                |stream, y| match name {
                    "softmax" => {
                        grid.launch(stream, softmax([rows, width], &x, y.chunks_mut(width)))
                    }
                    _ => {
                        grid.launch(stream, layer_norm(rows, &x, &gain, &bias, y.chunks_mut(width)))
                    }
                },
                |stream, y, twin| {
                    twin.launch(
                        stream,
                        grid,
                        [width.word(), x.word(), y.word(), gain.word(), bias.word()],
                    )
                },
            )?;
        }
    }
    Ok(())
}
