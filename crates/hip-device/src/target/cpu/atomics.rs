//! Atomics on the CPU, where every scope is the system's.

use std::sync::atomic::Ordering::{self, Relaxed};
use std::sync::atomic::{self, AtomicU32, AtomicU64};

use bytemuck::cast;

use super::check::{self, Operation};
use super::running;
use crate::{Atomic, Ordered, Scope};

/// Evaluates `$action` with `$place` as the standard atomic integer of the slot's size.
macro_rules! with_place {
    ($at:ident, |$place:ident| $action:expr) => {
        if size_of::<T>() == 4 {
            // SAFETY: a reference is valid and aligned, and only slots point here.
            let $place = unsafe { AtomicU32::from_ptr($at.slot.as_ptr().cast()) };
            $action
        } else {
            // SAFETY: the same, and an `Atomic` has one of these two sizes.
            let $place = unsafe { AtomicU64::from_ptr($at.slot.as_ptr().cast()) };
            $action
        }
    };
}

#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn fence(ordering: Ordering, scope: Scope) {
    check::fence(ordering, scope);
    atomic::fence(ordering);
}

#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn atomic_load<T: Atomic>(at: Ordered<T>) -> T {
    begin(at, Operation::Load);
    with_place!(at, |place| cast(place.load(at.ordering)))
}

#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn atomic_store<T: Atomic>(at: Ordered<T>, value: T) {
    begin(at, Operation::Store);
    with_place!(at, |place| place.store(cast(value), at.ordering));
}

#[inline]
#[cfg_attr(not(hip_device), track_caller)]
pub fn atomic_update<T: Atomic>(at: Ordered<T>, update: impl Fn(T) -> T) -> T {
    begin(at, Operation::Update);
    with_place!(at, |place| cast(place.update(at.ordering, Relaxed, |old| cast(update(cast(old))))))
}

#[inline(always)]
#[cfg_attr(not(hip_device), track_caller)]
fn begin<T: Atomic>(at: Ordered<T>, operation: Operation) {
    // SAFETY: unless it is null, it points at a record further up this stack.
    if let Some(thread) = unsafe { running::get().as_ref() } {
        thread.end_band();
    }
    check::atomic(at, operation);
}
