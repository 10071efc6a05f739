//! Atomic operations and fences.

mod numbers;

use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use bytemuck::Pod;
use numbers::{BitOperations, Operations};

use crate::{Slot, target};

/// The threads for which an operation is atomic, and for which it orders memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    /// Those of this block.
    Block,
    /// Those of this device.
    Device,
    /// Those of every device, and the host's.
    System,
}

/// Orders this thread's accesses before and after it, as the threads in `scope` see them.
///
/// It means what [`std::sync::atomic::fence`] does, except that `Relaxed` does nothing.
#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn fence(ordering: Ordering, scope: Scope) {
    if ordering != Relaxed {
        target::fence(ordering, scope);
    }
}

/// The atomic operations on a [`Slot`], with an ordering and a scope. [`Slot::atomic`] makes one.
///
/// A load takes only the acquiring half of the ordering, and a store only the releasing half.
#[derive(Clone, Copy)]
pub struct Ordered<'a, T> {
    pub(crate) slot: &'a Slot<T>,
    pub(crate) ordering: Ordering,
    pub(crate) scope: Scope,
}

impl<T: Atomic> Ordered<'_, T> {
    /// Reads the slot.
    #[inline]
    #[cfg_attr(not(hip_device), track_caller)]
    pub fn load(self) -> T {
        let ordering = match self.ordering {
            Relaxed | Release => Relaxed,
            Acquire | AcqRel => Acquire,
            _ => SeqCst,
        };
        T::load(Self { ordering, ..self })
    }

    /// Writes the slot.
    #[inline]
    #[cfg_attr(not(hip_device), track_caller)]
    pub fn store(self, value: T) {
        let ordering = match self.ordering {
            Relaxed | Acquire => Relaxed,
            Release | AcqRel => Release,
            _ => SeqCst,
        };
        T::store(Self { ordering, ..self }, value);
    }

    /// Writes `new` if the slot has the bits of `current`. Returns the old value, as `Ok` if it did.
    #[inline]
    #[cfg_attr(not(hip_device), track_caller)]
    pub fn compare_exchange(self, current: T, new: T) -> Result<T, T> {
        let old = T::compare_and_swap(self, current, new);
        if T::same_bits(old, current) { Ok(old) } else { Err(old) }
    }
}

/// Writes each update in its long form, and in its short form on [`Slot`].
macro_rules! updates {
    ($($bound:ident: $operations:ident { $($(#[$doc:meta])* $long:ident, $short:ident;)* })*) => {$(
        impl<T: $bound> Ordered<'_, T> {$(
            $(#[$doc])*
            #[inline]
            #[cfg_attr(not(hip_device), track_caller)]
            pub fn $long(self, value: T) -> T {
                <T as $operations>::$long(self, value)
            }
        )*}

        impl<T: $bound> Slot<T> {$(
            $(#[$doc])*
            ///
            /// It is atomic for the whole device, and orders no other access.
            #[inline]
            #[cfg_attr(not(hip_device), track_caller)]
            pub fn $short(&self, value: T) -> T {
                self.atomic(Relaxed, Scope::Device).$long(value)
            }
        )*}
    )*};
}

updates! {
    Atomic: Operations {
        /// Writes `value`, and returns the old value.
        swap, atomic_swap;
        /// Adds `value`, and returns the old value. Integers wrap.
        fetch_add, atomic_add;
        /// Subtracts `value`, and returns the old value. Integers wrap.
        fetch_sub, atomic_sub;
        /// Keeps the lesser value, and returns the old one. A number wins over a NaN.
        fetch_min, atomic_min;
        /// Keeps the greater value, and returns the old one. A number wins over a NaN.
        fetch_max, atomic_max;
    }
    AtomicInteger: BitOperations {
        /// Clears the bits that `value` lacks, and returns the old value.
        fetch_and, atomic_and;
        /// Sets the bits of `value`, and returns the old value.
        fetch_or, atomic_or;
        /// Flips the bits of `value`, and returns the old value.
        fetch_xor, atomic_xor;
    }
}

/// A number that a [`Slot`] can update atomically: an integer or a float of 32 or 64 bits.
pub trait Atomic: Pod + Operations {}

/// An integer that a [`Slot`] can update atomically.
pub trait AtomicInteger: Atomic + BitOperations {}
