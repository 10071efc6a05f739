//! Deals out the tiles of `c` to one block on each multiprocessor.
//!
//! A last round with too few tiles would leave multiprocessors idle, so its tiles are cut along `k` into
//! parts. The cut depends only on the sizes and the device, so a product always gives the same bits.

use std::ops::Range;

use hip::prelude::*;

use super::{CHUNK, TILE};

/// Tiles go down so many rows at a time, so that those of one round share much of `a` and `b`.
const BAND: u32 = 16;
/// The cut tiles take at most so many rounds, which bounds the room for their sums.
const MOST_ROUNDS: u32 = 4;
/// What storing and fetching a part's sums costs, in chunks.
const PART_COST: u32 = 2;

#[derive(Clone, Copy)]
pub struct Schedule {
    /// The tiles down `c`, and across it.
    pub down: u32,
    pub across: u32,
    pub chunks: u32,
    pub blocks: u32,
    /// The last `cut` tiles have so many parts each.
    pub cut: u32,
    pub parts: u32,
}

/// What a block does in one round.
pub struct Task {
    pub row: usize,
    pub column: usize,
    pub chunks: Range<u32>,
    /// For a tile that is cut: its number among those, and that of this part.
    pub part: Option<(usize, usize)>,
}

impl Schedule {
    pub fn new([m, n, k]: [usize; 3], multiprocessors: usize) -> Self {
        let [down, across] = [m, n].map(|len| len.div_ceil(TILE) as u32);
        let (chunks, blocks) = (k.div_ceil(CHUNK) as u32, multiprocessors as u32);
        let last = down * across % blocks;
        let rounds = |parts: &u32| (last * parts).div_ceil(blocks);
        let cost = |parts: &u32| match parts {
            1 => rounds(parts) * chunks,
            _ => rounds(parts) * (chunks.div_ceil(*parts) + PART_COST) + parts / 2,
        };
        let choices = (1..=chunks).take_while(|parts| rounds(parts) <= MOST_ROUNDS);
        let parts = choices.min_by_key(cost).expect("one part takes one round");
        Self { down, across, chunks, blocks, cut: if parts > 1 { last } else { 0 }, parts }
    }

    /// Calls `f` with each of this block's tasks.
    #[inline(always)]
    pub fn for_each_task(&self, mut f: impl FnMut(Task)) {
        let Self { down, across, chunks, blocks, cut, parts } = *self;
        let whole = down * across - cut;
        let mut number = block_idx().x as u32;
        while number < whole + cut * parts {
            let (tile, chunks, part) = match number.checked_sub(whole) {
                None => (number, 0..chunks, None),
                Some(late) => {
                    let (tile, part) = (late % cut.max(1), late / cut.max(1));
                    let start = |part| part * chunks / parts.max(1);
                    (
                        whole + tile,
                        start(part)..start(part + 1),
                        Some((tile as usize, part as usize)),
                    )
                }
            };
            let (top, within) =
                (tile / (BAND * across).max(1) * BAND, tile % (BAND * across).max(1));
            let height = (down - top).clamp(1, BAND);
            let (row, column) = ((top + within % height) as usize, (within / height) as usize);
            f(Task { row, column, chunks, part });
            number += blocks;
        }
    }
}
