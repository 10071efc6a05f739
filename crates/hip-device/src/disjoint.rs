use std::marker::PhantomData;

use crate::{global_id, global_size, target};

/// A kernel parameter: a buffer whose elements are dealt out to the threads, each to exactly one.
///
/// Iterating yields the index of each element that this thread owns, and the element. Thread
/// [`global_id`] owns that index and every [`global_size`]th one after it, so any launch shape covers
/// the buffer. The host passes `&mut buffer`.
pub struct Disjoint<'a, T> {
    start: *mut T,
    len: usize,
    next: usize,
    stride: usize,
    elements: PhantomData<&'a mut T>,
}

impl<T> Disjoint<'_, T> {
    /// # Safety
    /// The elements must be valid for the view's life, and reached only through one view a thread.
    #[inline]
    pub(crate) unsafe fn new(start: *mut T, len: usize) -> Self {
        // With a thread for each element, a stride past any length makes a loop over them an `if`.
        let stride = if target::is_flat() { 1 << 48 } else { global_size() };
        Self { start, len, next: global_id(), stride, elements: PhantomData }
    }

    /// The number of elements in the whole buffer.
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether the whole buffer is empty.
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl<'a, T> Iterator for Disjoint<'a, T> {
    type Item = (usize, &'a mut T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let index = self.next;
        if index >= self.len {
            return None;
        }
        // SAFETY: the runtime keeps lengths and launches below 2^63, so the sum fits. The element is in
        // bounds, no other thread has an index equal to it modulo the stride, and `next` has passed it.
        unsafe {
            self.next = index.unchecked_add(self.stride);
            Some((index, &mut *self.start.add(index)))
        }
    }
}
