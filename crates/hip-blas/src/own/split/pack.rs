//! Copies the factors into the order in which the kernel reads them, with zeros up to whole tiles.

use std::array;

use hip::hopper::wgmma::{self, position};
use hip::hopper::{Swizzled, WARPGROUP};
use hip::prelude::*;
use hip::{Result, bf16, unroll};

use super::pieces::{PIECES, pieces};
use super::ranges::Range;
use super::schedule::Schedule;
use super::workspace::Workspace;
use super::{CHUNK, TILE};
use crate::product::{Product, Strided};

/// A block packs a square with this side: one chunk of half a tile's rows.
const SIDE: usize = CHUNK;
const THREADS: usize = 256;
/// The values of a square for each thread.
const TURNS: usize = SIDE * SIDE / THREADS;

/// The fours that a thread of the kernel holds of one square.
pub const FOURS: usize = SIDE * SIDE / WARPGROUP / 4;

/// A square of `a`. It goes straight into registers and is split there, so it takes less room.
pub type Fragments = [[Vector<f32, 4>; WARPGROUP]; FOURS];

/// The pieces of one chunk of a tile's columns of `b`, as they are to lie in shared memory.
pub type Stage = [[Swizzled<bf16>; TILE / 8]; PIECES];

/// # Safety
/// The product's factors must be valid until the work is over.
#[inline(never)]
pub unsafe fn pack(
    stream: &Stream,
    product: &Product<f32>,
    schedule: &Schedule,
    Workspace { a, b, state, .. }: &mut Workspace,
) -> Result<()> {
    let [down, across, chunks] =
        [schedule.down, schedule.across, schedule.chunks].map(|n| n as usize);
    let shape = Shape::new((chunks, 2 * (down + across)), THREADS);
    // SAFETY: the caller's duty.
    unsafe { pack_squares(*product, a, b, state) }.launch(stream, shape)
}

/// The extra column spreads a column over the banks.
type Square = Slot<[[f32; SIDE + 1]; SIDE]>;

#[hip::kernel(arch = "sm_90a", max_threads = THREADS)]
unsafe fn pack_squares(
    product: Product<f32>,
    a: Scatter<Fragments>,
    b: Scatter<Stage>,
    ranges: Scatter<u32>,
) {
    let square = shared!([[f32; SIDE + 1]; SIDE]);
    let (chunk, chunks) = (block_idx().x, grid_dim().x);
    let of_b = block_idx().y.checked_sub(2 * product.m.div_ceil(TILE));
    // SAFETY: the host's duty.
    unsafe {
        let (matrix, rows, top) = match of_b {
            None => (product.a.matrix(0), product.m, block_idx().y * SIDE),
            Some(half) => (product.b.matrix(0).transposed(), product.n, half * SIDE),
        };
        let size = [rows.saturating_sub(top), product.k - chunk * CHUNK];
        read_square(matrix.from([top, chunk * CHUNK]), size, square);
    }
    barrier();
    match of_b {
        None => write_fragments(square, &a[block_idx().y * chunks + chunk]),
        Some(half) => write_pieces(square, &b[half / 2 * chunks + chunk], half % 2 * SIDE),
    }
    let (row, start) = (thread_idx().x % SIDE, thread_idx().x % THREADS / SIDE * TURNS);
    let run: [_; TURNS] = array::from_fn(|k| square[row][start + k].get());
    Range::note(run, &ranges, usize::from(of_b.is_some()));
}

/// # Safety
/// The matrix must have so many rows and columns.
#[inline(always)]
unsafe fn read_square(matrix: Strided<f32>, [rows, columns]: [usize; 2], square: &Square) {
    // Neighbouring threads read neighbouring elements.
    let at = |turn: usize| {
        let (fast, slow) =
            (thread_idx().x % SIDE, thread_idx().x % THREADS / SIDE + turn * THREADS / SIDE);
        if matrix.steps[0] == 1 { [fast, slow] } else { [slow, fast] }
    };
    let mut values = [0.0; TURNS];
    for turn in unroll(0..TURNS) {
        if at(turn)[0] < rows && at(turn)[1] < columns {
            // SAFETY: the element is in the matrix.
            values[turn] = unsafe { matrix.get(at(turn)) };
        }
    }
    for turn in unroll(0..TURNS) {
        square[at(turn)[0]][at(turn)[1]].set(values[turn]);
    }
}

#[inline(always)]
fn write_fragments(square: &Square, to: &Slot<Fragments>) {
    const { assert!(SIDE == wgmma::M) };
    let (thread, first) = (thread_idx().x % WARPGROUP, thread_idx().x % THREADS / WARPGROUP);
    for turn in unroll(0..FOURS / 2) {
        let four = 2 * turn + first;
        to[four][thread].set(Vector::new(array::from_fn(|i| {
            let (row, k) = position(thread, 4 * four + i);
            square[row][k].get()
        })));
    }
}

#[inline(always)]
fn write_pieces(square: &Square, to: &Slot<Stage>, top: usize) {
    for turn in unroll(0..SIDE * SIDE / 8 / THREADS) {
        let eight = turn * THREADS + thread_idx().x % THREADS;
        let (row, k) = (eight / 8, eight % 8 * 8);
        let pieces = pieces(array::from_fn(|i| square[row][k + i].get()));
        for piece in unroll(0..PIECES) {
            let first = Swizzled::element(&to[piece][..], top + row, k);
            // SAFETY: the swizzle keeps eight elements together and aligned, and they are this thread's.
            unsafe { first.as_ptr().cast::<Vector<u32, 4>>().write(bytemuck::cast(pieces[piece])) };
        }
    }
}
