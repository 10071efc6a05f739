//! A histogram of bytes, which each block first counts in shared memory.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

const BINS: usize = 256;

#[hip::kernel]
fn histogram(words: &[u32], bins: Scatter<u32>) {
    let (own, bin) = (shared!([u32; BINS]), thread_idx().x);
    own[bin].set(0);
    barrier();
    for word in hip::grid::indices(words.len()).map(|i| words[i]) {
        for byte in word.to_le_bytes() {
            own[usize::from(byte)].atomic_add(1);
        }
    }
    barrier();
    bins[bin].atomic_add(own[bin].get());
}

pub fn run(race: &mut Race) -> Result<()> {
    for (n, case) in
        race.sizes("histogram", include_str!("histogram.cu"), 3000, 1 << 20..=1 << 26)?
    {
        let (words, zeros) =
            (race.random("words", n, |rng: &mut Rng| rng.u32(..))?, race.stream().zeros(BINS)?);
        let grid = Grid::new((n / 1024).min(1024), BINS);
        race.run(
            case,
            &zeros,
            |stream, bins| grid.launch(stream, histogram(&words, bins)),
            |stream, bins, twin| twin.launch(stream, grid, [n.word(), words.word(), bins.word()]),
        )?;
    }
    Ok(())
}
