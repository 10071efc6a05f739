//! How a block gets its elements: in quads, which are four neighbours that move in one access.
//!
//! A slice that is not aligned for that moves element by element, to the same threads. So no result
//! depends on where a slice starts.

use std::array;
use std::ops::Range;

use hip::prelude::*;
use hip::unroll;

use crate::tuning::{self, Tiling};

const CACHE_LINE_BYTES: usize = 128;

pub type Quad<T> = [T; 4];

/// A thread's part of a tile. Only the first [`Rows::count`] are used, and the rest take no registers.
pub type Quads<T> = [Quad<T>; Tiling::MOST_ITEMS / 4];

/// A quad that is aligned as an `A` is.
#[derive(Clone, Copy)]
#[repr(C)]
struct Aligned<A, T>([A; 0], Quad<T>);

/// Evaluates `$access` with `$wide` as the most aligned type whose size is that of a `Quad<T>`.
macro_rules! with_widest {
    ($wide:ident => $access:expr) => {
        if const { size_of::<T>().is_multiple_of(4) } {
            type $wide<T> = Aligned<Vector<u32, 4>, T>;
            $access
        } else if const { size_of::<T>().is_multiple_of(2) } {
            type $wide<T> = Aligned<u64, T>;
            $access
        } else {
            type $wide<T> = Aligned<u32, T>;
            $access
        }
    };
}

/// Whether `elements` has `len` of them, and starts where a quad can.
#[inline(always)]
pub fn has_quads<T>(elements: &[T], len: usize) -> bool {
    elements.len() >= len && with_widest!(Wide => elements.as_ptr().cast::<Wide<T>>().is_aligned())
}

/// # Safety
/// `at` must be a multiple of four, and `has_quads(elements, at + 4)`.
#[inline(always)]
pub unsafe fn read<T: Copy>(elements: &[T], at: usize) -> Quad<T> {
    let place = elements.as_ptr().wrapping_add(at);
    // SAFETY: the caller's duty.
    with_widest!(Wide => unsafe { place.cast::<Wide<T>>().read().1 })
}

/// # Safety
/// As for [`read`], and no other thread may touch the four elements.
#[inline(always)]
pub unsafe fn write<T>(elements: &[Slot<T>], at: usize, quad: Quad<T>) {
    let place = elements.as_ptr().wrapping_add(at).cast_mut();
    // SAFETY: the caller's duty, and a slot can be written through a shared reference.
    with_widest!(Wide => unsafe { place.cast::<Wide<T>>().write(Aligned([], quad)) })
}

/// The elements from the start of a tile on.
#[inline(always)]
pub fn from_tile<T>(elements: &[T], tiling: Tiling, tile: usize) -> &[T] {
    &elements[tile * tiling.len()..]
}

/// Asks the cache for a later tile. Blocks wait for the slowest load before theirs, and a load from the
/// cache is never very slow.
#[inline(always)]
pub fn prefetch_ahead<T>(from_tile: &[T], tiling: Tiling, ahead_bytes: usize) {
    let elements_in = |bytes: usize| (bytes / size_of::<T>().max(1)).max(1);
    if grid_dim().x < tuning::PREFETCHING_BLOCKS {
        return;
    }
    let per_line = elements_in(CACHE_LINE_BYTES);
    for row in 0..tiling.items.div_ceil(per_line) {
        let place = (row * tiling.threads + thread_idx().x) * per_line;
        if place < tiling.len()
            && let Some(element) = from_tile.get(elements_in(ahead_bytes) + place)
        {
            hip::prefetch(element);
        }
    }
}

/// Where one of this thread's items lies in a striped tile. Each warp has one run of the tile, and
/// reads it row by row, with a lane beside the next.
#[inline(always)]
pub fn striped(tiling: Tiling, item: usize) -> usize {
    let thread = thread_idx().x.min(tiling.threads - 1);
    (thread / warp::size() * tiling.items + item) * warp::size() + thread % warp::size()
}

/// Reads this thread's [`striped`] items, with `padding` for what lies beyond the end.
#[inline(always)]
pub fn load_striped<T: Copy>(tiling: Tiling, tile: &[T], padding: T) -> [T; Tiling::MOST_ITEMS] {
    load_some_striped(tiling, 0..tiling.items, tile, padding)
}

/// The same for a constant range of the items.
#[inline(always)]
pub fn load_some_striped<T: Copy>(
    tiling: Tiling,
    Range { start, end }: Range<usize>,
    tile: &[T],
    padding: T,
) -> [T; Tiling::MOST_ITEMS] {
    let mut items = [padding; _];
    let mut load = |tile: &[T]| {
        for item in unroll(0..end - start) {
            items[item] = tile.get(striped(tiling, start + item)).copied().unwrap_or(padding);
        }
    };
    // With a constant length, the checks fold away.
    match tile.get(..tiling.len()) {
        Some(whole) => load(whole),
        None => load(tile),
    }
    items
}

