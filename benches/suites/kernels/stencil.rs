//! A seven-point stencil on a cube.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

#[hip::kernel]
fn stencil(n: usize, u: &[f32], out: Scatter<f32>) {
    let (u, out) = (Array::new(u, [n; 3]), Array::new(&out, [n; 3]));
    let Dim3 { x, y, z } = global_idx();
    if [x, y, z].into_iter().all(|at| at >= 1 && at + 1 < n) {
        let around = u[[z, y, x - 1]]
            + u[[z, y, x + 1]]
            + u[[z, y - 1, x]]
            + u[[z, y + 1, x]]
            + u[[z - 1, y, x]]
            + u[[z + 1, y, x]];
        out[[z, y, x]].set(0.4 * u[[z, y, x]] + 0.1 * around);
    }
}

pub fn run(race: &mut Race) -> Result<()> {
    for (n, case) in race.sizes("stencil", include_str!("stencil.cu"), 9, 128..=384)? {
        let u = race.random("u", n.pow(3), Rng::f32)?;
        let grid = Grid::covering((n, n, n), (32, 4, 2));
        race.run(
            case,
            &u,
            |stream, out| grid.launch(stream, stencil(n, &u, out)),
            |stream, out, twin| twin.launch(stream, grid, [n.word(), u.word(), out.word()]),
        )?;
    }
    Ok(())
}
