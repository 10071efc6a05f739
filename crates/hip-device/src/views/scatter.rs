use std::ops::Deref;

use crate::Slot;

/// A kernel parameter: a buffer in which any thread may read or write any element.
///
/// It is a slice of [`Slot`]s: `out[i].set(x)`, `bins[k].atomic_add(1)`. The host passes `&mut buffer`.
pub struct Scatter<'a, T>(&'a [Slot<T>]);

impl<T> Scatter<'_, T> {
    /// # Safety
    /// The elements must be valid for the view's life, and reached only through slots.
    pub(crate) unsafe fn new(start: *mut T, len: usize) -> Self {
        // SAFETY: the caller's duty, and `Slot` is transparent.
        Self(unsafe { std::slice::from_raw_parts(start.cast(), len) })
    }
}

impl<T> Deref for Scatter<'_, T> {
    type Target = [Slot<T>];

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl<T> Clone for Scatter<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Scatter<'_, T> {}
