//! Every size that was chosen for speed. They were measured on an H100, and serve all platforms.

/// The work of one block.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub threads: usize,
    /// Elements for each thread.
    pub items: usize,
}

impl Tiling {
    /// No thread holds more elements in its registers.
    pub const MOST_ITEMS: usize = 32;

    /// As many whole quads for each thread as fit in `bytes`, but at least one.
    const fn filling<T>(threads: usize, bytes: usize) -> Self {
        let size = if size_of::<T>() < 4 { 4 } else { size_of::<T>() };
        let quads = bytes / (4 * size);
        Self { threads, items: if quads == 0 { 4 } else { 4 * quads } }
    }

    /// Elements in a tile.
    pub const fn len(self) -> usize {
        self.threads * self.items
    }

    /// Tiles that cover so many elements. Even nothing has one, to write the result.
    pub fn tiles(self, len: usize) -> usize {
        len.div_ceil(self.len()).max(1)
    }
}

pub const THREADS: usize = 256;

/// For algorithms that only read: reductions and histograms.
pub const fn sweep<T>() -> Tiling {
    Tiling::filling::<T>(THREADS, 64)
}

/// A reduction's first step leaves at most so many values. It fixes the order of operations, so it
/// must not depend on the device.
pub const REDUCE_BLOCKS: usize = 512;

/// One block reduces so many tiles sooner than a second launch starts.
pub const REDUCE_ALONE: usize = 4;

/// Each block of a histogram ends by adding its bins to the result, so there are fewer.
pub const HISTOGRAM_BLOCKS: usize = 1024;

/// The most bins that a block counts in shared memory.
pub const SHARED_BINS: usize = 8192;

pub const SCAN_THREADS: usize = 256;
/// How many blocks share a multiprocessor.
pub const SCAN_BLOCKS: usize = 4;

/// A block moves no data while it waits for earlier ones, so large tiles pay.
pub const fn scan<T>() -> Tiling {
    let held = Tiling::filling::<T>(SCAN_THREADS, 128);
    Tiling { items: held.items + 4 * parked_rows::<T>(), ..held }
}

/// How many of a thread's quads a scan keeps in shared memory, beside those in its registers.
pub const fn parked_rows<T>() -> usize {
    if size_of::<T>() > 32 { 0 } else { Tiling::filling::<T>(SCAN_THREADS, 128).items / 4 }
}

/// How far ahead of its tile a block asks the cache for input. Much further, and the output evicts it.
pub const SCAN_AHEAD_BYTES: usize = 2 << 20;
pub const SELECT_AHEAD_BYTES: usize = 4 << 20;

/// In a launch of fewer blocks, those that run together still load at the same time, and gain nothing.
pub const PREFETCHING_BLOCKS: usize = 4096;

pub const SELECT_BLOCKS: usize = 4;

/// A selection of fewer large tiles than this takes small ones, to give each multiprocessor some.
pub const SELECT_LARGE_TILES: usize = 256;

/// A thread keeps the first half of a large tile's items in shared memory.
pub const fn select<T>(is_large: bool) -> Tiling {
    let held = Tiling::filling::<T>(THREADS, 128);
    Tiling { items: held.items + parked_items::<T>(is_large), ..held }
}

pub const fn parked_items<T>(is_large: bool) -> usize {
    if is_large { 4 * parked_rows::<T>() } else { 0 }
}

pub const SORT_THREADS: usize = 384;

/// How many blocks of a sort share a multiprocessor. More would have too few registers.
pub const fn sort_blocks<K, V>() -> usize {
    if size_of::<K>() <= 4 && size_of::<V>() == 0 { 3 } else { 2 }
}

/// A tile is staged in shared memory, of which AMD allows 64 KiB.
pub const fn sort<K, V>() -> Tiling {
    let items = match (size_of::<K>(), size_of::<V>()) {
        (..=4, ..=4) => 24,
        (_, 0) => 16,
        _ => 14,
    };
    Tiling { threads: SORT_THREADS, items }
}

/// The shared memory in which one block may do a whole sort.
pub const SORT_ALONE_BYTES: usize = 48 << 10;

/// How many earlier tiles a sort asks at once for their counts.
pub const LOOK_BACK: usize = 2;

/// Whether blocks are known to start in the order of their indices, which saves taking a ticket.
#[inline]
pub fn blocks_start_in_order() -> bool {
    hip::arch::is_nvidia()
}
