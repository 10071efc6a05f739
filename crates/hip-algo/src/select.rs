use std::ops::Range;

use bytemuck::Pod;
use hip::prelude::*;
use hip::{Result, Value, unroll};

use crate::chain::{self, Chain};
use crate::check_len;
use crate::tile::{from_tile, load_some_striped, prefetch_ahead, striped, warp_index};
use crate::tuning::{self, THREADS, Tiling};

/// Copies the elements that pass `keep` to the start of `out`, in order, and their number to `count[0]`.
///
/// The rest of `out` is left as it was.
///
/// # Errors
/// If `out` is not as long as `x`, or `count` does not have one element.
pub fn select<T: Value + Pod, F: Fn(T) -> bool>(
    stream: &Stream,
    x: &Slice<T>,
    keep: impl Func<F>,
    out: &mut Slice<T>,
    count: &mut Slice<usize>,
) -> Result<()> {
    hip::traced!("hip_algo::select", stream, x, out, count).run(|| {
        check_len("out", out.len(), x.len())?;
        check_len("count", count.len(), 1)?;
        let is_large = tuning::select::<T>(true).tiles(x.len()) >= tuning::SELECT_LARGE_TILES;
        let tiles = tuning::select::<T>(is_large).tiles(x.len());
        let mut words = chain::scratch::<usize>(stream, tiles)?;
        let parked = tuning::parked_items::<T>(is_large) * THREADS;
        let call = if is_large {
            select_tiles::<T, F, true>(x, keep, &mut words, out, count)
        } else {
            select_tiles::<T, F, false>(x, keep, &mut words, out, count)
        };
        call.launch(stream, Shape::new(tiles, THREADS).with_shared::<T>(parked))
    })
}

#[hip::kernel(max_threads = THREADS, min_blocks = tuning::SELECT_BLOCKS)]
fn select_tiles<T: Pod, F: Fn(T) -> bool, const LARGE: bool>(
    x: &[T],
    keep: F,
    words: Scatter<u64>,
    out: Scatter<T>,
    count: Scatter<usize>,
) {
    let (tiling, parked) = const { (tuning::select::<T>(LARGE), tuning::parked_items::<T>(LARGE)) };
    let chain = Chain::join(&words);
    let tile = from_tile(x, tiling, chain.tile);
    let run = parked * warp::size();
    let parking =
        &shared!([T])[..parked * THREADS][warp_index() % (THREADS / warp::size()) * run..][..run];

    // The first items that pass wait in shared memory, side by side, and the others in registers.
    let first = Sifted::load(tiling, 0..parked, tile, &keep);
    if LARGE {
        prefetch_ahead(tile, tiling, tuning::SELECT_AHEAD_BYTES);
    }
    let waiting = first.store(parking);
    let held = Sifted::load(tiling, parked..tiling.items, tile, &keep);

    let total = waiting + warp::reduce(held.kept.count_ones(), u32::wrapping_add) as usize;
    let before = chain.before_warp::<usize, THREADS>(total, 0, usize::wrapping_add);
    if chain.is_last() && thread_idx().x == THREADS - 1 {
        count[0].set(before + total);
    }

    let (early, late) = out[before..].split_at(waiting);
    // With so small a bound, each check is one instruction.
    held.store(&late[..late.len().min(tiling.len())]);
    for place in unroll(0..parked).map(|row| row * warp::size() + warp::lane()) {
        if let Some((to, from)) = early.get(place).zip(parking.get(place)) {
            to.set(from.get());
        }
    }
}

/// Some of a thread's striped items.
struct Sifted<T> {
    items: [T; Tiling::MOST_ITEMS],
    count: usize,
    /// A bit for each that passes.
    kept: u32,
}

impl<T: Pod> Sifted<T> {
    #[inline(always)]
    fn load(tiling: Tiling, range: Range<usize>, tile: &[T], keep: impl Fn(T) -> bool) -> Self {
        let (first, count) = (range.start, range.len());
        let (items, mut kept) = (load_some_striped(tiling, range, tile, T::zeroed()), 0);
        let mut test = |len: usize| {
            for item in unroll(0..count) {
                kept |= u32::from(striped(tiling, first + item) < len && keep(items[item])) << item;
            }
        };
        // With a constant length, the checks fold away.
        if tile.len() >= tiling.len() {
            test(tiling.len())
        } else {
            test(tile.len())
        }
        Self { items, count, kept }
    }

    /// Writes those of the whole warp that pass, in order, and returns their number.
    #[inline(always)]
    fn store(&self, out: &[Slot<T>]) -> usize {
        let mut written = 0_u32;
        for item in unroll(0..self.count) {
            let is_kept = self.kept & (1 << item) != 0;
            let lanes = warp::ballot(is_kept);
            let index = written.wrapping_add(warp::count_below(lanes) as u32);
            if is_kept && let Some(slot) = out.get(index as usize) {
                slot.set(self.items[item]);
            }
            written = written.wrapping_add(lanes.count_ones());
        }
        written as usize
    }
}
