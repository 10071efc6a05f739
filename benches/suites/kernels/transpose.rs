//! A transpose through padded tiles of shared memory.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

const TILE: usize = 32;
const ROWS: usize = 8;

#[hip::kernel]
fn transpose(n: usize, input: &[f32], out: Scatter<f32>) {
    let (input, out) = (Array::new(input, [n, n]), Array::new(&out, [n, n]));
    let tile = shared!([[f32; TILE + 1]; TILE]);
    let (Dim3 { x, y, .. }, left, top) = (thread_idx(), block_idx().x * TILE, block_idx().y * TILE);
    for i in (0..TILE).step_by(ROWS) {
        if let Some(&value) = input.get([top + y + i, left + x]) {
            tile[y + i][x].set(value);
        }
    }
    barrier();
    for i in (0..TILE).step_by(ROWS) {
        if let Some(out) = out.get([left + y + i, top + x]) {
            out.set(tile[x][y + i].get());
        }
    }
}

pub fn run(race: &mut Race) -> Result<()> {
    for (n, case) in race.sizes("transpose", include_str!("transpose.cu"), 45, 1024..=8192)? {
        let input = race.random("input", n * n, Rng::f32)?;
        let grid = Grid::new((n.div_ceil(TILE), n.div_ceil(TILE)), (TILE, ROWS));
        race.run(
            case,
            &input,
            |stream, out| grid.launch(stream, transpose(n, &input, out)),
            |stream, out, twin| twin.launch(stream, grid, [n.word(), input.word(), out.word()]),
        )?;
    }
    Ok(())
}
