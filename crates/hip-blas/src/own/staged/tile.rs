//! A thread's `R` by `R` elements of a product, in registers.
//!
//! Both factors are panels with `k` along their columns: `a`, and the transpose of `b`. A thread reads
//! vectors of `V` along their lines, so a transpose only changes which register is which.

use std::array;

use hip::prelude::*;
use hip::{Vector, arch, opaque, unroll, unroll_by};

use super::{Divisor, Packed, Panel, slot_at};
use crate::Scalar;

/// How products are cut into tiles.
#[derive(Clone, Copy)]
pub struct Tiling {
    /// The tiles down a product, and the pairs of tiles across it.
    down: Divisor,
    across: Divisor,
    /// 1 if two neighbouring threads have the same rows, which halves the cost of reading them. If the tiles
    /// across are odd it is 0, and a pair is one tile.
    pairing: u32,
}

impl Tiling {
    pub fn new(sides: [usize; 2], side: usize) -> Self {
        let [down, across] = sides.map(|len| len.div_ceil(side));
        let pairing = u32::from(across.is_multiple_of(2));
        Self { down: Divisor::new(down), across: Divisor::new(across >> pairing), pairing }
    }

    /// The tiles of one product.
    #[inline(always)]
    pub fn len(&self) -> u32 {
        (self.down.value * self.across.value) << self.pairing
    }

    /// The number of the product that has the `index`th tile, and that tile.
    #[inline(always)]
    pub fn tile<T: Packed<V>, const R: usize, const V: usize>(
        &self,
        index: u32,
        factors: [&Panel<T>; 2],
    ) -> (u32, Tile<R, V>) {
        let (rest, row) = self.down.divide(index >> self.pairing);
        let (product, pair) = self.across.divide(rest);
        let column = (pair << self.pairing) + (index & self.pairing);
        // Neighbouring tiles take neighbouring lines or vectors, which lie in different banks.
        let spread = |factor: &Panel<T>, tile: u32, tiles: u32| {
            let (first, step) =
                if factor.is_transposed() { (tile, tiles) } else { (tile * V as u32, 1) };
            array::from_fn(|i| first + (i % V) as u32 * step + (i / V * V) as u32 * tiles)
        };
        let rows = spread(factors[0], row, self.down.value);
        let columns = spread(factors[1], column, self.across.value << self.pairing);
        (product, Tile { rows, columns })
    }
}

/// A thread's rows and columns. Some may be past the product's edge.
pub struct Tile<const R: usize, const V: usize> {
    rows: [u32; R],
    columns: [u32; R],
}

impl<const R: usize, const V: usize> Tile<R, V> {
    /// Sums the products of a matrix of each panel, over `V` values of `k` from `first` and from every
    /// `step`th after it.
    ///
    /// # Safety
    /// The panels must hold these matrices, of these sizes, and be laid out for vectors of `V`, which must
    /// divide `first` and `step`.
    #[inline(always)]
    pub unsafe fn multiply<T: Packed<V>>(
        &self,
        [a, b]: [&Panel<T>; 2],
        matrix: u32,
        [m, n, k]: [u32; 3],
        [first, step]: [u32; 2],
    ) -> [[T; R]; R] {
        let (left, right) =
            (Reader::new(a, matrix, self.rows, m), Reader::new(b, matrix, self.columns, n));
        let mut sum = Sum { a: left, b: right, sums: [[T::zero(); R]; R], depth: first };
        // SAFETY: the caller's duty.
        unsafe {
            match (a.is_transposed(), b.is_transposed()) {
                (false, false) => sum.add_vectors::<V, false, false>(k, step),
                (false, true) => sum.add_vectors::<V, false, true>(k, step),
                (true, false) => sum.add_vectors::<V, true, false>(k, step),
                (true, true) => sum.add_vectors::<V, true, true>(k, step),
            }
            for depth in unroll_by::<1, _>(sum.depth..k) {
                let depth = opaque(depth);
                sum.add(sum.a.column(depth), sum.b.column(depth));
            }
        }
        sum.sums
    }

