use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::allocation::{self, Hold};
use crate::backend::Memory;
use crate::{Result, Slice, Stream, traced};

/// An array in device memory, made by [`Stream::upload`] or [`Stream::zeros`]. It dereferences to a
/// [`Slice`].
///
/// Any stream of its device may use it, and the uses take effect in the order of the calls. It may be
/// dropped at any time: the memory is freed once the work that uses it is over.
pub struct Buffer<T> {
    address: usize,
    len: usize,
    /// None if it takes no memory.
    hold: Option<Hold>,
    element: PhantomData<T>,
}

impl<T> Buffer<T> {
    /// # Safety
    /// `stream` must be the first to use the buffer, and must overwrite all of it.
    pub(crate) unsafe fn uninitialised(
        stream: &Stream,
        memory: Memory,
        len: usize,
    ) -> Result<Self> {
        let bytes = len as u128 * size_of::<T>() as u128;
        let create = || allocation::create(stream, memory, bytes, align_of::<T>());
        Ok(Self::holding((bytes > 0).then(create).transpose()?, len))
    }

    pub(crate) fn holding(hold: Option<Hold>, len: usize) -> Self {
        let address = hold.as_ref().map_or(align_of::<T>(), Hold::start);
        Self { address, len, hold, element: PhantomData }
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
        let _call = traced!("Buffer::drop", buffer = self);
        self.hold = None;
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
