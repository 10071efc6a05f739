//! Rodinia's Needleman-Wunsch: the scores of an alignment, one diagonal of tiles to a launch.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

const TILE: usize = 32;
const PENALTY: i32 = 10;

#[hip::kernel]
fn needleman_wunsch(
    n: usize,
    diagonal: usize,
    first: usize,
    similarity: &[i32],
    scores: Scatter<i32>,
) {
    let (similarity, scores) =
        (Array::new(similarity, [n, n]), Array::new(&scores, [n + 1, n + 1]));
    let (tile, gains) = (shared!([[i32; TILE + 2]; TILE + 1]), shared!([[i32; TILE]; TILE]));
    let (x, left) = (thread_idx().x, (first + block_idx().x) * TILE);
    let top = diagonal * TILE - left;
    for (y, gains) in gains.iter().enumerate() {
        gains[x].set(similarity[[top + y, left + x]]);
    }
    if x == 0 {
        tile[0][0].set(scores[[top, left]].get());
    }
    tile[0][x + 1].set(scores[[top, left + x + 1]].get());
    tile[x + 1][0].set(scores[[top + x + 1, left]].get());
    barrier();
    for step in 0..2 * TILE - 1 {
        if let Some(y) = step.checked_sub(x).filter(|&y| y < TILE) {
            let gap = tile[y][x + 1].get().max(tile[y + 1][x].get()) - PENALTY;
            tile[y + 1][x + 1].set(gap.max(tile[y][x].get() + gains[y][x].get()));
        }
        barrier();
    }
    for y in 0..TILE {
        scores[[top + y + 1, left + x + 1]].set(tile[y + 1][x + 1].get());
    }
}

pub fn run(race: &mut Race) -> Result<()> {
    for (tiles, case) in
        race.sizes("needleman_wunsch", include_str!("needleman_wunsch.cu"), 2, 16..=192)?
    {
        let n = tiles * TILE;
        let similarity = race.random("similarity", n * n, |rng: &mut Rng| rng.i32(-4..12))?;
        let gaps = (0..(n + 1).pow(2)).map(|at| -PENALTY * (at / (n + 1) + at % (n + 1)) as i32);
        let edges = race.stream().upload(&gaps.collect::<Vec<_>>())?;
        let launches = || {
            (0..2 * tiles - 1).map(|diagonal| {
                let first = diagonal.saturating_sub(tiles - 1);
                (diagonal, first, Grid::new(diagonal + 1 - 2 * first, TILE))
            })
        };
        race.run(
            case,
            &edges,
            |stream, scores| {
                launches().try_for_each(|(diagonal, first, grid)| {
                    grid.launch(stream, needleman_wunsch(n, diagonal, first, &similarity, scores))
                })
            },
            |stream, scores, twin| {
                launches().try_for_each(|(diagonal, first, grid)| {
                    twin.launch(
                        stream,
                        grid,
                        [n.word(), diagonal.word(), first.word(), similarity.word(), scores.word()],
                    )
                })
            },
        )?;
    }
    Ok(())
}
