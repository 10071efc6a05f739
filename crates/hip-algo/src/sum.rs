//! Reductions and scans by addition, which need no closure.

use std::ops::Add;

use bytemuck::Pod;
use hip::prelude::*;
use hip::{Result, Value};

use crate::scan::{Kind, scan};
use crate::{Number, reduce};

/// [`reduce`] by addition. Integers wrap.
///
/// # Errors
/// If `out` does not have one element.
pub fn sum<T: Number>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    T::Summand::add_up(stream, x.cast(), None, out.cast_mut())
}

/// [`inclusive_scan`](crate::inclusive_scan) by addition. Integers wrap.
///
/// # Errors
/// If the lengths differ.
pub fn inclusive_sum<T: Number>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    T::Summand::add_up(stream, x.cast(), Some(Kind::Inclusive), out.cast_mut())
}

/// [`exclusive_scan`](crate::exclusive_scan) by addition. Integers wrap.
///
/// # Errors
/// If the lengths differ.
pub fn exclusive_sum<T: Number>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    T::Summand::add_up(stream, x.cast(), Some(Kind::Exclusive), out.cast_mut())
}

pub trait Summand: Value + Pod {
    fn plus(self, other: Self) -> Self;

    /// A scan of the given kind, or else a reduction.
    fn add_up(
        stream: &Stream,
        x: &Slice<Self>,
        kind: Option<Kind>,
        out: &mut Slice<Self>,
    ) -> Result<()>;
}

fn add_up<T: Summand>(
    stream: &Stream,
    x: &Slice<T>,
    kind: Option<Kind>,
    out: &mut Slice<T>,
) -> Result<()> {
    let plus = hip::func!(|a: T, b: T| a.plus(b));
    match kind {
        Some(kind) => scan(stream, x, kind, T::zeroed(), plus, out),
        None => reduce(stream, x, T::zeroed(), plus, out),
    }
}

/// `#[inline(never)]` compiles a type's kernels in this crate, and `#[inline]` in those that use them.
macro_rules! summands {
    ($(#[$place:meta] $number:ty: $plus:ident;)*) => {$(
        impl Summand for $number {
            #[inline]
            fn plus(self, other: Self) -> Self {
                self.$plus(other)
            }

            #[$place]
            fn add_up(stream: &Stream, x: &Slice<Self>, kind: Option<Kind>, out: &mut Slice<Self>) -> Result<()> {
                add_up(stream, x, kind, out)
            }
        }
    )*};
}

summands! {
    #[inline] u8: wrapping_add;
    #[inline] u16: wrapping_add;
    #[inline(never)] u32: wrapping_add;
    #[inline(never)] u64: wrapping_add;
    #[inline(never)] f32: add;
    #[inline(never)] f64: add;
}
