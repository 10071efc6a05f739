//! One pass: each block sorts a tile by one digit in shared memory, and writes out each digit's run.

use bytemuck::Pod;
use hip::prelude::*;
use hip::{unroll, unroll_by};

use super::RADIX;
use super::keys::{Bits, Code};
use super::look_back::LookBack;
use crate::tile::{from_tile, load_striped, warp_index};
use crate::tuning::{self, SORT_BLOCKS, SORT_THREADS};


/// For each warp and digit, first a count and then the next free place in the staged tile.
type Cursors = [Slot<[u32; RADIX]>];

/// # Safety
/// All four buffers must have one length, and `counts` must be those of this pass's digits. The launch
/// needs a block for each tile, with shared memory for its keys and values, and `words` as the last
/// pass left them.
#[hip::kernel(max_threads = SORT_THREADS, min_blocks = SORT_BLOCKS)]
pub unsafe fn sort_by_digit<K: Bits, V: Pod>(
    keys: &[K],
    values: &[V],
    code: Code<K>,
    pass: u32,
    counts: &[usize],
    words: Scatter<u64>,
    sorted_keys: Scatter<K>,
    sorted_values: Scatter<V>,
) {
    let tiling = const { tuning::sort::<K, V>() };
    let cursors = &shared!([[u32; RADIX]; SORT_THREADS / 32])[..SORT_THREADS / warp::size()];
    let own_cursors = &cursors[warp_index()];
    // What to add to a staged key's place, by its digit, to get its place in the result.
    let offsets = shared!([usize; RADIX]);
    let staged_keys = shared!([u64]).as_ptr().cast::<Slot<K>>();
    let staged_values = staged_keys.wrapping_add(tiling.len()).cast::<Slot<V>>();

    // SAFETY: the caller's duty.
    let look_back = unsafe { LookBack::join(&words, pass) };
    let keys = from_tile(keys, tiling, look_back.tile);
    let len = keys.len().min(tiling.len());
    // Padding sorts last, and no later tile counts it.
    let keys = load_striped(tiling, keys, code.decode(!K::zeroed())).map(|key| code.encode(key));
    let values = load_striped(tiling, from_tile(values, tiling, look_back.tile), V::zeroed());

    count(own_cursors, &keys[..tiling.items], pass);
    barrier();
    let digit = Some(thread_idx().x).filter(|&digit| digit < RADIX);
    let run = lay_out(cursors, digit, &look_back);
    barrier();

    // The optimiser cannot see through a shuffle. It would keep each digit from `count`, and spill.
    let same_pass = warp::shuffle(pass, 0);
    for item in unroll(0..tiling.items) {
        let place = next_place(own_cursors, keys[item].digit(same_pass));
        // SAFETY: the cursors deal out the places of one tile.
        unsafe {
            (*staged_keys.wrapping_add(place)).set(keys[item]);
            (*staged_values.wrapping_add(place)).set(values[item]);
        }
    }

    let first_start = (look_back.tile == 0).then(|| {
        block::exclusive_scan(digit.map_or(0, |digit| counts[digit]), 0, usize::wrapping_add)
    });
    if let Some(digit) = digit {
        let start = first_start.unwrap_or_else(|| look_back.start(digit));
        look_back.publish_end(digit, start + run.len as usize);
        offsets[digit].set(start.wrapping_sub(run.start as usize));
    }
    barrier();

    let write_out = |place: usize| {
        // SAFETY: the place is a real key's, and the counts leave room in the result for each of those.
        unsafe {
            let key = (*staged_keys.wrapping_add(place)).get();
            let value = (*staged_values.wrapping_add(place)).get();
            let index = offsets[key.digit(pass)].get().wrapping_add(place);
            (*sorted_keys.as_ptr().wrapping_add(index)).set(code.decode(key));
            (*sorted_values.as_ptr().wrapping_add(index)).set(value);
        }
    };
    if len == tiling.len() {
        for item in unroll(0..tiling.items) {
            write_out(thread_idx().x + item * SORT_THREADS);
        }
    } else {
        for place in unroll_by::<1, _>((thread_idx().x..len).step_by(SORT_THREADS)) {
            write_out(place);
        }
    }
}

/// Counts the digits of a warp's keys.
#[inline(always)]
fn count<K: Bits>(counts: &Slot<[u32; RADIX]>, keys: &[K], pass: u32) {
    for row in 0..RADIX / warp::size() {
        counts[row * warp::size() + warp::lane()].set(0);
    }
    warp::sync();
    for key in unroll(keys) {
        counts[key.digit(pass)].atomic_add(1);
    }
}

/// The places of one digit's keys in the staged tile.
struct Run {
    start: u32,
    len: u32,
}

/// Turns counts into cursors: digit after digit, and within a digit warp after warp.
#[inline(always)]
fn lay_out(cursors: &Cursors, digit: Option<usize>, look_back: &LookBack) -> Run {
    let len = digit.map_or(0, |digit| {
        let len = cursors.iter().fold(0, |len, of_warp| of_warp[digit].get().wrapping_add(len));
        look_back.publish_count(digit, len);
        len
    });
    let start = block::exclusive_scan(len, 0, u32::wrapping_add);
    if let Some(digit) = digit {
        cursors.iter().fold(start, |next, of_warp| {
            let count = of_warp[digit].get();
            of_warp[digit].set(next);
            next.wrapping_add(count)
        });
    }
    Run { start, len }
}

/// Gives each lane the next place for its digit. Lower lanes get earlier ones, so the sort is stable.
#[inline(always)]
fn next_place(cursors: &Slot<[u32; RADIX]>, digit: usize) -> usize {
    let peers = warp::match_any(digit as u32, RADIX.ilog2());
    let (first, earlier) = (cursors[digit].get(), warp::count_below(peers) as u32);
    warp::sync();
    if earlier == 0 {
        cursors[digit].set(first.wrapping_add(peers.count_ones()));
    }
    warp::sync();
    first.wrapping_add(earlier) as usize
}
