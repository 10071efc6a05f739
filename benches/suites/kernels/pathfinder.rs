//! Rodinia's pathfinder: the cheapest way down a wall. A block descends several rows with a halo that it discards.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

const THREADS: usize = 256;
const ROWS: usize = 20;
const FAR: i32 = 1 << 29;

#[hip::kernel]
fn pathfinder(rows: usize, wall: &[i32], start: &[i32], out: Scatter<i32>) {
    let (costs, x) = (shared!([i32; THREADS]), thread_idx().x);
    let wall = Array::new(wall, [rows, start.len()]);
    let column = (block_idx().x * (THREADS - 2 * rows) + x).wrapping_sub(rows);
    let mut cost = start.get(column).copied().unwrap_or(FAR);
    for row in 0..rows {
        costs[x].set(cost);
        barrier();
        let least =
            cost.min(costs[x.saturating_sub(1)].get()).min(costs[(x + 1).min(THREADS - 1)].get());
        if let Some(step) = wall.get([row, column]) {
            cost = least + step;
        }
        barrier();
    }
    if let Some(out) = out.get(column).filter(|_| (rows..THREADS - rows).contains(&x)) {
        out.set(cost);
    }
}

pub fn run(race: &mut Race) -> Result<()> {
    for (n, case) in
        race.sizes("pathfinder", include_str!("pathfinder.cu"), 500, 1 << 17..=1 << 22)?
    {
        let digit = |rng: &mut Rng| rng.i32(0..10);
        let (wall, start) =
            (race.random("wall", ROWS * n, digit)?, race.random("start", n, digit)?);
        let grid = Grid::new(n.div_ceil(THREADS - 2 * ROWS), THREADS);
        race.run(
            case,
            &start,
            |stream, out| grid.launch(stream, pathfinder(ROWS, &wall, &start, out)),
            |stream, out, twin| {
                twin.launch(
                    stream,
                    grid,
                    [ROWS.word(), n.word(), wall.word(), start.word(), out.word()],
                )
            },
        )?;
    }
    Ok(())
}
