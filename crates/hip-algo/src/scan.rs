use bytemuck::Pod;
use hip::prelude::*;
use hip::{Result, Value, unroll};

use crate::chain::{self, Chain};
use crate::check_len;
use crate::tile::{Quad, Rows, from_tile};
use crate::tuning::{self, SCAN_BLOCKS, SCAN_THREADS};

/// Writes `x[0..=i]`, combined, to each `out[i]`.
///
/// `op` must be associative, but need not be commutative, and `identity` must change nothing. The order of
/// operations depends only on the device's warp size, so floats give the same bits on every run.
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
    scan(stream, x, Kind::Inclusive, identity, op, out)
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
    scan(stream, x, Kind::Exclusive, identity, op, out)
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
    scan_tiles(x, kind, identity, op, &mut words, out)
        .launch(stream, Shape::new(tiles, SCAN_THREADS))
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
    let (chain, rows) = (Chain::join(&words), Rows::new(tiling, warp::size()));
    let mut quads = rows.load(from_tile(x, tiling, chain.tile), identity);

    let mut total = identity;
    for row in unroll(0..rows.count()) {
        quads[row] = scan_row(quads[row], kind, &mut total, &op);
    }
    let before = chain.before_warp::<T, SCAN_THREADS>(total, identity, &op);
    for row in unroll(0..rows.count()) {
        quads[row] = quads[row].map(|within| op(before, within));
    }
    // SAFETY: the chain gives each tile to one block.
    unsafe { rows.store(from_tile(&out, tiling, chain.tile), quads) };
}

/// Scans a quad from each lane, going on from the warp's running `total`.
#[inline(always)]
fn scan_row<T: Pod>(quad: Quad<T>, kind: Kind, total: &mut T, op: impl Fn(T, T) -> T) -> Quad<T> {
    let [a, b, c, d] = quad;
    let through = op(*total, warp::inclusive_scan(op(op(a, b), op(c, d)), &op));
    // Lane 0 gets the last lane's, which is the next total.
    let rotated = warp::shuffle(through, warp::lane() + warp::size() - 1);
    let before = if warp::lane() == 0 { *total } else { rotated };
    *total = warp::shuffle(rotated, 0);

    let a = op(before, a);
    let b = op(a, b);
    let c = op(b, c);
    if kind == Kind::Inclusive { [a, b, c, through] } else { [before, a, b, c] }
}
