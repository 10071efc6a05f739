use bytemuck::Pod;

use crate::{Slot, target};

/// Memory that the threads of a block share: `shared!(T)` is a [`&Slot<T>`](crate::Slot).
///
/// Each use of the macro has its own memory in each block. It holds unspecified values until written.
#[macro_export]
macro_rules! shared {
    ($type:ty) => {
        $crate::abi::shared::<$type, _>(|| ())
    };
}

/// The closure's type stands for one use of [`shared!`].
#[inline(always)]
pub fn shared<T: Pod, Site>(_: Site) -> &'static Slot<T> {
    // SAFETY: the memory is never freed, any bits are a `T`, and only slots point to it.
    unsafe { &*target::shared::<T, Site>().cast() }
}
