//! A matrix in host memory, with any strides.

use gemm::Parallelism;

use crate::{Op, Scalar};

/// Whoever makes one promises that its elements are valid while it is used, and can be written if it is.
#[derive(Clone, Copy)]
pub struct Grid<T> {
    start: *mut T,
    pub rows: usize,
    pub columns: usize,
    /// The elements from one row to the next, and from one column to the next.
    steps: [isize; 2],
    is_conjugated: bool,
}

impl<T: Copy> Grid<T> {
    /// A column-major matrix, which has so many rows and columns after `op`.
    pub unsafe fn new(
        op: Op,
        rows: usize,
        columns: usize,
        start: *const T,
        leading: usize,
    ) -> Self {
        let steps = if op == Op::None { [1, leading as isize] } else { [leading as isize, 1] };
        Self { start: start.cast_mut(), rows, columns, steps, is_conjugated: op == Op::Adjoint }
    }

    /// A vector from its lowest address, as a column.
    pub unsafe fn vector(len: usize, lowest: *const T, increment: isize) -> Self {
        let step = increment.unsigned_abs();
        let forwards = Self::new(Op::Transpose, len, 1, lowest, step);
        if increment < 0 { forwards.upside_down() } else { forwards }
    }

    pub fn t(self) -> Self {
        let steps = [self.steps[1], self.steps[0]];
        Self { rows: self.columns, columns: self.rows, steps, ..self }
    }

    pub fn conj_if(self, condition: bool) -> Self {
        Self { is_conjugated: self.is_conjugated ^ condition, ..self }
    }

    pub fn upside_down(self) -> Self {
        let start = self.place(self.rows.saturating_sub(1), 0);
        Self { start, steps: [-self.steps[0], self.steps[1]], ..self }
    }

    /// The upper half and the lower.
    pub fn halves(self) -> [Self; 2] {
        let upper = self.rows / 2;
        let lower = Self { start: self.place(upper, 0), rows: self.rows - upper, ..self };
        [Self { rows: upper, ..self }, lower]
    }

    /// The upper left, lower left and lower right quarters.
    pub fn lower_quarters(self) -> [Self; 3] {
        let [[upper, lower], [_, right]] = self.t().halves().map(|half| half.t().halves());
        [upper, lower, right]
    }

    /// The element as it is stored.
    #[inline(always)]
    pub fn read(self, row: usize, column: usize) -> T {
        debug_assert!(row < self.rows && column < self.columns);
        // SAFETY: the maker's promise.
        unsafe { self.place(row, column).read() }
    }

    #[inline(always)]
    pub fn set(self, row: usize, column: usize, value: T) {
        debug_assert!(row < self.rows && column < self.columns);
        // SAFETY: the maker's promise.
        unsafe { self.place(row, column).write(value) }
    }

    /// Sets each element from its row and its column.
    #[inline(always)]
    pub fn fill(self, value: impl Fn(usize, usize) -> T) {
        for column in 0..self.columns {
            (0..self.rows).for_each(|row| self.set(row, column, value(row, column)));
        }
    }

    #[inline(always)]
    fn place(self, row: usize, column: usize) -> *mut T {
        self.start.wrapping_offset(row as isize * self.steps[0] + column as isize * self.steps[1])
    }
}

impl<T: Scalar> Grid<T> {
    #[inline(always)]
    pub fn get(self, row: usize, column: usize) -> T {
        let element = self.read(row, column);
        if self.is_conjugated { element.conj() } else { element }
    }

    /// An element times a factor. If that is 0, the element is not read.
    #[inline(always)]
    pub fn term(self, factor: T, row: usize, column: usize) -> T {
        if factor.is_zero() { factor } else { factor * self.get(row, column) }
    }

    pub fn scale(self, factor: T) {
        if !factor.is_one() {
            self.fill(|row, column| self.term(factor, row, column));
        }
    }

    /// `self = alpha * a * b + beta * self`.
    #[rustfmt::skip]
    pub fn multiply(self, alpha: T, a: Self, b: Self, beta: T) {
        if [self.rows, self.columns, a.columns].contains(&0) || alpha.is_zero() {
            return self.scale(beta);
        }
        // SAFETY: the makers' promises. The crate calls its factors the other way round.
        unsafe {
            gemm::gemm(
                self.rows, self.columns, a.columns,
                self.start, self.steps[1], self.steps[0], !beta.is_zero(),
                a.start, a.steps[1], a.steps[0],
                b.start, b.steps[1], b.steps[0],
                beta, alpha, false, a.is_conjugated, b.is_conjugated, Parallelism::Rayon(0),
            );
        }
    }
}
