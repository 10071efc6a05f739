use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::Twin;
use crate::bench::Bench;
use crate::cuda::{Module, Word};

const TILE: usize = 16;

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

pub fn run(bench: &mut Bench) -> Result<()> {
    let module = Module::compile(include_str!("matmul.cu"))?;
    for n in bench.sizes("tiled_matmul", 512..=4096) {
        let (a, b) = (bench.random("a", n * n, Rng::f32)?, bench.random("b", n * n, Rng::f32)?);
        let (tiles, c) = (n.div_ceil(TILE), bench.stream.zeros(n * n)?);
        Twin::new(&module, "tiled_matmul", (tiles, tiles), (TILE, TILE))?.race(
            bench,
            format!("tiled_matmul {n}"),
            &c,
            |c, launch| launch(tiled_matmul(n, &a, &b, c)),
            |c| [n.word(), a.word(), b.word(), c.word()],
        )?;
    }
    Ok(())
}
