//! Which lane holds each element of a tile, and in which register.
//!
//! A product is the same under any order of `k` on which both operands agree. So where the hardware
//! counts `k` otherwise, these layouts still give each lane runs of [`RUN`], which it can load at once.

#![allow(dead_code, reason = "each platform uses its own few")]

use Digit::{Columns, Rows};

/// In an operand, so many registers in a row hold consecutive `k`.
pub const RUN: usize = 4;

/// One digit of a lane's or a register's number: how many values it has, and how far each moves.
#[derive(Clone, Copy)]
enum Digit {
    Rows(usize, usize),
    Columns(usize, usize),
}

const NONE: Digit = Rows(1, 1);

impl Digit {
    #[inline(always)]
    fn count(self) -> usize {
        let (Rows(count, _) | Columns(count, _)) = self;
        count
    }

    /// The rows and columns that the lowest digit of `number` moves by.
    #[inline(always)]
    fn offset(self, number: usize) -> (usize, usize) {
        match self {
            Rows(count, step) => (number % count * step, 0),
            Columns(count, step) => (0, number % count * step),
        }
    }

    /// This digit's value for an element.
    #[inline(always)]
    fn of(self, row: usize, column: usize) -> usize {
        match self {
            Rows(count, step) => row / step % count,
            Columns(count, step) => column / step % count,
        }
    }
}

/// The digits of both numbers, lowest first. Lanes beyond their digits hold copies.
#[derive(Clone, Copy)]
pub struct Layout {
    lane: [Digit; 2],
    register: [Digit; 3],
}

impl Layout {
    /// How many elements a lane holds.
    #[inline(always)]
    pub fn registers(&self) -> usize {
        let [low, middle, high] = self.register;
        low.count() * middle.count() * high.count()
    }

    /// The row and column of an element.
    #[inline(always)]
    pub fn position(&self, lane: usize, register: usize) -> (usize, usize) {
        let ([a, b], [c, d, e]) = (self.lane, self.register);
        let [a, b, c, d, e] = [
            a.offset(lane),
            b.offset(lane / a.count()),
            c.offset(register),
            d.offset(register / c.count()),
            e.offset(register / c.count() / d.count()),
        ];
        (a.0 + b.0 + c.0 + d.0 + e.0, a.1 + b.1 + c.1 + d.1 + e.1)
    }

    /// The first lane that holds an element.
    #[inline(always)]
    pub fn lane_of(&self, row: usize, column: usize) -> usize {
        let [low, high] = self.lane;
        low.of(row, column) + low.count() * high.of(row, column)
    }

    /// The register that holds an element.
    #[inline(always)]
    pub fn register_of(&self, row: usize, column: usize) -> usize {
        let [low, middle, high] = self.register;
        let upper = middle.of(row, column) + middle.count() * high.of(row, column);
        low.of(row, column) + low.count() * upper
    }
}

/// The layouts of one kind of matrix unit.
pub struct Layouts {
    /// Of A, and of the transpose of B.
    pub operand: Layout,
    pub accumulator: Layout,
}

/// `mma.sync`, with two results of 16 by 8 side by side.
pub const MMA_SYNC: Layouts = Layouts {
    operand: Layout {
        lane: [Columns(4, 4), Rows(8, 1)],
        register: [Columns(4, 1), Rows(2, 8), NONE],
    },
    accumulator: Layout {
        lane: [Columns(4, 2), Rows(8, 1)],
        register: [Columns(2, 1), Rows(2, 8), Columns(2, 8)],
    },
};

/// MFMA, with 64 lanes.
pub const CDNA: Layouts = Layouts {
    operand: Layout { lane: [Rows(16, 1), Columns(4, 4)], register: [Columns(4, 1), NONE, NONE] },
    accumulator: Layout { lane: [Columns(16, 1), Rows(4, 4)], register: [Rows(4, 1), NONE, NONE] },
};

/// WMMA on gfx11, where both halves of a wave hold the whole of each operand.
pub const RDNA3: Layouts = Layouts {
    operand: Layout { lane: [Rows(16, 1), NONE], register: [Columns(16, 1), NONE, NONE] },
    accumulator: Layout { lane: [Columns(16, 1), Rows(2, 1)], register: [Rows(8, 2), NONE, NONE] },
};

/// WMMA on gfx12.
pub const RDNA4: Layouts = Layouts {
    operand: Layout { lane: [Rows(16, 1), Columns(2, 8)], register: [Columns(8, 1), NONE, NONE] },
    accumulator: Layout { lane: [Columns(16, 1), Rows(2, 8)], register: [Rows(8, 1), NONE, NONE] },
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_element_has_a_holder_and_operands_come_in_runs() {
        for Layouts { operand, accumulator } in [MMA_SYNC, CDNA, RDNA3, RDNA4] {
            for (row, column) in (0..256).map(|i| (i / 16, i % 16)) {
                for layout in [operand, accumulator] {
                    let register = layout.register_of(row, column);
                    assert!(register < layout.registers());
                    assert_eq!(
                        layout.position(layout.lane_of(row, column), register),
                        (row, column)
                    );
                }
                let first = column - column % RUN;
                assert_eq!(operand.lane_of(row, column), operand.lane_of(row, first));
                assert_eq!(operand.register_of(row, column) % RUN, column % RUN);
            }
        }
    }
}
