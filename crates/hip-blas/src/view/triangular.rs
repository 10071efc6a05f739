//! Half of a square matrix.

use std::fmt;

use hip::Slice;

use super::{Memory, View};
use crate::{Diagonal, Element, Triangle};

/// A triangle of a square matrix, made by [`lower`](View::lower) or [`upper`](View::upper).
///
/// A routine takes the other half to be zero or a mirror image, and neither writes it nor depends on it.
#[derive(Clone, Copy)]
pub struct Triangular<M> {
    pub(crate) matrix: View<M, 2>,
    pub(crate) triangle: Triangle,
    pub(crate) diagonal: Diagonal,
}

impl<M: Memory> View<M, 2> {
    /// The diagonal and what is below it.
    pub fn lower(self) -> Triangular<M> {
        self.triangle(Triangle::Lower)
    }

    /// The diagonal and what is above it.
    pub fn upper(self) -> Triangular<M> {
        self.triangle(Triangle::Upper)
    }

    /// Either triangle.
    pub fn triangle(self, triangle: Triangle) -> Triangular<M> {
        Triangular { matrix: self, triangle, diagonal: Diagonal::Stored }
    }
}

impl<M: Memory> Triangular<M> {
    /// The transpose, which is the other triangle of the transposed matrix.
    pub fn t(self) -> Self {
        Self { matrix: self.matrix.t(), triangle: self.triangle.other(), ..self }
    }

    pub(crate) fn t_if(self, condition: bool) -> Self {
        if condition { self.t() } else { self }
    }
}

impl<T: Element> Triangular<&Slice<T>> {
    /// The conjugate transpose.
    pub fn adjoint(self) -> Self {
        Self { matrix: self.matrix.conj(), ..self }.t()
    }

    /// With ones on the diagonal, whatever is stored there. Only triangular routines take this.
    pub fn unit(self) -> Self {
        Self { diagonal: Diagonal::Unit, ..self }
    }
}

impl<M: Memory> fmt::Debug for Triangular<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ({:?} diagonal) of {:?}", self.triangle, self.diagonal, self.matrix)
    }
}
