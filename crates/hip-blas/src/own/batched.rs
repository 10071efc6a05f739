//! Many small products, at the speed of memory.
//!
//! A block takes as many whole matrices as fill its [panels](super::staged). A tall `a` times a small `b` is
//! a batch too: of strips of rows, which all have the same `b`.

use hip::prelude::*;
use hip::{Result, barrier_after_fetches};

use super::staged::{
    Cut, Layout, Packed, Panel, Piece, SHORT, THREADS, Tile, Tiling, room, transposed,
};
use crate::Element;
use crate::product::Product;

/// The strips of a tall matrix have a multiple of these rows, so that they start on lines of the cache.
const STRIP: usize = 64;
/// The most bytes that a strip of `a` and `c` takes, if it has more rows than that.
const STRIP_ROOM: usize = 34 << 10;

/// The blocks on a multiprocessor: as many as its registers hold.
const fn resident<T>(tile: usize) -> usize {
    match (tile, size_of::<T>()) {
        (2, _) => 8,
        (_, 4) => 6,
        _ => 4,
    }
}

/// Whether the kernel can make this product.
pub fn suits<T: Element>(product: &Product<T>) -> bool {
    let &Product { m, n, k, .. } = product;
    (1..=SHORT).contains(&k) && if product.is_one() { m.min(n) <= SHORT } else { m.max(n) <= SHORT }
}

/// Queues a product that this [`suits`], in tiles of `R` by `R` that read vectors of `V`.
///
/// # Safety
/// As [`Kernels::multiply`](super::Kernels::multiply).
pub unsafe fn multiply<T: Packed<V>, const R: usize, const V: usize>(
    stream: &Stream,
    product: &Product<T>,
) -> Result<()> {
    let product = if product.n > SHORT { upright(product) } else { *product };
    let Product { m, n, k, count, a, c, .. } = product;
    let b = transposed(product.b);
    // A small product is spread over the device, even if that leaves panels part empty.
    let blocks = 4 * stream.device().multiprocessors();
    let size = |rows| Layout::size(&a, [rows, k], V) + Layout::size(&c, [rows, n], 1);
    let (matrices, rows) = if product.is_one() {
        let strips = (STRIP_ROOM / size(STRIP)).min(m.div_ceil(STRIP * blocks));
        (1, m.min(strips.max(1) * STRIP))
    } else {
        let fitting = room(resident::<T>(R)) / (size(m) + Layout::size(&b, [n, k], V));
        (fitting.min(count.div_ceil(blocks)).max(1), m)
    };
    let [cut, b_cut] =
        if product.is_one() { [Cut::Rows, Cut::None] } else { [Cut::Matrices(matrices); 2] };
    let mut layout = Layout::default();
    let plan = Plan {
        a: layout.panel(a, cut, [rows, k], V),
        b: layout.panel(b, b_cut, [n, k], V),
        c: layout.panel(c, cut, [rows, n], 1),
        tiling: Tiling::new([rows, n], R),
        whole: [matrices, rows].map(|len| len as u32),
        last: [(count - 1) % matrices + 1, (m - 1) % rows + 1].map(|len| len as u32),
    };
    let pieces = count.div_ceil(matrices) * m.div_ceil(rows);
    let shape = Shape::new(pieces, THREADS).with_shared::<u8>(layout.bytes);
    // SAFETY: the caller's duty, and the block has the layout's memory.
    unsafe { batched_product::<T, R, V>(product, plan) }.launch(stream, shape)
}

/// The transpose of a wide product, which is tall.
fn upright<T: Element>(product: &Product<T>) -> Product<T> {
    let [a, b, c] = [product.b, product.a, product.c].map(transposed);
    Product { m: product.n, n: product.m, a, b, c, ..*product }
}

#[derive(Clone, Copy)]
struct Plan<T> {
    a: Panel<T>,
    b: Panel<T>,
    c: Panel<T>,
    tiling: Tiling,
    /// The matrices and the rows of a whole piece, and of the last.
    whole: [u32; 2],
    last: [u32; 2],
}

#[hip::kernel(max_threads = THREADS, min_blocks = resident::<T>(R))]
unsafe fn batched_product<T: Packed<V>, const R: usize, const V: usize>(
    product: Product<T>,
    plan: Plan<T>,
) {
    let Plan { a, b, c, tiling, whole, last } = plan;
    let index = block_idx().x;
    let [matrices, m] = if index + 1 < grid_dim().x { whole } else { last };
    let [n, k] = [product.n as u32, product.k as u32];
    let piece = |sides| Piece { index, matrices, sides };
    // SAFETY: the host laid the panels out for these pieces, and no other block has this one of `c`.
    unsafe {
        // Fetch.
        a.fetch(piece([m, k]));
        b.fetch(piece([n, k]));
        let scaling = product.scaling();
        if !scaling.beta.is_zero() {
            c.fetch(piece([m, n]));
        }
        barrier_after_fetches();

        // Multiply, into `c`'s panel.
        let mut number = thread_idx().x as u32;
        while number < matrices * tiling.len() {
            let (matrix, tile): (_, Tile<R, V>) = tiling.tile(number, [&a, &b]);
            let sums = tile.multiply([&a, &b], matrix, [m, n, k], [0, V as u32]);
            let output = c.matrix(matrix);
            if scaling.beta.is_zero() && !scaling.alpha.is_zero() {
                // The usual case has no question to ask of each element.
                tile.each(sums, [m, n], output, |slot, sum| slot.set(scaling.alpha * sum));
            } else {
                tile.each(sums, [m, n], output, |slot, sum| {
                    slot.set(scaling.apply(sum, || slot.get()))
                });
            }
            number += THREADS as u32;
        }
        barrier();

        // Store.
        c.store(piece([m, n]));
    }
}