/// This warp's number in its block, which has one dimension.
#[inline(always)]
pub fn warp_index() -> usize {
    thread_idx().x / warp::size()
}

/// Where a thread's quads lie in a tile.
#[derive(Clone, Copy)]
pub struct Rows {
    tiling: Tiling,
    /// How many neighbouring threads share a run of the tile. It divides the block's size.
    width: usize,
    first: usize,
    count: usize,
}

impl Rows {
    /// The block must have the tiling's number of threads.
    #[inline(always)]
    pub fn new(tiling: Tiling, width: usize) -> Self {
        let thread = thread_idx().x % tiling.threads;
        let first = thread / width * width * tiling.items + thread % width * 4;
        Self { tiling, width, first, count: tiling.items / 4 }
    }

    /// The first `count` rows, and the rest.
    #[inline(always)]
    pub fn split_at(self, count: usize) -> (Self, Self) {
        (
            Self { count, ..self },
            Self { first: self.place(count, 0), count: self.count - count, ..self },
        )
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.count
    }

    /// The place in the tile of element `k` of a row's quad.
    #[inline(always)]
    fn place(self, row: usize, k: usize) -> usize {
        self.first.wrapping_add(row * self.width * 4 + k)
    }

    /// Reads this thread's quads, with `padding` for what lies beyond the end.
    #[inline(always)]
    pub fn load<T: Copy>(self, tile: &[T], padding: T) -> Quads<T> {
        let mut quads: Quads<T> = [[padding; 4]; _];
        if has_quads(tile, self.tiling.len()) {
            for row in unroll(0..self.count()) {
                // SAFETY: a row starts at a multiple of four within the tile.
                quads[row] = unsafe { read(tile, self.place(row, 0)) };
            }
        } else {
            for row in unroll(0..self.count()) {
                quads[row] =
                    array::from_fn(|k| tile.get(self.place(row, k)).copied().unwrap_or(padding));
            }
        }
        quads
    }

    /// Writes those of this thread's quads that lie before the end.
    ///
    /// # Safety
    /// No other block may touch the tile, and this one only through the same `Rows`.
    #[inline(always)]
    pub unsafe fn store<T: bytemuck::Pod>(self, tile: &[Slot<T>], quads: Quads<T>) {
        if has_quads(tile, self.tiling.len()) {
            for row in unroll(0..self.count()) {
                // SAFETY: as in `load`, and the rows of two threads do not meet.
                unsafe { write(tile, self.place(row, 0), quads[row]) };
            }
        } else {
            for (row, k) in unroll(0..4 * self.count).map(|item| (item / 4, item % 4)) {
                tile.get(self.place(row, k)).inspect(|slot| slot.set(quads[row][k]));
            }
        }
    }
}

/// Hands each element to one thread of the launch, whose blocks have [`tuning::THREADS`] threads.
#[inline(always)]
pub fn sweep<T: Copy>(elements: &[T], mut visit: impl FnMut(T)) {
    let tiling = const { tuning::sweep::<T>() };
    let rows = Rows::new(tiling, tiling.threads);
    let mut start = block_idx().x * tiling.len();
    while let Some(tile) = elements.get(start..).filter(|tile| !tile.is_empty()) {
        let places = || unroll(0..tiling.items).map(|item| (item, rows.place(item / 4, item % 4)));
        if has_quads(tile, tiling.len()) {
            let quads = rows.load(tile, tile[0]);
            for (item, _) in places() {
                visit(quads[item / 4][item % 4]);
            }
        } else {
            // A place beyond the end reads the last element, so that no load waits for a branch.
            let tile = &tile[..tile.len().min(tiling.len())];
            let mut items = [tile[0]; Tiling::MOST_ITEMS];
            for (item, place) in places() {
                items[item] = tile[place.min(tile.len() - 1)];
            }
            for (item, place) in places() {
                if place < tile.len() {
                    visit(items[item]);
                }
            }
        }
        start += grid_dim().x * tiling.len();
    }
}

/// Gives the block a tile whose predecessors have all started, so that it can wait for them.
///
/// `tickets` starts at zero. A launch of one block needs none.
#[inline(always)]
pub fn claim(tickets: Option<&Slot<u64>>) -> usize {
    let Some(tickets) = tickets.filter(|_| !tuning::blocks_start_in_order()) else {
        return block_idx().x;
    };
    let tile = shared!(u32);
    if thread_idx().x == 0 {
        tile.set(tickets.atomic_add(1) as u32);
    }
    barrier();
    tile.get() as usize
}
