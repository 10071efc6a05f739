//! One pass: each block sorts a tile by one digit in shared memory, and writes out each digit's run.

use bytemuck::Pod;
use hip::prelude::*;
use hip::{unroll, unroll_by};

use super::RADIX;
use super::keys::{Bits, Code};
use super::look_back::LookBack;
use super::rank::{Cursors, Run, Stage, own_digit};
use crate::tile::{from_tile, load_striped};
use crate::tuning::{self, SORT_THREADS, Tiling};

/// The keys of a tile, and later its values, share one stage.
const fn stage_bytes<K, V>() -> usize {
    let widest = if size_of::<K>() > size_of::<V>() { size_of::<K>() } else { size_of::<V>() };
    tuning::sort::<K, V>().len() * widest
}

/// The stage, and then a digit for each value.
pub const fn shared_bytes<K, V>() -> usize {
    stage_bytes::<K, V>() + if size_of::<V>() == 0 { 0 } else { tuning::sort::<K, V>().len() }
}

/// # Safety
/// All four buffers must have one length, and `counts` must be those of this pass's digits. The launch
/// needs a block for each tile, with [`shared_bytes`], and `words` as the last pass left them.
#[hip::kernel(max_threads = SORT_THREADS, min_blocks = tuning::sort_blocks::<K, V>())]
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
    let (tiling, has_values) = const { (tuning::sort::<K, V>(), size_of::<V>() > 0) };
    let (staged_keys, staged_values) = (Stage::<K>::at(0), Stage::<V>::at(0));
    let staged_digits = Stage::<u8>::at(const { stage_bytes::<K, V>() });
    // SAFETY: the caller's duty.
    let look_back = unsafe { LookBack::join(&words, pass) };
    let keys = from_tile(keys, tiling, look_back.tile);
    // Padding sorts last, and no later tile counts it.
    let own_keys = load_striped(tiling, keys, code.padding());

    let (cursors, own_keys) = (Cursors::cleared(), own_keys.map(|key| code.encode(key)));
    for item in unroll(0..tiling.items) {
        cursors.count(own_keys[item].digit(pass));
    }
    // A copy that the optimiser cannot see through. It would keep each key's digit, and spill.
    let same_pass = shared!(u32);
    if thread_idx().x == 0 {
        same_pass.set(pass);
    }
    let run = cursors.lay_out(|digit, count| look_back.publish_count(digit, count));

    let (mut places, pass) = ([0; Tiling::MOST_ITEMS], same_pass.get());
    for item in unroll(0..tiling.items) {
        places[item] = cursors.next_place(own_keys[item].digit(pass));
        // SAFETY: the cursors deal out the places of one tile.
        unsafe { staged_keys.slot(places[item]) }.set(own_keys[item]);
    }

    let offsets = offsets(&look_back, counts, run);
    // Any sooner, and the look-back's loads would queue behind these.
    let own_values = load_striped(tiling, from_tile(values, tiling, look_back.tile), V::zeroed());
    let index = |digit: usize, place| offsets[digit].get().wrapping_add(place);
    // SAFETY: each place is a real key's, and the counts leave room in the result for each of those.
    for_each_place(tiling, keys.len(), |place| unsafe {
        let key = staged_keys.slot(place).get();
        (*sorted_keys.as_ptr().wrapping_add(index(key.digit(pass), place))).set(code.decode(key));
        if has_values {
            staged_digits.slot(place).set(key.digit(pass) as u8);
        }
    });
    if !has_values {
        return;
    }

    barrier();
    for item in unroll(0..tiling.items) {
        // SAFETY: as for the keys.
        unsafe { staged_values.slot(places[item]) }.set(own_values[item]);
    }
    barrier();
    // SAFETY: as for the keys.
    for_each_place(tiling, keys.len(), |place| unsafe {
        let index = index(staged_digits.slot(place).get().into(), place);
        (*sorted_values.as_ptr().wrapping_add(index)).set(staged_values.slot(place).get());
    });
}

/// What to add to a staged key's place, by its digit, to get its place in the result. It is a barrier.
#[inline(always)]
fn offsets(look_back: &LookBack, counts: &[usize], run: Run) -> &'static [Slot<usize>; RADIX] {
    let offsets = shared!([usize; RADIX]);
    let first_start = (look_back.tile == 0).then(|| {
        block::exclusive_scan(own_digit().map_or(0, |digit| counts[digit]), 0, usize::wrapping_add)
    });
    if let Some(digit) = own_digit() {
        let start = first_start.unwrap_or_else(|| look_back.start(digit));
        look_back.publish_end(digit, start + run.len as usize);
        offsets[digit].set(start.wrapping_sub(run.start as usize));
    }
    barrier();
    offsets
}

/// Deals out the places of a tile that are below `len`, with a thread beside the next.
#[inline(always)]
fn for_each_place(tiling: Tiling, len: usize, visit: impl Fn(usize)) {
    if len >= tiling.len() {
        for item in unroll(0..tiling.items) {
            visit(thread_idx().x.wrapping_add(item * tiling.threads));
        }
    } else {
        for place in unroll_by::<1, _>((thread_idx().x..len).step_by(tiling.threads)) {
            visit(place);
        }
    }
}
