use super::Whole;
use super::deal::Deal;
use crate::abi::{Exclusive, Need, View};
use crate::{Value, block, warp};

/// A kernel parameter: a buffer whose elements are dealt out to the threads, each to exactly one.
///
/// Iterating yields the index of each element that this thread owns, and the element. Thread
/// [`global_id`](crate::global_id) owns that index and every [`global_size`](crate::global_size)th one
/// after it, so any launch shape covers the buffer. The host passes `&mut buffer`.
pub struct Disjoint<'a, T> {
    buffer: Whole<'a, T>,
    indices: Deal,
}

impl<'a, T> Disjoint<'a, T> {
    /// # Safety
    /// `indices` must end at the buffer's length, and no other thread may have any of them.
    #[inline]
    pub(super) unsafe fn new(buffer: Whole<'a, T>, indices: Deal) -> Self {
        Self { buffer, indices }
    }

    /// The number of elements, those of other threads included.
    pub const fn len(&self) -> usize {
        self.buffer.len
    }

    /// Whether no thread has an element.
    pub const fn is_empty(&self) -> bool {
        self.buffer.len == 0
    }
}

impl<'s, T: Value> View<'s> for Disjoint<'s, T> {
    type Element = T;
    type Access = Exclusive;

    #[inline]
    fn need(len: usize) -> Need {
        Need { threads: len, ..Need::default() }
    }

    #[inline]
    unsafe fn from_raw(start: *mut T, len: usize) -> Self {
        // SAFETY: each thread has its own seat.
        unsafe { Self::new(Whole::new(start, len), Deal::to_threads(len).needed()) }
    }
}

impl<'a, T> Iterator for Disjoint<'a, T> {
    type Item = (usize, &'a mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: promised to `new`, and no index comes twice.
        self.indices.next().map(|index| (index, unsafe { self.buffer.take(index) }))
    }
}

macro_rules! for_groups {
    ($($(#[$documentation:meta])* $view:ident: $deal:ident, $rank:expr;)*) => {$(
        $(#[$documentation])*
        pub struct $view<'a, T>(Disjoint<'a, T>);

        impl<T> $view<'_, T> {
            /// Writes the group's result, if this is its first thread and it has an element.
            #[inline]
            pub fn set(mut self, value: T) {
                if let Some((_, element)) = self.next() {
                    *element = value;
                }
            }
        }

        impl<'s, T: Value> View<'s> for $view<'s, T> {
            type Element = T;
            type Access = Exclusive;

            #[inline]
            unsafe fn from_raw(start: *mut T, len: usize) -> Self {
                // SAFETY: each group has its own seat, and one thread takes it.
                Self(unsafe { Disjoint::new(Whole::new(start, len), Deal::$deal(len).only_if($rank == 0)) })
            }
        }

        impl<'a, T> Iterator for $view<'a, T> {
            type Item = (usize, &'a mut T);

            #[inline]
            fn next(&mut self) -> Option<Self::Item> {
                self.0.next()
            }
        }
    )*};
}

for_groups! {
    /// A kernel parameter: one result for each block. It is a [`Disjoint`] that is dealt out to the first
    /// threads of the blocks.
    PerBlock: to_blocks, block::rank();
    /// A kernel parameter: one result for each warp. It is a [`Disjoint`] that is dealt out to the first
    /// lanes of the warps.
    PerWarp: to_warps, warp::lane();
}
