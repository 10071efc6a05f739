//! The choices that BLAS writes as letters.

use crate::Op;

/// Where the square matrix stands in a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// `a * b`.
    Left,
    /// `b * a`.
    Right,
}

/// The half of a square matrix that a routine uses, with the diagonal. The other is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    /// Where the row is at least the column.
    Lower,
    /// Where the row is at most the column.
    Upper,
}

/// The diagonal of a triangular matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonal {
    /// It is in memory.
    Stored,
    /// It is all ones, whatever the memory holds.
    Unit,
}

impl Side {
    pub(crate) fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }

    /// The size of the square matrix beside one of `m` rows and `n` columns.
    pub(crate) fn order(self, m: usize, n: usize) -> usize {
        if self == Self::Left { m } else { n }
    }
}

impl Triangle {
    pub(crate) fn other(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    /// Where this triangle of a matrix is after `op`, and also where it was before.
    pub(crate) fn after(self, op: Op) -> Self {
        if op == Op::None { self } else { self.other() }
    }
}
