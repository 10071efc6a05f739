//! Keys as unsigned integers, so that all types and orders of one size share their kernels.

use std::ops::{BitAnd, BitXor, Not};

use bytemuck::Pod;
use hip::{Result, Stream, Value};

use super::{Move, Order, run, run_without_values};

/// How a number's bits relate to its order.
pub enum Encoding {
    Unsigned,
    Signed,
    Float,
}

/// Turns keys into integers that ascend in the order wanted, and back.
#[derive(Clone, Copy)]
pub struct Code<K> {
    flip: K,
    /// What else to flip in a key whose highest bit is set. It leaves that bit alone.
    flip_negative: K,
}

impl<K: Bits> Code<K> {
    pub fn new(encoding: Encoding, order: Order) -> Self {
        let (flip, flip_negative) = match encoding {
            Encoding::Unsigned => (K::zeroed(), K::zeroed()),
            Encoding::Signed => (K::HIGHEST_BIT, K::zeroed()),
            Encoding::Float => (K::HIGHEST_BIT, !K::HIGHEST_BIT),
        };
        Self { flip: if order == Order::Ascending { flip } else { !flip }, flip_negative }
    }

    #[inline(always)]
    pub fn encode(self, key: K) -> K {
        key ^ (key.spread_sign() & self.flip_negative) ^ self.flip
    }

    #[inline(always)]
    pub fn decode(self, encoded: K) -> K {
        let key = encoded ^ self.flip;
        key ^ (key.spread_sign() & self.flip_negative)
    }
}

/// An unsigned integer.
pub trait Bits:
    Value + Pod + Not<Output = Self> + BitAnd<Output = Self> + BitXor<Output = Self>
{
    const HIGHEST_BIT: Self;

    /// The highest bit, in every bit.
    fn spread_sign(self) -> Self;

    /// The byte that a pass sorts by.
    fn digit(self, pass: u32) -> usize;

    fn sort(stream: &Stream, code: Code<Self>, keys: Move<Self>) -> Result<()>;

    fn sort_with_words(
        stream: &Stream,
        code: Code<Self>,
        keys: Move<Self>,
        values: Move<u32>,
    ) -> Result<()>;

    /// Takes `u32` values to the instance that the keys' type may hold.
    fn sort_as_values<K: Bits>(
        stream: &Stream,
        code: Code<K>,
        keys: Move<K>,
        values: Move<Self>,
    ) -> Result<()>;
}

/// `#[inline(never)]` compiles a type's kernels in this crate, and `#[inline]` in those that use them.
macro_rules! bits {
    ($(#[$place:meta] $bits:ty: $as_values:path;)*) => {$(
        impl Bits for $bits {
            const HIGHEST_BIT: Self = !(Self::MAX >> 1);

            #[inline(always)]
            fn spread_sign(self) -> Self {
                (self.cast_signed() >> (Self::BITS - 1)).cast_unsigned()
            }

            #[inline(always)]
            fn digit(self, pass: u32) -> usize {
                usize::from(self.wrapping_shr(pass.wrapping_mul(8)) as u8)
            }

            #[$place]
            fn sort(stream: &Stream, code: Code<Self>, keys: Move<Self>) -> Result<()> {
                run_without_values(stream, code, keys)
            }

            #[$place]
            fn sort_with_words(stream: &Stream, code: Code<Self>, keys: Move<Self>, values: Move<u32>) -> Result<()> {
                run(stream, code, keys, values)
            }

            fn sort_as_values<K: Bits>(stream: &Stream, code: Code<K>, keys: Move<K>, values: Move<Self>) -> Result<()> {
                $as_values(stream, code, keys, values)
            }
        }
    )*};
}

bits! {
    #[inline] u8: run;
    #[inline] u16: run;
    #[inline(never)] u32: K::sort_with_words;
    #[inline(never)] u64: run;
}
