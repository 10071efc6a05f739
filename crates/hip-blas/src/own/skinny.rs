//! A small product with a long `k`, such as that of one tall matrix's transpose and another.
//!
//! Each block sums its share of `k`, a [panel](super::staged) at a time, and a second kernel adds the blocks'
//! sums. The order depends only on the sizes and the device, so every run gives the same bits. No chain of
//! additions is long, which keeps the error small.

use hip::prelude::*;
use hip::{Result, barrier_after_fetches, opaque, unroll, unroll_by};

use super::staged::{
    Cut, Layout, Packed, Panel, Piece, SHORT, THREADS, Tile, Tiling, room, transposed,
};
use crate::product::Product;
use crate::{Element, Scalar};

/// A panel has a multiple of these values of `k`, so that pieces start on lines of the cache.
const DEPTH: usize = 64;
/// The elements of `c` that a block of the second kernel finishes, and the threads for each.
const ELEMENTS: usize = 4;
const ADDERS: usize = 64;

/// The blocks on a multiprocessor. The grid has no more, so that all of them end together.
const fn resident(tile: usize) -> usize {
    if tile == 2 { 6 } else { 4 }
}

/// Whether the kernels can make this product.
pub fn suits<T: Element>(product: &Product<T>) -> bool {
    product.is_one() && product.m.max(product.n) <= SHORT && product.k > SHORT
}

/// Queues a product that this [`suits`], in tiles of `R` by `R` that read vectors of `V`.
///
/// # Safety
/// As [`Kernels::multiply`](super::Kernels::multiply).
pub unsafe fn multiply<T: Packed<V>, const R: usize, const V: usize>(
    stream: &Stream,
    product: &Product<T>,
) -> Result<()> {
    let &Product { m, n, k, a, .. } = product;
    let b = transposed(product.b);
    let most = resident(R) * stream.device().multiprocessors();
    let size = Layout::size(&a, [m, DEPTH], V) + Layout::size(&b, [n, DEPTH], V);
    let depth = DEPTH * (room(resident(R)) / size).min(k.div_ceil(DEPTH * most)).max(1);
    let mut layout = Layout::default();
    let tiling = Tiling::new([m, n], R);
    let plan = Plan {
        a: layout.panel(a, Cut::Columns, [m, depth], V),
        b: layout.panel(b, Cut::Columns, [n, depth], V),
        tiling,
        sizes: [m, n, depth].map(|size| size as u32),
        teams: (THREADS as u32 / tiling.len()).min((depth / V) as u32),
    };
    // Each block gets the same number of pieces, as nearly as can be.
    let pieces = k.div_ceil(depth);
    let blocks = pieces.div_ceil(pieces.div_ceil(most));
    let mut sums = stream.unspecified::<T>(blocks * m * n)?;
    let shared = layout.bytes.max(plan.teams as usize * m * n * size_of::<T>());
    // SAFETY: the caller's duty, and the block has the layout's memory.
    unsafe {
        sum_shares::<T, R, V>(plan, k, &mut sums)
            .launch(stream, Shape::new(blocks, THREADS).with_shared::<u8>(shared))?;
        add_shares(*product, &sums, blocks)
            .launch(stream, Shape::new((m * n).div_ceil(ELEMENTS), ELEMENTS * ADDERS))
    }
}

#[derive(Clone, Copy)]
struct Plan<T> {
    a: Panel<T>,
    b: Panel<T>,
    tiling: Tiling,
    /// `m`, `n`, and the values of `k` in a whole piece.
    sizes: [u32; 3],
    /// A team has a thread for each tile. The teams take turns along a piece.
    teams: u32,
}

/// Writes a matrix of sums for each block.
#[hip::kernel(max_threads = THREADS, min_blocks = resident(R))]
unsafe fn sum_shares<T: Packed<V>, const R: usize, const V: usize>(
    plan: Plan<T>,
    k: usize,
    sums: Scatter<T>,
) {
    let Plan { a, b, tiling, sizes: [m, n, whole], teams } = plan;
    // Working the tile out for each piece is cheaper than the registers that would hold its addresses.
    let own_tile = || -> (_, Tile<R, V>) { tiling.tile(opaque(thread_idx().x as u32), [&a, &b]) };
    let mut totals = [[T::zero(); R]; R];
    let mut index = block_idx().x;
    while index * (whole as usize) < k {
        let depth = (k - index * whole as usize).min(whole as usize) as u32;
        let piece = |rows| Piece { index, matrices: 1, sides: [rows, depth] };
        // SAFETY: the host laid the panels out for these pieces.
        unsafe {
            a.fetch(piece(m));
            b.fetch(piece(n));
        }
        barrier_after_fetches();
        let (team, tile) = own_tile();
        if team < teams {
            let turns = [team * V as u32, teams * V as u32];
            // SAFETY: the panels now hold them.
            let sums = unsafe { tile.multiply([&a, &b], 0, [m, n, depth], turns) };
            for i in unroll(0..R * R) {
                totals[i / R][i % R] = totals[i / R][i % R] + sums[i / R][i % R];
            }
        }
        barrier();
        index += grid_dim().x;
    }

    // Add the teams' totals, in the panels' memory.
    let (team, tile) = own_tile();
    let (table, len) = (shared!([T]), (m * n) as usize);
    if team < teams {
        let bytes = size_of::<T>() as u32;
        // SAFETY: the host asked for a matrix for each team.
        unsafe { tile.each(totals, [m, n], (team * m * n * bytes, [bytes, m * bytes]), Slot::set) };
    }
    add_rows(table, teams as usize, len);
    for element in block::indices(len) {
        sums[block_idx().x * len + element].set(table[element].get());
    }
}

/// Adds the matrices of so many `blocks`, and scales the result into `c`.
#[hip::kernel(max_threads = ELEMENTS * ADDERS)]
unsafe fn add_shares<T: Scalar>(product: Product<T>, sums: &[T], blocks: usize) {
    let (thread, len) = (thread_idx().x, product.m * product.n);
    let (adder, element) = (thread / ELEMENTS, block_idx().x * ELEMENTS + thread % ELEMENTS);
    let mut total = T::zero();
    for turn in unroll_by::<8, _>(0..blocks.div_ceil(ADDERS)) {
        let block = turn * ADDERS + adder;
        total = total + sums.get(block * len + element).copied().unwrap_or(T::zero());
    }
    let table = shared!([T; ELEMENTS * ADDERS]);
    table[thread].set(total);
    add_rows(&table[..], ADDERS, ELEMENTS);
    if adder == 0 && element < len {
        // SAFETY: the host's duty, and the element is this thread's alone.
        unsafe {
            let place = product.c.matrix(0).place([element % product.m, element / product.m]);
            place.write(product.scaling().apply(table[thread].get(), || place.read()));
        }
    }
}

/// Adds the rows of a table in pairs, until the first has their sum. Barriers come before and after.
#[inline(always)]
fn add_rows<T: Scalar>(table: &[Slot<T>], mut rows: usize, len: usize) {
    barrier();
    while rows > 1 {
        let kept = rows.div_ceil(2);
        for index in block::indices((rows - kept) * len) {
            table[index].set(table[index].get() + table[kept * len + index].get());
        }
        barrier();
        rows = kept;
    }
}
