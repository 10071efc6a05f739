use bytemuck::Pod;
use hip::prelude::*;
use hip::{Result, Value, unroll};

use crate::chain::{self, Chain};
use crate::check_len;
use crate::tile::{Quad, Rows, from_tile, prefetch_ahead};
use crate::tuning::{self, SCAN_BLOCKS, SCAN_THREADS, Tiling};

/// Writes `x[0..=i]`, combined, to each `out[i]`.
///
/// `op` must be associative, but need not be commutative, and `identity` must change nothing. The order of
/// operations is fixed for each warp size, so floats give the same bits on every run.
///
/// # Errors
/// If the lengths differ.
pub fn inclusive_scan<T: Value + Pod, Op: Fn(T, T) -> T>(
    stream: &Stream,
    x: &Slice<T>,
    identity: T,
    op: impl Func<Op>,
    out: &mut Slice<T>,
) -> Result<()> {
    hip::traced!("hip_algo::inclusive_scan", stream, x, out)
        .run(|| scan(stream, x, Kind::Inclusive, identity, op, out))
}

/// Writes `x[0..i]`, combined, to each `out[i]`, so `out[0]` is `identity`. See [`inclusive_scan`].
///
/// # Errors
/// If the lengths differ.
pub fn exclusive_scan<T: Value + Pod, Op: Fn(T, T) -> T>(
    stream: &Stream,
    x: &Slice<T>,
    identity: T,
    op: impl Func<Op>,
    out: &mut Slice<T>,
) -> Result<()> {
    hip::traced!("hip_algo::exclusive_scan", stream, x, out)
        .run(|| scan(stream, x, Kind::Exclusive, identity, op, out))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Inclusive,
    Exclusive,
}

pub fn scan<T: Value + Pod, Op: Fn(T, T) -> T>(
    stream: &Stream,
    x: &Slice<T>,
    kind: Kind,
    identity: T,
    op: impl Func<Op>,
    out: &mut Slice<T>,
) -> Result<()> {
    check_len("out", out.len(), x.len())?;
    let tiles = tuning::scan::<T>().tiles(x.len());
    let mut words = chain::scratch::<T>(stream, tiles)?;
    let parked = tuning::parked_rows::<T>() * SCAN_THREADS;
    let shape = Shape::new(tiles, SCAN_THREADS).with_shared::<Quad<T>>(parked);
    scan_tiles(x, kind, identity, op, &mut words, out).launch(stream, shape)
}

#[hip::kernel(max_threads = SCAN_THREADS, min_blocks = SCAN_BLOCKS)]
fn scan_tiles<T: Pod>(
    x: &[T],
    kind: Kind,
    identity: T,
    op: impl Fn(T, T) -> T,
    words: Scatter<u64>,
    out: Scatter<T>,
) {
    let tiling = const { tuning::scan::<T>() };
    let chain = Chain::join(&words);
    let (tile, out) = (from_tile(x, tiling, chain.tile), from_tile(&out, tiling, chain.tile));
    let (parked, held) =
        Rows::new(tiling, warp::size()).split_at(const { tuning::parked_rows::<T>() });
    let parking = &shared!([Quad<T>])[..parked.count() * SCAN_THREADS];
    let parking = |row: usize| &parking[row * SCAN_THREADS + thread_idx().x % SCAN_THREADS];

    // The first rows wait in shared memory, already scanned within their warp.
    let (quads, mut total) = (parked.load(tile, identity), identity);
    prefetch_ahead(tile, tiling, tuning::SCAN_AHEAD_BYTES);
    for row in unroll(0..parked.count()) {
        let start = scan_row(quads[row], &mut total, &op);
        parking(row).set(scan_quad(start, quads[row], kind, &op));
    }
    // The others wait in registers.
    let (mut quads, mut starts) = (held.load(tile, identity), [identity; Tiling::MOST_ITEMS / 4]);
    for row in unroll(0..held.count()) {
        starts[row] = scan_row(quads[row], &mut total, &op);
    }

    let before = chain.before_warp::<T, SCAN_THREADS>(total, identity, &op);
    for row in unroll(0..held.count()) {
        quads[row] = scan_quad(op(before, starts[row]), quads[row], kind, &op);
    }
    // SAFETY: the chain gives each tile to one block.
    unsafe { held.store(out, quads) };
    for row in unroll(0..parked.count()) {
        quads[row] = parking(row).get().map(|within| op(before, within));
    }
    // SAFETY: as above.
    unsafe { parked.store(out, quads) };
}

/// Adds a quad from each lane to the warp's running `total`, and returns what precedes this lane's.
#[inline(always)]
fn scan_row<T: Pod>([a, b, c, d]: Quad<T>, total: &mut T, op: impl Fn(T, T) -> T) -> T {
    let last = warp::size() - 1;
    let through = op(*total, warp::inclusive_scan(op(op(a, b), op(c, d)), &op));
    let before =
        warp::shuffle(if warp::lane() == last { *total } else { through }, warp::lane() + last);
    *total = warp::shuffle(through, last);
    before
}

#[inline(always)]
fn scan_quad<T: Pod>(mut total: T, quad: Quad<T>, kind: Kind, op: impl Fn(T, T) -> T) -> Quad<T> {
    quad.map(|element| {
        let before = total;
        total = op(before, element);
        if kind == Kind::Inclusive { total } else { before }
    })
}
