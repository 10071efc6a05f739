use std::cell::UnsafeCell;
use std::ops::Deref;

use bytemuck::Pod;

use crate::{Atomic, word};

/// A place in shared or global memory that any thread may read and write.
///
/// Threads that race on a slot read an unspecified value, never an invalid one, which is why it holds
/// only plain data. A [`barrier`](crate::barrier) orders the accesses of one block. A slot of an array
/// is an array of slots: `tile[y][x].set(1.0)`.
#[repr(transparent)]
pub struct Slot<T>(UnsafeCell<T>);

impl<T> Slot<T> {
    /// The slot's address.
    #[inline]
    pub const fn as_ptr(&self) -> *mut T {
        self.0.get()
    }
}

impl<T: Pod> Slot<T> {
    /// Reads the slot.
    #[inline(always)]
    pub fn get(&self) -> T {
        // SAFETY: a reference is valid and aligned, and only slots point here.
        unsafe { word::load(self.as_ptr()) }
    }

    /// Writes the slot.
    #[inline(always)]
    pub fn set(&self, value: T) {
        // SAFETY: as in `get`.
        unsafe { word::store(self.as_ptr(), value) }
    }
}

impl<T: Atomic> Slot<T> {
    /// Adds `value` in one step that no thread of the device can split, and returns the old value.
    ///
    /// It orders no other access. Integers wrap.
    #[inline]
    pub fn atomic_add(&self, value: T) -> T {
        // SAFETY: as in `get`.
        unsafe { T::atomic_add(self.as_ptr(), value) }
    }
}

impl<T, const N: usize> Deref for Slot<[T; N]> {
    type Target = [Slot<T>; N];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: `Slot` is transparent, so the two types are laid out alike.
        unsafe { &*self.as_ptr().cast() }
    }
}
