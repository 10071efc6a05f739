//! Buffers that the host has cut up for a kernel's threads.

use hip_device::Rows;

use crate::Slice;

/// What the host passes for a `Chunks` or a `BlockChunks`: see [`Slice::chunks_mut`].
pub struct ChunksMut<'a, T>(&'a mut Slice<T>, Rows);

/// What the host passes for a `Disjoint2d` or a `Tiles`: see [`Slice::rows_mut`].
pub struct RowsMut<'a, T>(ChunksMut<'a, T>);

impl<T> Slice<T> {
    /// Cuts the slice into chunks of `len` elements, of which the last may be short.
    ///
    /// # Panics
    /// If `len` is zero and the slice is not empty.
    #[track_caller]
    pub fn chunks_mut(&mut self, len: usize) -> ChunksMut<'_, T> {
        assert!(
            len > 0 || self.is_empty(),
            "cannot cut {} elements into pieces of none",
            self.len()
        );
        let rows = Rows { width: len.min(self.len()), height: self.len().div_ceil(len.max(1)) };
        ChunksMut(self, rows)
    }

    /// Sees the slice as a row-major matrix.
    ///
    /// # Panics
    /// If it is not a whole number of rows.
    #[track_caller]
    pub fn rows_mut(&mut self, columns: usize) -> RowsMut<'_, T> {
        assert!(
            self.len().is_multiple_of(columns),
            "{} elements are not whole rows of {columns}",
            self.len()
        );
        RowsMut(self.chunks_mut(columns))
    }
}

impl<'a, T> ChunksMut<'a, T> {
    #[doc(hidden)]
    pub fn into_parts(self) -> (&'a mut Slice<T>, Rows) {
        (self.0, self.1)
    }
}

impl<'a, T> RowsMut<'a, T> {
    #[doc(hidden)]
    pub fn into_parts(self) -> (&'a mut Slice<T>, Rows) {
        self.0.into_parts()
    }
}
