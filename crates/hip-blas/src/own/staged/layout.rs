//! How the host divides a block's shared memory into panels.

use super::panel::{Step, Walk};
use super::{Divisor, Panel, THREADS, stored};
use crate::Op;
use crate::product::{Operand, Starts};

/// How an operand is cut into pieces.
#[derive(Clone, Copy)]
pub enum Cut {
    /// Each has the next so many matrices of the batch.
    Matrices(usize),
    /// Each has the next rows of the one matrix.
    Rows,
    /// Each has its next columns.
    Columns,
    /// Each has all of it.
    None,
}

/// Hands out a block's shared memory.
#[derive(Default)]
pub struct Layout {
    /// What is taken.
    pub bytes: usize,
}

impl Layout {
    /// The bytes that a matrix with these sides takes, if it is read in vectors of `width`.
    pub fn size<T>(operand: &Operand<T>, sides: [usize; 2], width: usize) -> usize {
        pitch(operand, sides, width) * stored(operand, sides)[1]
    }

    /// Takes room for a piece. No panel may have wider vectors than an earlier one.
    pub fn panel<T>(
        &mut self,
        operand: Operand<T>,
        cut: Cut,
        sides: [usize; 2],
        width: usize,
    ) -> Panel<T> {
        let cut =
            if let (Cut::Matrices(_), Some(0)) = (cut, operand.stride()) { Cut::None } else { cut };
        let (pitch, size) = (pitch(&operand, sides, width), Self::size(&operand, sides, width));
        let (matrices, step) = if let Cut::Matrices(count) = cut { (count, size) } else { (1, 0) };
        let ([len, lines], start) = (stored(&operand, sides), self.bytes);
        let covered = (THREADS / len).max(1);
        self.bytes += matrices * size;
        Panel {
            start: start as u32,
            pitch: pitch as u32,
            size: step as u32,
            len: Divisor::new(len),
            lines: Divisor::new(lines),
            matrices: matrices as u32,
            covered: Divisor::new(covered),
            walk: walk(&operand, cut, sides, covered, pitch),
            operand,
        }
    }
}

/// The bytes from one line to the next in shared memory.
fn pitch<T>(operand: &Operand<T>, sides: [usize; 2], width: usize) -> usize {
    let vectors = stored(operand, sides)[0].div_ceil(width);
    // Threads use the same place in several lines of a transposed factor, and of `c`, whose width is one.
    // One more vector spreads those over the banks.
    let would_collide = vectors.is_multiple_of(4) && (operand.op != Op::None || width == 1);
    (vectors + usize::from(would_collide)) * width * size_of::<T>()
}

fn walk<T>(
    operand: &Operand<T>,
    cut: Cut,
    sides: [usize; 2],
    covered: usize,
    pitch: usize,
) -> Option<Walk<T>> {
    let Starts::Strided(first, stride) = operand.starts else { return None };
    let ([len, lines], steps) = (stored(operand, sides), stored(operand, [1, operand.leading]));
    // A step that is never taken can be of any size.
    let advance = match cut {
        Cut::Matrices(2..) if stride != lines.wrapping_mul(operand.leading) => return None,
        Cut::Matrices(count) => count.wrapping_mul(stride),
        Cut::Rows => sides[0].wrapping_mul(steps[0]),
        Cut::Columns => sides[1].wrapping_mul(steps[1]),
        Cut::None => 0,
    };
    let along = Step(THREADS * size_of::<T>(), (THREADS * size_of::<T>()) as u32);
    let across =
        Step(operand.leading.wrapping_mul(covered * size_of::<T>()), (covered * pitch) as u32);
    // The inner loop is the longer.
    let is_along = len > THREADS * lines;
    let (outer, inner) = if is_along { (across, along) } else { (along, across) };
    Some(Walk { first, advance, outer, inner, is_along })
}
