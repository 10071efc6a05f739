//! The factors of a product: tiles in shared memory, or on the left, registers.

use std::marker::PhantomData;

use super::{K, instruction, position};
use crate::hopper::{Swizzled, shared_address};
use crate::mma::Input;
use crate::unrolled::unrolled;
use crate::{Slot, block};

/// A descriptor's code for the 128-byte swizzle.
const SWIZZLE: u64 = 1 << 62;

/// Says where in shared memory 16 values of `k` of a factor lie.
///
/// `IS_MN` is set if the tile's rows run along `m` or `n`, rather than along `k`.
#[derive(Clone, Copy)]
pub struct Descriptor<T, const IS_MN: bool = false> {
    bits: u64,
    element: PhantomData<T>,
}

impl<T: Input> Descriptor<T> {
    /// The columns from `16 * step` of a tile that has a row for each `m` or `n`: part of a row-major A, or
    /// of a column-major B.
    ///
    /// # Panics
    /// If `step` is 4 or more.
    #[inline(always)]
    #[track_caller]
    pub fn k_major(tile: &[Slot<Swizzled<T>>], step: usize) -> Self {
        assert!(step < Swizzled::<T>::COLUMNS / K, "a tile has 4 steps, so no step {step}");
        Self::new(shared_address(tile), step * size_of::<[T; K]>(), 0)
    }
}

impl<T: Input> Descriptor<T, true> {
    /// The rows from `16 * step` of tiles that have a row for each `k`, and each hold the next 64 of `m` or
    /// `n`: part of a column-major A, or of a row-major B.
    ///
    /// # Panics
    /// If the tiles do not have those rows.
    #[inline(always)]
    #[track_caller]
    pub fn mn_major<const GROUPS: usize>(
        tiles: &[Slot<[Swizzled<T>; GROUPS]>],
        step: usize,
    ) -> Self {
        let steps = GROUPS / 2;
        assert!(step < steps, "a tile has {steps} steps, so no step {step}");
        let group = size_of::<Swizzled<T>>();
        Self::new(shared_address(tiles), step * 2 * group, GROUPS * group)
    }
}

impl<T: Input, const IS_MN: bool> Descriptor<T, IS_MN> {
    /// The three fields count in 16 bytes: the start, and the distances between tiles and between groups.
    #[inline(always)]
    fn new(address: u32, offset: usize, tile_bytes: usize) -> Self {
        let start = ((address >> 4) & 0x3fff) + (offset >> 4) as u32;
        let low = start | ((tile_bytes >> 4) as u32) << 16;
        let high = (size_of::<Swizzled<T>>() >> 4) as u64;
        Self { bits: SWIZZLE | high << 32 | u64::from(low), element: PhantomData }
    }

    #[inline(always)]
    pub(super) fn bits(self) -> u64 {
        self.bits
    }
}

/// One thread's share of a left factor of 64 rows and 16 columns.
#[derive(Clone, Copy)]
pub struct Registers<T> {
    words: [u32; 4],
    element: PhantomData<T>,
}

impl<T: Input> Registers<T> {
    /// The factor of `element(row, k)`. Make it before the batch's [`fence`](super::Accumulator::fence).
    #[inline(always)]
    pub fn from_fn(mut element: impl FnMut(usize, usize) -> T) -> Self {
        Self::new(std::array::from_fn(|register| {
            let (row, k) = position(block::rank(), register);
            element(row, k)
        }))
    }

    /// The same from this thread's own elements, in the order of their [`position`]s.
    #[inline(always)]
    pub fn new(elements: [T; 8]) -> Self {
        let mut words = [0; 4];
        unrolled(words.len(), |word| {
            words[word] = bytemuck::cast([elements[2 * word], elements[2 * word + 1]]);
            // SAFETY: there is no instruction. It keeps the optimiser from making the word after the fence.
            unsafe { ptx!(sm_90a, "// {}", inout(reg32) words[word]) }
        });
        Self { words, element: PhantomData }
    }
}

/// A left factor: a [`Descriptor`] or [`Registers`].
pub trait Left<T>: sealed::Left {}

impl<T: Input, const IS_MN: bool> Left<T> for Descriptor<T, IS_MN> {}
impl<T: Input> Left<T> for Registers<T> {}

mod sealed {
    pub trait Left {
        /// # Safety
        /// As for `Accumulator::multiply`.
        unsafe fn multiply<const N: usize, const B: bool>(
            self,
            d: &mut [f32; 128],
            b: u64,
            add: bool,
        );
    }
}

impl<T: Input, const IS_MN: bool> sealed::Left for Descriptor<T, IS_MN> {
    #[inline(always)]
    unsafe fn multiply<const N: usize, const B: bool>(self, d: &mut [f32; 128], b: u64, add: bool) {
        // SAFETY: the caller's duty.
        unsafe { instruction::from_shared::<T, N, IS_MN, B>(d, self.bits, b, add) }
    }
}

impl<T: Input> sealed::Left for Registers<T> {
    #[inline(always)]
    unsafe fn multiply<const N: usize, const B: bool>(self, d: &mut [f32; 128], b: u64, add: bool) {
        // SAFETY: the caller's duty.
        unsafe { instruction::from_registers::<T, N, B>(d, self.words, b, add) }
    }
}
