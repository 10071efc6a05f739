//! A block's piece of an operand, in shared memory, and the copies to and from there.
//!
//! It lies there as it does in global memory, but for padding, so neighbouring threads copy neighbouring
//! elements whatever the transposes. A line is a stored column.

use hip::prelude::*;
use hip::{DevicePtr, opaque, unroll, unroll_by};

use super::{Divisor, THREADS, slot_at, stored};
use crate::product::Operand;
use crate::{Op, Scalar};

/// One of the pieces that an operand is cut into. The last may have fewer matrices, rows or columns.
#[derive(Clone, Copy)]
pub struct Piece {
    pub index: usize,
    pub matrices: u32,
    pub sides: [u32; 2],
}

/// Where a block keeps its pieces of an operand. A [`Layout`](super::Layout) makes it.
#[derive(Clone, Copy)]
pub struct Panel<T> {
    pub(super) operand: Operand<T>,
    /// In bytes of shared memory: its start, and the steps from line to line and from matrix to matrix.
    pub(super) start: u32,
    pub(super) pitch: u32,
    pub(super) size: u32,
    /// Of a whole piece: the elements of a line, the lines of a matrix, and the matrices.
    pub(super) len: Divisor,
    pub(super) lines: Divisor,
    pub(super) matrices: u32,
    /// The lines that the block's threads cover at once.
    pub(super) covered: Divisor,
    /// `None` if the lines of a piece are not evenly spaced, or the host cannot tell.
    pub(super) walk: Option<Walk<T>>,
}

/// Two nested loops that take a thread through its elements, with only additions.
#[derive(Clone, Copy)]
pub(super) struct Walk<T> {
    /// The first piece, and the elements from each to the next.
    pub first: DevicePtr<T>,
    pub advance: usize,
    pub outer: Step,
    pub inner: Step,
    /// Whether the inner loop goes along a line, and not across the lines.
    pub is_along: bool,
}

/// So many bytes in global memory, and in shared memory.
#[derive(Clone, Copy)]
pub(super) struct Step(pub usize, pub u32);

/// An element's places in global and in shared memory.
type Places<T> = (*mut T, *const Slot<T>);

impl<T: Scalar> Panel<T> {
    /// Whether its lines are rows.
    #[inline(always)]
    pub fn is_transposed(&self) -> bool {
        self.operand.op != Op::None
    }

    /// Where a matrix of the piece starts, and the steps to the next row and the next column, in bytes.
    #[inline(always)]
    pub fn matrix(&self, index: u32) -> (u32, [u32; 2]) {
        (self.start + index * self.size, stored(&self.operand, [size_of::<T>() as u32, self.pitch]))
    }

    /// Starts to copy a piece in.
    ///
    /// # Safety
    /// The operand must have the piece, and the block the layout's shared memory. As for [`hip::fetch`], a
    /// barrier must follow.
    #[inline(always)]
    pub unsafe fn fetch(&self, piece: Piece) {
        // SAFETY: the caller's duty.
        unsafe { self.visit(piece, |(place, slot)| hip::fetch(place, &*slot)) }
    }

    /// Copies a piece out.
    ///
    /// # Safety
    /// As for [`fetch`](Self::fetch), and the piece must be this block's alone.
    #[inline(always)]
    pub unsafe fn store(&self, piece: Piece) {
        // SAFETY: the caller's duty.
        unsafe { self.visit(piece, |(place, slot)| place.write((*slot).get())) }
    }

    /// Calls `copy` for each of this thread's elements.
    #[inline(always)]
    unsafe fn visit(&self, piece: Piece, copy: impl Fn(Places<T>)) {
        let [len, lines] = stored(&self.operand, piece.sides);
        let (line, offset) = self.len.divide(thread_idx().x as u32);
        let covered = self.covered.value;
        if line >= covered || offset >= len {
            return;
        }
        let lines = (piece.matrices.min(self.matrices) - 1) * self.lines.value + lines;
        let across = self.covered.divide(lines + covered - 1 - line).0;
        let place = |start: *mut T, line: u32| {
            start.wrapping_add(line as usize * self.operand.leading + offset as usize)
        };
        let slot = |line| slot_at(self.start + line * self.pitch + offset * size_of::<T>() as u32);

        if let Some(Walk { first, advance, outer, inner, is_along }) = self.walk {
            let along = (len - offset - 1) / THREADS as u32 + 1;
            let (runs, count) = if is_along { (across, along) } else { (along, across) };
            let mut places =
                (place(first.get().wrapping_add(piece.index * advance), line), slot(line));
            for _ in unroll_by::<1, _>(0..runs) {
                inner.repeat(count, places, &copy);
                places = outer.take(places);
            }
        } else {
            // These are small matrices of a batch, so the threads cover whole lines.
            for turn in unroll_by::<1, _>(0..across) {
                let line = line + turn * covered;
                let (matrix, own_line) = self.lines.divide(line);
                let index = piece.index * self.matrices as usize + matrix as usize;
                // SAFETY: the caller's duty.
                copy((
                    place(unsafe { self.operand.matrix(index) }.start.get(), own_line),
                    slot(line),
                ));
            }
        }
    }
}

impl Step {
    #[inline(always)]
    fn take<T>(self, (place, slot): Places<T>) -> Places<T> {
        // If it saw the step, the optimiser would give each copy in an unrolled loop a counter of its own.
        (place.wrapping_byte_add(self.0), slot.wrapping_byte_add(opaque(self.1) as usize))
    }

    /// Calls `copy` for `count` elements that are this far apart.
    #[inline(always)]
    fn repeat<T>(self, count: u32, mut places: Places<T>, copy: impl Fn(Places<T>)) {
        let mut copy_next = |count: u32| {
            for _ in unroll(0..count) {
                copy(places);
                places = self.take(places);
            }
        };
        for _ in unroll_by::<1, _>(0..count / 4) {
            copy_next(4);
        }
        if count & 2 != 0 {
            copy_next(2);
        }
        if count & 1 != 0 {
            copy_next(1);
        }
    }
}
