//! Rodinia's breadth-first search of a random graph, one level to a launch.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

const LEVELS: usize = 14;

/// Threads race to mark a node, all with the same level.
#[hip::kernel]
fn bfs(level: i32, starts: &[u32], edges: &[u32], levels: Scatter<i32>) {
    let node = global_id();
    if levels.get(node).is_some_and(|own| own.atomic_load() == level) {
        for &next in &edges[starts[node] as usize..starts[node + 1] as usize] {
            if levels[next as usize].atomic_load() < 0 {
                levels[next as usize].atomic_store(level + 1);
            }
        }
    }
}

pub fn run(race: &mut Race) -> Result<()> {
    for (n, case) in race.sizes("bfs", include_str!("bfs.cu"), 300, 1 << 18..=1 << 23)? {
        let mut rng = Rng::with_seed(n as u64);
        let starts: Vec<_> = std::iter::successors(Some(0), |start| Some(start + rng.u32(2..11)))
            .take(n + 1)
            .collect();
        let edges = race.random("edges", starts[n] as usize, |rng| rng.u32(..n as u32))?;
        let unseen =
            race.stream().upload(&(0..n).map(|node| -i32::from(node > 0)).collect::<Vec<_>>())?;
        let (starts, grid) = (race.stream().upload(&starts)?, Grid::covering(n, 256));
        race.run(
            case,
            &unseen,
            |stream, levels| {
                stream.copy(levels, &unseen)?;
                (0..LEVELS).try_for_each(|level| {
                    grid.launch(stream, bfs(level as i32, &starts, &edges, levels))
                })
            },
            |stream, levels, twin| {
                stream.copy(levels, &unseen)?;
                (0..LEVELS).try_for_each(|level| {
                    twin.launch(
                        stream,
                        grid,
                        [n.word(), level.word(), starts.word(), edges.word(), levels.word()],
                    )
                })
            },
        )?;
    }
    Ok(())
}
