//! Where a tile's elements lie in memory.

use bytemuck::Pod;
use half::{bf16, f16};

use super::SIZE;
use crate::{Slot, word};

/// How a tile lies in a slice, at whose first element it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Each row is contiguous, and starts so many elements after the last.
    RowMajor(usize),
    /// Each column is contiguous, and starts so many elements after the last.
    ColumnMajor(usize),
}

impl Order {
    #[inline(always)]
    pub(super) fn stride(self) -> usize {
        let (Self::RowMajor(stride) | Self::ColumnMajor(stride)) = self;
        stride
    }

    /// Panics unless every [`index`](Self::index) is below `len`.
    #[inline(always)]
    #[track_caller]
    pub(super) fn check(self, len: usize) {
        let stride = self.stride();
        // The first test keeps the second from overflowing.
        let fits = stride <= usize::MAX / SIZE && stride * (SIZE - 1) + SIZE <= len;
        assert!(fits, "a 16 by 16 tile with a stride of {stride} does not fit in {len} elements");
    }

    #[inline(always)]
    pub(super) fn index(self, (row, column): (usize, usize)) -> usize {
        match self {
            Self::RowMajor(stride) => row.wrapping_mul(stride).wrapping_add(column),
            Self::ColumnMajor(stride) => column.wrapping_mul(stride).wrapping_add(row),
        }
    }
}

/// An element of a slice from which a tile of `T` can be loaded: a `T`, or a [`Slot`] of one.
pub trait Source<T>: sealed::Source {}

pub(super) mod sealed {
    pub trait Source {
        /// # Safety
        /// `place` must be aligned for a `V`, which must lie within a borrowed slice.
        unsafe fn read<V: bytemuck::Pod>(place: *const Self) -> V;
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Source<$number> for $number {}

        impl sealed::Source for $number {
            #[inline(always)]
            unsafe fn read<V: Pod>(place: *const Self) -> V {
                // SAFETY: the caller's duty.
                unsafe { place.cast::<V>().read() }
            }
        }
    )*};
}

numbers!(f16, bf16, f32);

impl<T: Pod> Source<T> for Slot<T> {}

impl<T: Pod> sealed::Source for Slot<T> {
    #[inline(always)]
    unsafe fn read<V: Pod>(place: *const Self) -> V {
        // SAFETY: the caller's duty, and only slots point here.
        unsafe { word::load(place.cast::<V>().cast_mut()) }
    }
}
