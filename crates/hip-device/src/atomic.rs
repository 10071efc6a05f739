use bytemuck::Pod;

/// A number that a [`Slot`](crate::Slot) can update atomically.
pub trait Atomic: Pod {
    /// # Safety
    /// `place` must be valid and aligned, and reached only through slots.
    #[doc(hidden)]
    unsafe fn atomic_add(place: *mut Self, value: Self) -> Self;
}

macro_rules! atomics {
    ($($number:ty, $symbol:literal, $add:expr;)*) => {$(
        impl Atomic for $number {
            #[inline]
            unsafe fn atomic_add(place: *mut Self, value: Self) -> Self {
                // The compiler defines this from its name.
                #[cfg(hip_device)]
                unsafe extern "C" {
                    #[link_name = $symbol]
                    fn add(place: *mut $number, value: $number) -> $number;
                }
                #[cfg(not(hip_device))]
                unsafe fn add(place: *mut $number, value: $number) -> $number {
                    // SAFETY: the caller's duty.
                    unsafe { crate::target::atomic_update(place, |old| $add(old, value)) }
                }
                // SAFETY: the caller's duty.
                unsafe { add(place, value) }
            }
        }
    )*};
}

atomics! {
    u32, "__hip_atomic.add.i32", u32::wrapping_add;
    i32, "__hip_atomic.add.i32", i32::wrapping_add;
    u64, "__hip_atomic.add.i64", u64::wrapping_add;
    i64, "__hip_atomic.add.i64", i64::wrapping_add;
    f32, "__hip_atomic.fadd.float", std::ops::Add::add;
    f64, "__hip_atomic.fadd.double", std::ops::Add::add;
}
