use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::allocation;
use crate::{Result, Slice, Stream};

/// An array in device memory, made by [`Stream::upload`] or [`Stream::zeros`]. It dereferences to a
/// [`Slice`].
///
/// Any stream of its device may use it, and the uses take effect in the order of the calls. It may be
/// dropped at any time: the memory is freed once the work that uses it is over.
pub struct Buffer<T> {
    address: usize,
    len: usize,
    element: PhantomData<T>,
}

impl<T> Buffer<T> {
    /// # Safety
    /// `stream` must be the first to use the buffer, and must overwrite all of it.
    pub(crate) unsafe fn uninitialised(stream: &Stream, len: usize) -> Result<Self> {
        let address = match len as u128 * size_of::<T>() as u128 {
            0 => align_of::<T>(),
            bytes => allocation::create(stream, bytes, align_of::<T>())?,
        };
        Ok(Self { address, len, element: PhantomData })
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        // SAFETY: the buffer owns the elements, and is borrowed as they are.
        unsafe { &*Slice::from_raw_parts(self.address, self.len) }
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        // SAFETY: the buffer owns the elements, and is borrowed as they are.
        unsafe { &mut *Slice::from_raw_parts(self.address, self.len) }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if self.bytes() > 0 {
            allocation::release(self.address);
        }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
