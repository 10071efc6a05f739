//! Rodinia's hotspot: the heat of a chip. A block takes several steps on a tile with a halo that it discards.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

const SIDE: usize = 16;
const STEPS: usize = 2;
const KEPT: usize = SIDE - 2 * STEPS;

fn simulate(n: usize, power: &[f32], heat: &[f32], out: Scatter<f32>) {
    let (tile, Dim3 { x, y, .. }) = (shared!([[f32; SIDE]; SIDE]), thread_idx());
    let at @ [row, column] =
        [block_idx().y * KEPT + y, block_idx().x * KEPT + x].map(|at| at.wrapping_sub(STEPS));
    let read = |values| Array::new(values, [n, n]).get(at).copied().unwrap_or(0.0);
    let (mut own, source) = (read(heat), read(power));
    // At an edge of the chip or of the tile, a cell is its own neighbour.
    let beside = |i: usize, at: usize| {
        [i - usize::from(i > 0 && at > 0), i + usize::from(i < SIDE - 1 && at.wrapping_add(1) < n)]
    };
    let ([west, east], [north, south]) = (beside(x, column), beside(y, row));
    for _ in 0..STEPS {
        tile[y][x].set(own);
        barrier();
        let across = tile[y][west].get() + tile[y][east].get() - 2.0 * own;
        let down = tile[north][x].get() + tile[south][x].get() - 2.0 * own;
        own += 0.3 * (source + 0.2 * across + 0.1 * down + 0.01 * (80.0 - own));
        barrier();
    }
    let kept = STEPS..SIDE - STEPS;
    if let Some(out) =
        Array::new(&out, [n, n]).get(at).filter(|_| kept.contains(&x) && kept.contains(&y))
    {
        out.set(own);
    }
}

#[hip::kernel(contract)]
fn hotspot(n: usize, power: &[f32], heat: &[f32], out: Scatter<f32>) {
    simulate(n, power, heat, out);
}

#[hip::kernel]
fn hotspot_uncontracted(n: usize, power: &[f32], heat: &[f32], out: Scatter<f32>) {
    simulate(n, power, heat, out);
}

pub fn run(race: &mut Race) -> Result<()> {
    let kernel = if race.contracts { hotspot } else { hotspot_uncontracted };
    for (n, case) in race.sizes("hotspot", include_str!("hotspot.cu"), 30, 1024..=8192)? {
        let (power, heat) = (
            race.random("power", n * n, Rng::f32)?,
            race.random("heat", n * n, |rng| 90.0 * rng.f32())?,
        );
        let grid = Grid::new((n.div_ceil(KEPT), n.div_ceil(KEPT)), (SIDE, SIDE));
        race.run(
            case,
            &heat,
            |stream, out| grid.launch(stream, kernel(n, &power, &heat, out)),
            |stream, out, twin| {
                twin.launch(stream, grid, [n.word(), power.word(), heat.word(), out.word()])
            },
        )?;
    }
    Ok(())
}
