//! Tells each block of a one-pass scan what came before its tile.
//!
//! Blocks publish totals in a tree with 32 children to a node: level 0 has each tile's, level 1 that of
//! each 32 tiles, and so on. What precedes a tile is then at most 31 nodes of each level, one for each
//! unit of its number's digit in base 32. Unlike a look-back that stops at the first finished tile, this
//! combines the same values in the same order on every run, and no block waits for a long chain.

use bytemuck::{Pod, bytes_of, bytes_of_mut};
use hip::prelude::*;
use hip::{Result, unroll_by, wait_until};

use crate::tile::{self, warp_index};

const FAN: usize = 32;

/// Enough for any grid.
const MOST_LEVELS: usize = 7;

/// Each word of a node holds four bytes of its value and this flag, so that no fence is needed.
const READY: u64 = 1 << 32;

const fn words_per_node<T>() -> usize {
    size_of::<T>().div_ceil(4)
}

/// The zeroed words that a launch of so many tiles needs: the tickets, and then each level's nodes.
pub fn scratch<T>(stream: &Stream, tiles: usize) -> Result<Buffer<u64>> {
    let nodes = tiles + tiles / (FAN - 1);
    stream.zeros(if tiles == 1 { 0 } else { 1 + nodes * words_per_node::<T>() })
}

/// A block's place in the chain.
pub struct Chain<'a> {
    words: &'a [Slot<u64>],
    pub tile: usize,
}

impl<'a> Chain<'a> {
    /// `words` is from [`scratch`], and the launch has a block for each tile.
    #[inline(always)]
    pub fn join(words: &'a [Slot<u64>]) -> Self {
        Self { words, tile: tile::claim(words.first()) }
    }

    pub fn is_last(&self) -> bool {
        self.tile + 1 == grid_dim().x
    }

    /// Takes the total of each warp's run of the tile, and combines all that precedes this warp's.
    #[inline(always)]
    pub fn before_warp<T: Pod, const THREADS: usize>(
        &self,
        own: T,
        identity: T,
        op: impl Fn(T, T) -> T,
    ) -> T {
        let (of_warps, of_levels) = (shared!([T; 32]), shared!([T; MOST_LEVELS]));
        let warps = THREADS / warp::size();
        if warp::lane() == 0 {
            of_warps[warp_index()].set(own);
        }
        barrier();
        let (mut within, mut total) = (identity, identity);
        for (warp, of_warp) in of_warps[..warps].iter().enumerate() {
            within = if warp == warp_index() { total } else { within };
            total = op(total, of_warp.get());
        }

        // Publishing must not wait for more than it needs, so it has a warp to itself.
        let levels = (usize::BITS - self.tile.leading_zeros()).div_ceil(FAN.ilog2()) as usize;
        if warp_index() == 0 {
            self.publish(total, identity, &op);
        } else {
            for level in unroll_by::<1, _>((warp_index() - 1..levels).step_by(warps - 1)) {
                let siblings = self.earlier_siblings(level, identity, &op);
                if warp::lane() == 0 {
                    of_levels[level].set(siblings);
                }
            }
        }
        barrier();
        let of_levels = unroll_by::<1, _>(&of_levels[..levels]);
        of_levels.fold(within, |later, earlier| op(earlier.get(), later))
    }

    /// Writes the tile's node, and each ancestor of which it is the last descendant.
    #[inline(always)]
    fn publish<T: Pod>(&self, mut total: T, identity: T, op: impl Fn(T, T) -> T) {
        if self.is_last() {
            return;
        }
        for level in unroll_by::<1, _>(0..MOST_LEVELS) {
            if warp::lane() == 0 {
                write(self.node::<T>(level, self.ancestor(level)), total);
            }
            if self.ancestor(level) % FAN != FAN - 1 {
                break;
            }
            total = op(self.earlier_siblings(level, identity, &op), total);
        }
    }

    /// Waits for the nodes that precede the tile's ancestor under the same parent, and combines them.
    #[inline(always)]
    fn earlier_siblings<T: Pod>(&self, level: usize, identity: T, op: impl Fn(T, T) -> T) -> T {
        let sibling = self.ancestor(level) / FAN * FAN + warp::lane();
        let is_earlier = sibling < self.ancestor(level);
        warp::reduce(if is_earlier { read(self.node::<T>(level, sibling)) } else { identity }, op)
    }

    #[inline(always)]
    fn ancestor(&self, level: usize) -> usize {
        self.tile >> (level * FAN.ilog2() as usize)
    }

    #[inline(always)]
    fn node<T>(&self, level: usize, index: usize) -> &[Slot<u64>] {
        let levels_below = unroll_by::<1, _>(0..level);
        let below: usize = levels_below.map(|l| grid_dim().x >> (l * FAN.ilog2() as usize)).sum();
        &self.words[1 + (below + index) * words_per_node::<T>()..][..words_per_node::<T>()]
    }
}

#[inline(always)]
fn write<T: Pod>(node: &[Slot<u64>], value: T) {
    for (index, word) in node.iter().enumerate() {
        let byte = |k| bytes_of(&value).get(4 * index + k).copied().unwrap_or(0);
        word.atomic_store(READY | u64::from(u32::from_le_bytes([0, 1, 2, 3].map(byte))));
    }
}

#[inline(always)]
fn read<T: Pod>(node: &[Slot<u64>]) -> T {
    let mut value = T::zeroed();
    wait_until(|| {
        let mut flags = READY;
        for (index, word) in node.iter().map(Slot::atomic_load).enumerate() {
            flags &= word;
            for k in 0..4 {
                if let Some(byte) = bytes_of_mut(&mut value).get_mut(4 * index + k) {
                    *byte = word.to_le_bytes()[k];
                }
            }
        }
        flags != 0
    });
    value
}
