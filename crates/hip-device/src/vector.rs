//! Short vectors, aligned so that a GPU moves each in one instruction.

use std::fmt::{self, Debug};
use std::ops::{
    Add, AddAssign, Deref, DerefMut, Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Sub,
    SubAssign,
};

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};

/// One to four numbers: `Vector<f32, 4>` is HIP's `float4`, with the same size and alignment.
///
/// Arithmetic works lane by lane, with another vector or a number on the right. Lanes are `v[0]`, or
/// `v.x`, `v.y`, `v.z` and `v.w`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Vector<T: Lanes<N>, const N: usize> {
    alignment: [T::Alignment; 0],
    lanes: [T; N],
}

/// A number of which `N` make a [`Vector`].
///
/// # Safety
/// The size of `N` of them must be a multiple of the alignment.
pub unsafe trait Lanes<const N: usize>: Pod {
    #[doc(hidden)]
    type Alignment: Copy + Send + Sync;
}

#[derive(Clone, Copy)]
#[repr(align(16))]
pub struct Widest;

macro_rules! lanes {
    ($($($number:ty),* => $two:ty, $four:ty;)*) => {$($(
        lanes!($number: 1 => $number, 2 => $two, 3 => $number, 4 => $four);
    )*)*};
    ($number:ty: $($count:literal => $alignment:ty),*) => {$(
        // SAFETY: by the table below.
        unsafe impl Lanes<$count> for $number {
            type Alignment = $alignment;
        }
    )*};
}

lanes! {
    u8, i8 => u16, u32;
    u16, i16, f16, bf16 => u32, u64;
    u32, i32, f32 => u64, Widest;
    u64, i64, usize, isize, f64 => Widest, Widest;
}

// SAFETY: it is an array of plain data, with no padding by the promise of `Lanes`.
unsafe impl<T: Lanes<N>, const N: usize> Zeroable for Vector<T, N> {}
// SAFETY: as above.
unsafe impl<T: Lanes<N>, const N: usize> Pod for Vector<T, N> {}

impl<T: Lanes<N>, const N: usize> Vector<T, N> {
    /// The vector with these lanes.
    pub const fn new(lanes: [T; N]) -> Self {
        Self { alignment: [], lanes }
    }

    /// The vector with `value` in every lane.
    pub const fn splat(value: T) -> Self {
        Self::new([value; N])
    }

    /// The lanes.
    pub const fn to_array(self) -> [T; N] {
        self.lanes
    }

    /// Applies `f` to each lane.
    #[inline]
    pub fn map<U: Lanes<N>>(self, f: impl FnMut(T) -> U) -> Vector<U, N> {
        Vector::new(self.lanes.map(f))
    }
}

/// Splits a slice into a short head, the whole aligned vectors after it, and a short tail.
///
/// A buffer starts aligned, so only a part of one can have a head.
#[inline]
pub fn vectors<T: Lanes<N>, const N: usize>(numbers: &[T]) -> (&[T], &[Vector<T, N>], &[T]) {
    bytemuck::pod_align_to(numbers)
}

impl<T: Lanes<N>, const N: usize> From<[T; N]> for Vector<T, N> {
    fn from(lanes: [T; N]) -> Self {
        Self::new(lanes)
    }
}

impl<T: Lanes<N>, const N: usize> Default for Vector<T, N> {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl<T: Lanes<N> + PartialEq, const N: usize> PartialEq for Vector<T, N> {
    fn eq(&self, other: &Self) -> bool {
        self.lanes == other.lanes
    }
}

impl<T: Lanes<N> + Debug, const N: usize> Debug for Vector<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes.fmt(f)
    }
}

impl<T: Lanes<N>, const N: usize> Index<usize> for Vector<T, N> {
    type Output = T;

    #[track_caller]
    fn index(&self, lane: usize) -> &T {
        &self.lanes[lane]
    }
}

impl<T: Lanes<N>, const N: usize> IndexMut<usize> for Vector<T, N> {
    #[track_caller]
    fn index_mut(&mut self, lane: usize) -> &mut T {
        &mut self.lanes[lane]
    }
}

impl<T: Lanes<N> + Neg<Output = T>, const N: usize> Neg for Vector<T, N> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(T::neg)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $assigning:ident $assign:ident;)*) => {$(
        impl<T: Lanes<N> + $operator<Output = T>, const N: usize> $operator for Vector<T, N> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self::new(std::array::from_fn(|lane| self[lane].$method(other[lane])))
            }
        }

        impl<T: Lanes<N> + $operator<Output = T>, const N: usize> $operator<T> for Vector<T, N> {
            type Output = Self;

            #[inline]
            fn $method(self, number: T) -> Self {
                self.$method(Self::splat(number))
            }
        }

        impl<T: Lanes<N>, Right, const N: usize> $assigning<Right> for Vector<T, N>
        where
            Self: $operator<Right, Output = Self>,
        {
            #[inline]
            fn $assign(&mut self, right: Right) {
                *self = (*self).$method(right);
            }
        }
    )*};
}

arithmetic! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
    Mul mul MulAssign mul_assign;
    Div div DivAssign div_assign;
}

macro_rules! names {
    ($($count:literal: $names:ident { $($name:ident),* })*) => {$(
        /// The lanes of a vector, by name.
        #[repr(C)]
        pub struct $names<T> {
            $(pub $name: T,)*
        }

        impl<T: Lanes<$count>> Deref for Vector<T, $count> {
            type Target = $names<T>;

            fn deref(&self) -> &$names<T> {
                // SAFETY: a C struct of so many `T` is laid out as their array.
                unsafe { &*self.lanes.as_ptr().cast() }
            }
        }

        impl<T: Lanes<$count>> DerefMut for Vector<T, $count> {
            fn deref_mut(&mut self) -> &mut $names<T> {
                // SAFETY: as in `deref`.
                unsafe { &mut *self.lanes.as_mut_ptr().cast() }
            }
        }
    )*};
}

names! {
    1: X { x }
    2: Xy { x, y }
    3: Xyz { x, y, z }
    4: Xyzw { x, y, z, w }
}
