use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::Slot;

const ROWS: usize = 8;
const ROW_BYTES: usize = 128;
/// The swizzle moves pieces of this size.
const PIECE_BYTES: usize = 16;

/// Eight rows of 128 bytes in shared memory, shuffled so that reading a column meets no bank twice.
///
/// A slice of them is a tile as a [`TensorMap`](super::TensorMap) copies it and [`wgmma`](super::wgmma)
/// reads it: `[Swizzled<bf16>; 16]` has 128 rows and 64 columns.
#[derive(Clone, Copy)]
#[repr(C, align(1024))]
pub struct Swizzled<T>([[u8; ROW_BYTES]; ROWS], PhantomData<T>);

// SAFETY: it holds only bytes.
unsafe impl<T: Pod> Zeroable for Swizzled<T> {}
// SAFETY: likewise, and they fill its alignment.
unsafe impl<T: Pod> Pod for Swizzled<T> {}

impl<T: Pod> Swizzled<T> {
    /// The number of rows in one.
    pub const ROWS: usize = ROWS;

    /// The number of elements in a row.
    pub const COLUMNS: usize = {
        assert!(PIECE_BYTES.is_multiple_of(size_of::<T>()), "an element must divide 16 bytes");
        ROW_BYTES / size_of::<T>()
    };

    /// One element of a tile, for ordinary reads and writes.
    ///
    /// # Panics
    /// If the row or the column is outside the tile.
    #[inline(always)]
    #[track_caller]
    pub fn element(tile: &[Slot<Self>], row: usize, column: usize) -> &Slot<T> {
        let (rows, columns) = (tile.len() * ROWS, Self::COLUMNS);
        assert!(
            row < rows && column < columns,
            "({row}, {column}) is outside a tile of {rows} rows and {columns} columns"
        );
        let byte = row * ROW_BYTES + ((column * size_of::<T>()) ^ (row % ROWS * PIECE_BYTES));
        // SAFETY: the swizzle keeps an element whole, aligned and in its row.
        unsafe { &*tile.as_ptr().byte_add(byte).cast() }
    }
}
