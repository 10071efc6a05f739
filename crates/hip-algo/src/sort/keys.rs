//! Keys as unsigned integers, so that all types and orders of one size share their kernels.

use std::ops::{BitAnd, BitXor, Not};

use bytemuck::Pod;
use hip::{Result, Stream, Value};

use super::{Move, Order, run};
use crate::home::{Caller, Library};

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

    /// A key that sorts last.
    #[inline(always)]
    pub fn padding(self) -> K {
        self.decode(!K::zeroed())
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
    /// Who compiles the sorts of these keys, alone or with `u32` values.
    type Home: Sorts<Self, ()> + Sorts<Self, u32>;
    /// Who compiles the sort of `K` with these as its values.
    type HomeAsValues<K: Bits>: Sorts<K, Self>;

    const HIGHEST_BIT: Self;

    /// The highest bit, in every bit.
    fn spread_sign(self) -> Self;

    /// The byte that a pass sorts by.
    fn digit(self, pass: u32) -> usize;
}

macro_rules! bits {
    ($($bits:ty: $home:ty, $as_values:ty;)*) => {$(
        impl Bits for $bits {
            type Home = $home;
            type HomeAsValues<K: Bits> = $as_values;

            const HIGHEST_BIT: Self = !(Self::MAX >> 1);

            #[inline(always)]
            fn spread_sign(self) -> Self {
                (self.cast_signed() >> (Self::BITS - 1)).cast_unsigned()
            }

            #[inline(always)]
            fn digit(self, pass: u32) -> usize {
                usize::from(self.wrapping_shr(pass.wrapping_mul(8)) as u8)
            }
        }
    )*};
}

bits! {
    u8: Caller, Caller;
    u16: Caller, Caller;
    u32: Library, K::Home;
    u64: Library, Caller;
}

pub trait Sorts<K, V> {
    fn sort(stream: &Stream, code: Code<K>, keys: Move<K>, values: Move<V>) -> Result<()>;
}

impl<K: Bits, V: Value + Pod> Sorts<K, V> for Caller {
    fn sort(stream: &Stream, code: Code<K>, keys: Move<K>, values: Move<V>) -> Result<()> {
        run(stream, code, keys, values)
    }
}

macro_rules! held {
    ($(($key:ty, $value:ty)),*) => {$(
        impl Sorts<$key, $value> for Library {
            #[inline(never)]
            fn sort(stream: &Stream, code: Code<$key>, keys: Move<$key>, values: Move<$value>) -> Result<()> {
                run(stream, code, keys, values)
            }
        }
    )*};
}

held!((u32, ()), (u32, u32), (u64, ()), (u64, u32));
