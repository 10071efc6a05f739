//! How a kernel sees a buffer.
//!
//! A view that hands out `&mut` has its pattern in its type and its sizes from the host. If the kernel
//! chose them, two threads could choose differently and both own an element.

mod array;
mod chunks;
mod deal;
mod disjoint;
mod scatter;
mod tiles;

pub use array::Array;
pub use chunks::{BlockChunks, Chunks};
pub(crate) use deal::Deal;
pub use disjoint::{Disjoint, PerBlock, PerWarp};
pub use scatter::Scatter;
pub use tiles::{Disjoint2d, Tile, Tiles};

/// What the host says of a buffer that it has cut into rows. The last may be short.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Rows {
    pub width: usize,
    pub height: usize,
}

/// A kernel parameter that stands for a buffer cut into [`Rows`].
#[doc(hidden)]
pub trait FromRows<'s> {
    type Element: crate::Value;

    fn need(rows: Rows) -> crate::abi::Need;

    /// # Safety
    /// `rows` must just cover the buffer, and be the same for all threads.
    unsafe fn from_rows(buffer: Whole<'s, Self::Element>, rows: Rows) -> Self;
}

/// A buffer whose elements have yet to be dealt out.
#[doc(hidden)]
pub struct Whole<'a, T> {
    start: *mut T,
    len: usize,
    elements: std::marker::PhantomData<&'a mut T>,
}

impl<'a, T> Whole<'a, T> {
    fn new(start: *mut T, len: usize) -> Self {
        Self { start, len, elements: std::marker::PhantomData }
    }

    /// # Safety
    /// The range must be in bounds. It may then be dealt out once more.
    unsafe fn part(&self, first: usize, len: usize) -> Self {
        // SAFETY: the caller's duty.
        Self::new(unsafe { self.start.add(first) }, len)
    }

    /// # Safety
    /// The element must be in bounds, this thread's alone, and not taken before.
    unsafe fn take(&self, index: usize) -> &'a mut T {
        // SAFETY: the caller's duty.
        unsafe { &mut *self.start.add(index) }
    }
}

impl<'s, T: crate::Value> crate::abi::View<'s> for Whole<'s, T> {
    type Element = T;
    type Access = crate::abi::Exclusive;

    unsafe fn from_raw(start: *mut T, len: usize) -> Self {
        Self::new(start, len)
    }
}
