use bytemuck::Pod;
use hip::prelude::*;
use hip::{Result, Value, unroll};

use crate::chain::{self, Chain};
use crate::check_len;
use crate::tile::{from_tile, load_striped, prefetch_ahead, striped};
use crate::tuning::{self, THREADS};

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
        let tiles = tuning::select::<T>().tiles(x.len());
        let mut words = chain::scratch::<usize>(stream, tiles)?;
        select_tiles(x, keep, &mut words, out, count).launch(stream, Shape::new(tiles, THREADS))
    })
}

#[hip::kernel(max_threads = THREADS, min_blocks = tuning::SELECT_BLOCKS)]
fn select_tiles<T: Pod>(
    x: &[T],
    keep: impl Fn(T) -> bool,
    words: Scatter<u64>,
    out: Scatter<T>,
    count: Scatter<usize>,
) {
    let tiling = const { tuning::select::<T>() };
    let chain = Chain::join(&words);
    let tile = from_tile(x, tiling, chain.tile);
    let items = load_striped(tiling, tile, T::zeroed());
    prefetch_ahead(tile, tiling, tuning::SELECT_AHEAD_BYTES);

    let mut kept = 0_u32;
    let mut test = |len: usize| {
        for item in unroll(0..tiling.items) {
            kept |= u32::from(striped(tiling, item) < len && keep(items[item])) << item;
        }
    };
    // With a constant length, the checks fold away.
    if tile.len() >= tiling.len() {
        test(tiling.len())
    } else {
        test(tile.len())
    }
    let total = warp::reduce(kept.count_ones(), u32::wrapping_add) as usize;
    let before = chain.before_warp::<usize, THREADS>(total, 0, usize::wrapping_add);
    if chain.is_last() && thread_idx().x == THREADS - 1 {
        count[0].set(before + total);
    }

    let out = &out[before..];
    // With so small a bound, each check is one instruction.
    let out = &out[..out.len().min(tiling.len())];
    let mut written = 0_u32;
    for item in unroll(0..tiling.items) {
        let is_kept = kept & (1 << item) != 0;
        let lanes = warp::ballot(is_kept);
        let index = written.wrapping_add(warp::count_below(lanes) as u32);
        if is_kept && let Some(slot) = out.get(index as usize) {
            slot.set(items[item]);
        }
        written = written.wrapping_add(lanes.count_ones());
    }
}
