use bytemuck::Pod;

use crate::target;

/// A number that a [`Slot`](crate::Slot) can update atomically.
pub trait Atomic: Pod {
    /// # Safety
    /// `place` must be valid and aligned, and reached only through slots.
    #[doc(hidden)]
    unsafe fn atomic_add(place: *mut Self, value: Self) -> Self;
}

macro_rules! atomics {
    ($($number:ty: $add:expr;)*) => {$(
        impl Atomic for $number {
            #[inline]
            unsafe fn atomic_add(place: *mut Self, value: Self) -> Self {
                // SAFETY: the caller's duty.
                unsafe { target::atomic_add(place, value, $add) }
            }
        }
    )*};
}

atomics! {
    u32: u32::wrapping_add;
    i32: i32::wrapping_add;
    u64: u64::wrapping_add;
    i64: i64::wrapping_add;
    f32: |a, b| a + b;
    f64: |a, b| a + b;
}
