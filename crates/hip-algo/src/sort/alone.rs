//! A short sort, by one block in one launch.

use bytemuck::Pod;
use hip::prelude::*;
use hip::{Result, Value, unroll_by};

use super::Move;
use super::keys::{Bits, Code};
use super::rank::{Cursors, Stage};
use crate::tile::striped;
use crate::tuning::{SORT_THREADS, Tiling};

/// Room for two copies of so many pairs.
pub fn shared_bytes<K, V>(len: usize) -> usize {
    2 * tiling(len).len() * (size_of::<K>() + size_of::<V>())
}

fn tiling(len: usize) -> Tiling {
    Tiling { threads: SORT_THREADS, items: len.div_ceil(SORT_THREADS) }
}

pub fn run<K: Bits, V: Value + Pod>(
    stream: &Stream,
    code: Code<K>,
    keys: Move<K>,
    values: Move<V>,
) -> Result<()> {
    let bytes = shared_bytes::<K, V>(keys.from.len());
    let shape = Shape::new(1, SORT_THREADS).with_shared::<u8>(bytes);
    // SAFETY: that is the shape that it needs.
    unsafe { sort_alone(keys.from, values.from, code, keys.to, values.to) }.launch(stream, shape)
}

/// # Safety
/// The launch needs one block of `SORT_THREADS`, with [`shared_bytes`].
#[hip::kernel(max_threads = SORT_THREADS)]
unsafe fn sort_alone<K: Bits, V: Pod>(
    keys: &[K],
    values: &[V],
    code: Code<K>,
    sorted_keys: Scatter<K>,
    sorted_values: Scatter<V>,
) {
    let tiling = tiling(keys.len());
    let own = || unroll_by::<1, _>(0..tiling.items).map(|item| striped(tiling, item));
    let (staged_keys, staged_values) = (Stage::at(0), Stage::at(2 * tiling.len() * size_of::<K>()));
    let (mut from, mut to) = (0, tiling.len());
    // SAFETY: `own` and the cursors give places in a tile, and each tile is one half of a stage.
    unsafe {
        for place in own() {
            staged_keys
                .slot(place)
                .set(code.encode(keys.get(place).copied().unwrap_or(code.padding())));
            staged_values.slot(place).set(values.get(place).copied().unwrap_or(V::zeroed()));
        }
        for pass in unroll_by::<1, _>(0..size_of::<K>() as u32) {
            let cursors = Cursors::cleared();
            own().for_each(|place| cursors.count(staged_keys.slot(from + place).get().digit(pass)));
            cursors.lay_out(|_, _| ());
            for place in own() {
                let key = staged_keys.slot(from + place).get();
                let next = to + cursors.next_place(key.digit(pass));
                staged_keys.slot(next).set(key);
                staged_values.slot(next).set(staged_values.slot(from + place).get());
            }
            barrier();
            (from, to) = (to, from);
        }
        for place in own().filter(|&place| place < keys.len()) {
            sorted_keys[place].set(code.decode(staged_keys.slot(from + place).get()));
            sorted_values[place].set(staged_values.slot(from + place).get());
        }
    }
}
