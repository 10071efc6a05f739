use std::marker::PhantomData;

use bytemuck::Pod;

use super::{Mbarrier, Swizzled, shared_address};
use crate::Slot;

/// Describes a row-major matrix in a buffer, so that one instruction copies a tile of it (TMA).
///
/// A tile is `GROUPS` of [`Swizzled`]: eight times as many rows, each of 128 bytes. The host makes a map
/// with `Device::tensor_map`, and a kernel takes it as a parameter.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct TensorMap<T, const GROUPS: usize> {
    words: [u64; 16],
    element: PhantomData<T>,
}

impl<T: Pod, const GROUPS: usize> TensorMap<T, GROUPS> {
    /// Wraps what the driver's encoder wrote.
    #[doc(hidden)]
    pub fn from_words(words: [u64; 16]) -> Self {
        Self { words, element: PhantomData }
    }

    /// Starts to copy the tile at `(row, column)` into `to`, with zeros for what is outside the matrix. All
    /// of the tile's bytes are counted at `done`.
    ///
    /// # Safety
    /// As for [`bulk::load`](super::bulk::load). The kernel must also take the matrix's buffer as a
    /// parameter, which keeps it alive and in order with other work. `column` must start at a multiple of
    /// 16 bytes.
    ///
    /// # Panics
    /// If the tile does not have `GROUPS` groups.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn load(
        &self,
        (row, column): (usize, usize),
        to: &[Slot<Swizzled<T>>],
        done: &Mbarrier,
    ) {
        // SAFETY: the caller's duty.
        unsafe {
            ptx!(
                sm_90,
                "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [{}], [{}, {{{}, {}}}], [{}];",
                in(reg32) Self::address_of(to),
                in(reg64) self.parameter(),
                in(reg32) column as u32,
                in(reg32) row as u32,
                in(reg32) shared_address(done),
            );
        }
    }

    /// Starts to copy `from` to the tile at `(row, column)`, leaving out what is outside the matrix.
    ///
    /// # Safety
    /// As for [`bulk::store`](super::bulk::store). The kernel must also take the matrix's buffer as a
    /// `Scatter`. `row` and `column` must be below 2^31, and `column` start at a multiple of 16 bytes.
    ///
    /// # Panics
    /// If the tile does not have `GROUPS` groups.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn store(&self, from: &[Slot<Swizzled<T>>], (row, column): (usize, usize)) {
        // SAFETY: the caller's duty.
        unsafe {
            ptx!(
                sm_90,
                "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [{}, {{{}, {}}}], [{}];",
                in(reg64) self.parameter(),
                in(reg32) column as u32,
                in(reg32) row as u32,
                in(reg32) Self::address_of(from),
            );
        }
    }

    #[inline(always)]
    #[track_caller]
    fn address_of(tile: &[Slot<Swizzled<T>>]) -> u32 {
        let groups = tile.len();
        assert!(groups == GROUPS, "this map's tiles have {GROUPS} groups of rows, not {groups}");
        shared_address(tile)
    }

    /// The hardware reads the map among the kernel's parameters, and `self` is only a copy.
    #[inline(always)]
    fn parameter(&self) -> *const u8 {
        unsafe extern "C" {
            /// The address of the argument that `word` was read from.
            safe fn __hip_argument_address(word: u64) -> *const u8;
        }
        __hip_argument_address(self.words[0])
    }
}