    /// Calls `take` with the slot and the sum of each element within `m` by `n`, in a matrix that starts so
    /// many bytes into shared memory and has these steps.
    ///
    /// # Safety
    /// The block must have that memory.
    #[inline(always)]
    pub unsafe fn each<T: Scalar>(
        &self,
        sums: [[T; R]; R],
        [m, n]: [u32; 2],
        (start, [down, across]): (u32, [u32; 2]),
        take: impl Fn(&Slot<T>, T),
    ) {
        // Tests that two calls shared would have to be kept in registers.
        let [m, n] = [m, n].map(opaque);
        let rows = self.rows.map(|row| (row < m, start + row * down));
        let columns = self.columns.map(|column| (column < n, column * across));
        for i in unroll(0..R) {
            for j in unroll(0..R) {
                if rows[i].0 & columns[j].0 {
                    // SAFETY: the element is in the matrix.
                    take(unsafe { &*slot_at(rows[i].1 + columns[j].1) }, sums[i][j]);
                }
            }
        }
    }
}

/// A tile's sums so far.
struct Sum<T, const R: usize> {
    a: Reader<R>,
    b: Reader<R>,
    sums: [[T; R]; R],
    /// The next value of `k`.
    depth: u32,
}

impl<T: Scalar, const R: usize> Sum<T, R> {
    #[inline(always)]
    fn add(&mut self, a: [T; R], b: [T; R]) {
        for i in unroll(0..R) {
            for j in unroll(0..R) {
                self.sums[i][j] = self.sums[i][j].add_product(a[i], b[j]);
            }
        }
    }

    /// Goes on while `V` values of `k` are left. `A` and `B` say which panels are transposed.
    ///
    /// # Safety
    /// As [`Tile::multiply`].
    #[inline(always)]
    unsafe fn add_vectors<const V: usize, const A: bool, const B: bool>(
        &mut self,
        k: u32,
        step: u32,
    ) where
        T: Packed<V>,
    {
        for _ in unroll_by::<1, _>(std::iter::repeat(())) {
            if self.depth + V as u32 > k {
                break;
            }
            // One counter then serves all the addresses.
            let depth = opaque(self.depth);
            // SAFETY: the caller's duty.
            let (a, b) =
                unsafe { (self.a.columns::<T, V, A>(depth), self.b.columns::<T, V, B>(depth)) };
            for column in unroll(0..V) {
                self.add(a[column], b[column]);
            }
            self.depth += step;
        }
    }
}

/// A tile's rows of one factor. The last row stands in for those past it.
struct Reader<const R: usize> {
    /// Where each starts, and the step from one column to the next, in bytes.
    rows: [u32; R],
    step: u32,
}

impl<const R: usize> Reader<R> {
    #[inline(always)]
    fn new<T: Scalar>(panel: &Panel<T>, matrix: u32, rows: [u32; R], len: u32) -> Self {
        let (start, [down, step]) = panel.matrix(matrix);
        Self { rows: rows.map(|row| start + row.min(len - 1) * down), step }
    }

    /// # Safety
    /// The matrix must have this column.
    #[inline(always)]
    unsafe fn column<T: Scalar>(&self, column: u32) -> [T; R] {
        // SAFETY: the caller's duty.
        self.rows.map(|row| unsafe { (*slot_at(row + column * self.step)).get() })
    }

    /// Reads `V` columns, as vectors. Rows past the matrix's edge get unspecified values.
    ///
    /// # Safety
    /// The matrix must have them, and `V` must divide the number of the first.
    #[inline(always)]
    unsafe fn columns<T: Packed<V>, const V: usize, const TRANSPOSED: bool>(
        &self,
        first: u32,
    ) -> [[T; R]; V] {
        if arch::is_cpu() {
            // The checked mode would report a vector that reaches into the padding.
            // SAFETY: the caller's duty.
            return array::from_fn(|column| unsafe { self.column(first + column as u32) });
        }
        let mut values = [[T::zero(); R]; V];
        for i in unroll(0..R) {
            let (column, row) = (i % V, i / V * V);
            let bytes = if TRANSPOSED {
                self.rows[i] + first * size_of::<T>() as u32
            } else {
                // A stand-in may lie within a vector.
                let start = self.rows[row] & !(size_of::<[T; V]>() as u32 - 1);
                start + (first + column as u32) * self.step
            };
            // SAFETY: the vector starts in the matrix, whose lines are whole aligned vectors.
            let vector = unsafe { (*slot_at::<T>(bytes).cast::<Slot<Vector<T, V>>>()).get() };
            for lane in unroll(0..V) {
                let (column, row) = if TRANSPOSED { (lane, i) } else { (column, row + lane) };
                values[column][row] = vector[lane];
            }
        }
        values
    }
}
