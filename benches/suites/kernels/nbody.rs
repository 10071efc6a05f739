//! The pull of every body on every other, through tiles of shared memory.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

const THREADS: usize = 256;

/// A position and a mass.
type Body = Vector<f32, 4>;

fn pulls(bodies: &[Body], out: Scatter<f32>) {
    let body = |i| bodies.get(i).copied().unwrap_or_default();
    let position = |body: Body| glam::vec3(body.x, body.y, body.z);
    let (tile, thread) = (shared!([Body; THREADS]), thread_idx().x);
    let i = block_idx().x * THREADS + thread;
    let (own, mut pull) = (position(body(i)), glam::Vec3::ZERO);
    for start in (0..bodies.len()).step_by(THREADS) {
        tile[thread].set(body(start + thread));
        barrier();
        for other in tile.iter().map(Slot::get) {
            let towards = position(other) - own;
            let inverse = hip::math::rsqrt(towards.length_squared() + 0.01);
            pull += towards * (other.w * inverse * inverse * inverse);
        }
        barrier();
    }
    if let Some(out) = out.as_chunks::<3>().0.get(i) {
        out.iter().zip(pull.to_array()).for_each(|(out, pull)| out.set(pull));
    }
}

#[hip::kernel(contract)]
fn nbody(bodies: &[Body], out: Scatter<f32>) {
    pulls(bodies, out);
}

#[hip::kernel]
fn nbody_uncontracted(bodies: &[Body], out: Scatter<f32>) {
    pulls(bodies, out);
}

pub fn run(race: &mut Race) -> Result<()> {
    let kernel = if race.contracts { nbody } else { nbody_uncontracted };
    for (n, case) in race.sizes("nbody", include_str!("nbody.cu"), 40, 8192..=131072)? {
        let bodies =
            race.random("bodies", n, |rng: &mut Rng| Body::new([(); 4].map(|()| rng.f32())))?;
        let (grid, zeros) = (Grid::covering(n, THREADS), race.stream().zeros(3 * n)?);
        race.run(
            case,
            &zeros,
            |stream, out| grid.launch(stream, kernel(&bodies, out)),
            |stream, out, twin| twin.launch(stream, grid, [n.word(), bodies.word(), out.word()]),
        )?;
    }
    Ok(())
}
