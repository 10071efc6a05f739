//! Each operation on each type: an instruction on a GPU, and a function of the old value on the CPU.

use std::ops::Neg;
#[cfg(not(hip_device))]
use std::ops::{Add, BitAnd, BitOr, BitXor};

use bytemuck::{Pod, cast};

use super::{Atomic, AtomicInteger, Ordered};
use crate::target;

/// Not exported, which seals [`Atomic`].
pub trait Operations: Pod {
    fn load(at: Ordered<Self>) -> Self;
    fn store(at: Ordered<Self>, value: Self);
    fn compare_and_swap(at: Ordered<Self>, current: Self, new: Self) -> Self;
    fn swap(at: Ordered<Self>, value: Self) -> Self;
    fn fetch_add(at: Ordered<Self>, value: Self) -> Self;
    fn fetch_sub(at: Ordered<Self>, value: Self) -> Self;
    fn fetch_min(at: Ordered<Self>, value: Self) -> Self;
    fn fetch_max(at: Ordered<Self>, value: Self) -> Self;
    fn same_bits(a: Self, b: Self) -> bool;
}

pub trait BitOperations: Pod {
    fn fetch_and(at: Ordered<Self>, value: Self) -> Self;
    fn fetch_or(at: Ordered<Self>, value: Self) -> Self;
    fn fetch_xor(at: Ordered<Self>, value: Self) -> Self;
}

/// On a GPU, calls `__hip_atomic.OPERATION.BITS`, which the compiler defines from its name.
macro_rules! operation {
    ($name:ident($at:ident $(, $value:ident)*) $(-> $result:ty)?, $llvm:literal, $bits:ty, $cpu:expr) => {
        #[inline]
        #[cfg_attr(not(hip_device), track_caller)]
        fn $name($at: Ordered<Self> $(, $value: Self)*) $(-> $result)? {
            #[cfg(hip_device)]
            {
                unsafe extern "C" {
                    #[link_name = concat!("__hip_atomic.", $llvm, ".", stringify!($bits))]
                    fn instruction(variant: u32, place: *mut $bits, first: $bits, second: $bits) -> $bits;
                }
                let [first, second, ..] = [$(cast($value),)* 0, 0];
                let variant = target::variant($at.ordering, $at.scope);
                // SAFETY: a reference is valid and aligned, and only slots point here.
                let _old = unsafe { instruction(variant, $at.slot.as_ptr().cast(), first, second) };
                $(cast::<$bits, $result>(_old))?
            }
            #[cfg(not(hip_device))]
            $cpu
        }
    };
}

macro_rules! update {
    ($name:ident, $llvm:literal, $bits:ty, $combine:expr) => {
        operation!($name(at, value) -> Self, $llvm, $bits, {
            target::atomic_update(at, |old| $combine(old, value))
        });
    };
}

macro_rules! number {
    ($number:ty, $bits:ty, $add:literal $plus:ident, $negate:ident, $min:literal, $max:literal) => {
        impl Atomic for $number {}

        impl Operations for $number {
            operation!(load(at) -> Self, "load", $bits, target::atomic_load(at));
            operation!(store(at, value), "store", $bits, target::atomic_store(at, value));
            operation!(compare_and_swap(at, current, new) -> Self, "cmpxchg", $bits, {
                target::atomic_update(at, |old| if Self::same_bits(old, current) { new } else { old })
            });
            update!(swap, "xchg", $bits, |_, new| new);
            update!(fetch_add, $add, $bits, Self::$plus);
            update!(fetch_min, $min, $bits, Self::min);
            update!(fetch_max, $max, $bits, Self::max);

            // Few GPUs have an instruction that subtracts.
            #[inline]
            #[cfg_attr(not(hip_device), track_caller)]
            fn fetch_sub(at: Ordered<Self>, value: Self) -> Self {
                Self::fetch_add(at, value.$negate())
            }

            #[inline]
            fn same_bits(a: Self, b: Self) -> bool {
                cast::<Self, $bits>(a) == cast::<Self, $bits>(b)
            }
        }
    };
}

macro_rules! integer {
    ($number:ty, $bits:ty, $min:literal, $max:literal) => {
        number!($number, $bits, "add" wrapping_add, wrapping_neg, $min, $max);

        impl AtomicInteger for $number {}

        impl BitOperations for $number {
            update!(fetch_and, "and", $bits, Self::bitand);
            update!(fetch_or, "or", $bits, Self::bitor);
            update!(fetch_xor, "xor", $bits, Self::bitxor);
        }
    };
}

integer!(u32, i32, "umin", "umax");
integer!(i32, i32, "min", "max");
integer!(u64, i64, "umin", "umax");
integer!(i64, i64, "min", "max");
integer!(usize, i64, "umin", "umax");
integer!(isize, i64, "min", "max");
number!(f32, i32, "fadd" add, neg, "fmin", "fmax");
number!(f64, i64, "fadd" add, neg, "fmin", "fmax");
