//! Products of square matrices: naive, through tiles, and with a tile of sums in each thread.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

const TILE: usize = 16;
const OWN: usize = 4;
const SIDE: usize = TILE * OWN;

#[hip::kernel]
fn naive_matmul(n: usize, a: &[f32], b: &[f32], c: Disjoint2d<f32>) {
    let (a, b) = (Array::new(a, [n, n]), Array::new(b, [n, n]));
    for ([row, column], c) in c {
        *c = (0..n).fold(0.0, |sum, k| a[[row, k]].mul_add(b[[k, column]], sum));
    }
}

/// This one indexes plain slices, as a line-by-line port would.
#[hip::kernel]
fn tiled_matmul(n: usize, a: &[f32], b: &[f32], c: Scatter<f32>) {
    let (a_tile, b_tile) = (shared!([[f32; TILE]; TILE]), shared!([[f32; TILE]; TILE]));
    let Dim3 { x, y, .. } = thread_idx();
    let (column, row) = (block_idx().x * TILE + x, block_idx().y * TILE + y);
    let mut sum = 0.0;
    for start in (0..n).step_by(TILE) {
        a_tile[y][x].set(if row < n && start + x < n { a[row * n + start + x] } else { 0.0 });
        b_tile[y][x].set(if start + y < n && column < n {
            b[(start + y) * n + column]
        } else {
            0.0
        });
        barrier();
        for i in 0..TILE {
            sum = a_tile[y][i].get().mul_add(b_tile[i][x].get(), sum);
        }
        barrier();
    }
    if row < n && column < n {
        c[row * n + column].set(sum);
    }
}

#[hip::kernel]
fn blocked_matmul(n: usize, a: &[f32], b: &[f32], mut c: Tiles<f32, OWN, OWN>) {
    let (a, b) = (Array::new(a, [n, n]), Array::new(b, [n, n]));
    let (a_tile, b_tile) = (shared!([[f32; TILE]; SIDE]), shared!([[f32; SIDE]; TILE]));
    let (Dim3 { x, y, .. }, left, top) = (thread_idx(), block_idx().x * SIDE, block_idx().y * SIDE);
    let mut sums = [[0.0; OWN]; OWN];
    for start in (0..n).step_by(TILE) {
        for i in (0..SIDE).step_by(TILE) {
            a_tile[y + i][x].set(a.get([top + y + i, start + x]).copied().unwrap_or(0.0));
            b_tile[y][x + i].set(b.get([start + y, left + x + i]).copied().unwrap_or(0.0));
        }
        barrier();
        for k in 0..TILE {
            for (i, sums) in sums.iter_mut().enumerate() {
                for (j, sum) in sums.iter_mut().enumerate() {
                    *sum = a_tile[y * OWN + i][k].get().mul_add(b_tile[k][x * OWN + j].get(), *sum);
                }
            }
        }
        barrier();
    }
    let Some(mut tile) = c.next() else { return };
    for (i, sums) in sums.into_iter().enumerate() {
        for (j, sum) in sums.into_iter().enumerate() {
            tile.get_mut([i, j]).into_iter().for_each(|c| *c = sum);
        }
    }
}

type Call =
    for<'a> fn(usize, &'a Slice<f32>, &'a Slice<f32>, &'a mut Slice<f32>) -> hip::Launch<'a>;

pub fn run(race: &mut Race) -> Result<()> {
    let kernels: [(_, _, Call); _] = [
        ("naive_matmul", TILE, |n, a, b, c| naive_matmul(n, a, b, c.rows_mut(n))),
        ("tiled_matmul", TILE, |n, a, b, c| tiled_matmul(n, a, b, c)),
        ("blocked_matmul", SIDE, |n, a, b, c| blocked_matmul(n, a, b, c.rows_mut(n))),
    ];
    for (name, side, call) in kernels {
        for (n, case) in race.sizes(name, include_str!("matmul.cu"), 21, 512..=3072)? {
            let (a, b) = (race.random("a", n * n, Rng::f32)?, race.random("b", n * n, Rng::f32)?);
            let grid = Grid::new((n.div_ceil(side), n.div_ceil(side)), (TILE, TILE));
            race.run(
                case,
                &a,
                |stream, c| grid.launch(stream, call(n, &a, &b, c)),
                |stream, c, twin| {
                    twin.launch(stream, grid, [n.word(), a.word(), b.word(), c.word()])
                },
            )?;
        }
    }
    Ok(())
}
