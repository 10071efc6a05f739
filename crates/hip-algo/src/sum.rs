//! Reductions and scans by addition, which need no closure.

use std::ops::Add;

use bytemuck::Pod;
use hip::prelude::*;
use hip::{Result, Value};

use crate::home::{Caller, Library};
use crate::scan::{Kind, scan};
use crate::{Number, reduce};

/// [`reduce`] by addition. Integers wrap.
///
/// # Errors
/// If `out` does not have one element.
pub fn sum<T: Number>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    hip::traced!("hip_algo::sum", stream, x, out)
        .run(|| <T::Summand as Summand>::Home::add_up(stream, x.cast(), None, out.cast_mut()))
}

/// [`inclusive_scan`](crate::inclusive_scan) by addition. Integers wrap.
///
/// # Errors
/// If the lengths differ.
pub fn inclusive_sum<T: Number>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    hip::traced!("hip_algo::inclusive_sum", stream, x, out).run(|| {
        <T::Summand as Summand>::Home::add_up(
            stream,
            x.cast(),
            Some(Kind::Inclusive),
            out.cast_mut(),
        )
    })
}

/// [`exclusive_scan`](crate::exclusive_scan) by addition. Integers wrap.
///
/// # Errors
/// If the lengths differ.
pub fn exclusive_sum<T: Number>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    hip::traced!("hip_algo::exclusive_sum", stream, x, out).run(|| {
        <T::Summand as Summand>::Home::add_up(
            stream,
            x.cast(),
            Some(Kind::Exclusive),
            out.cast_mut(),
        )
    })
}

pub trait Summand: Value + Pod {
    type Home: Adds<Self>;

    fn plus(self, other: Self) -> Self;
}

pub trait Adds<T> {
    /// A scan of the given kind, or else a reduction.
    fn add_up(stream: &Stream, x: &Slice<T>, kind: Option<Kind>, out: &mut Slice<T>) -> Result<()>;
}

impl<T: Summand> Adds<T> for Caller {
    fn add_up(stream: &Stream, x: &Slice<T>, kind: Option<Kind>, out: &mut Slice<T>) -> Result<()> {
        let plus = hip::func!(|a: T, b: T| a.plus(b));
        match kind {
            Some(kind) => scan(stream, x, kind, T::zeroed(), plus, out),
            None => reduce(stream, x, T::zeroed(), plus, out),
        }
    }
}

macro_rules! summands {
    ($($home:ident: $($number:ty => $plus:ident),*;)*) => {$($(
        impl Summand for $number {
            type Home = $home;

            #[inline]
            fn plus(self, other: Self) -> Self {
                self.$plus(other)
            }
        }

        summands!($home $number);
    )*)*};
    (Caller $number:ty) => {};
    (Library $number:ty) => {
        impl Adds<$number> for Library {
            #[inline(never)]
            fn add_up(stream: &Stream, x: &Slice<$number>, kind: Option<Kind>, out: &mut Slice<$number>) -> Result<()> {
                Caller::add_up(stream, x, kind, out)
            }
        }
    };
}

summands! {
    Library: u32 => wrapping_add, u64 => wrapping_add, f32 => add, f64 => add;
    Caller: u8 => wrapping_add, u16 => wrapping_add;
}
