use bytemuck::Pod;
use hip::Value;

use crate::sort::{Bits, Encoding};
use crate::sum::Summand;

/// An integer of up to 64 bits, an `f32` or an `f64`: what can be summed and sorted with no closure.
pub trait Number: Value + Pod + Representation {}

/// Lets types of one size share their kernels. It is not exported, which seals [`Number`].
pub trait Representation {
    /// The type whose addition gives the same bits.
    type Summand: Summand;
    /// The unsigned integer of the same size.
    type Bits: Bits;
    const ENCODING: Encoding;
}

macro_rules! numbers {
    ($($encoding:ident { $($number:ty => $summand:ty, $bits:ty;)* })*) => {$($(
        impl Number for $number {}

        impl Representation for $number {
            type Summand = $summand;
            type Bits = $bits;
            const ENCODING: Encoding = Encoding::$encoding;
        }
    )*)*};
}

numbers! {
    Unsigned { u8 => u8, u8; u16 => u16, u16; u32 => u32, u32; u64 => u64, u64; usize => u64, u64; }
    Signed { i8 => u8, u8; i16 => u16, u16; i32 => u32, u32; i64 => u64, u64; isize => u64, u64; }
    Float { f32 => f32, u32; f64 => f64, u64; }
}
