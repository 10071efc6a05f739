//! Matrix products that a warpgroup starts together, and that run while it goes on.
//!
//! A batch is [`Accumulator::fence`], some [`Accumulator::multiply`]s and [`commit`]. Later,
//! [`Accumulator::wait`] makes the result readable. All 128 threads must make each of these calls.
//!
//! If one warp has ended, by a panic too, the others' next call is an illegal instruction, after which the
//! driver refuses all work. So before a batch, a check must fail in the whole warpgroup or not at all.

mod instruction;
mod operand;

pub use operand::{Descriptor, Left, Registers};

use super::WARPGROUP;
use crate::block;
use crate::mma::layout::MMA_SYNC;
use crate::mma::{Input, SIZE};
use crate::unrolled::unrolled;

/// The number of rows in a product.
pub const M: usize = 64;

/// The length of the sums in one product.
pub const K: usize = 16;

/// One thread's share of 64 rows and `N` columns of `f32`, in `N / 2` registers.
///
/// `N` is 64, 128, 192 or 256.
pub struct Accumulator<const N: usize>([f32; 128]);

impl<const N: usize> Accumulator<N> {
    /// All zeros.
    #[inline(always)]
    pub fn zero() -> Self {
        const { assert!(matches!(N, 64 | 128 | 192 | 256), "`N` must be 64, 128, 192 or 256") };
        Self([0.0; 128])
    }

    /// Starts a batch: orders what the thread did to these registers before the products that follow.
    #[inline(always)]
    pub fn fence(&mut self) {
        self.pin();
        // SAFETY: a fence changes nothing.
        unsafe { ptx!(sm_90a, "wgmma.fence.sync.aligned;") }
    }

    /// Starts the product of `a`, 64 by 16, and `b`, 16 by `N`. It is added to the accumulator if `add` is
    /// set, and otherwise replaces it.
    ///
    /// # Safety
    /// 1. The whole warpgroup makes the call, with the same descriptors, after a [`fence`](Self::fence).
    /// 2. The descriptors' tiles are in shared memory, and are large enough for these shapes.
    /// 3. Until a [`wait`](Self::wait) covers the product, nothing writes those tiles, and the accumulator
    ///    is used only for further batches.
    #[inline(always)]
    pub unsafe fn multiply<T: Input, const B_IS_MN: bool>(
        &mut self,
        a: impl Left<T>,
        b: Descriptor<T, B_IS_MN>,
        add: bool,
    ) {
        // SAFETY: the caller's duty.
        unsafe { a.multiply::<N, B_IS_MN>(&mut self.0, b.bits(), add) }
    }

    /// Waits for all of the warpgroup's batches but the last `PENDING`. The accumulator can be read if none
    /// of those is its own.
    #[inline(always)]
    pub fn wait<const PENDING: u32>(&mut self) {
        // SAFETY: it only waits.
        unsafe { ptx!(sm_90a, "wgmma.wait_group.sync.aligned {};", const PENDING) };
        self.pin();
    }

    /// Calls `f(row, column, pair)` for this thread's elements, which come in pairs along a row.
    #[inline(always)]
    pub fn for_each_pair(&self, mut f: impl FnMut(usize, usize, [f32; 2])) {
        Self::registers(|register| {
            if register % 2 == 0 {
                let (row, column) = position(block::rank(), register);
                f(row, column, [self.0[register], self.0[register + 1]]);
            }
        });
    }

    /// Calls `f(index, pair)` for this thread's pairs, which are numbered from 0, and lets it change them.
    #[inline(always)]
    pub fn update_pairs(&mut self, mut f: impl FnMut(usize, &mut [f32; 2])) {
        Self::registers(|register| {
            if register % 2 == 0 {
                f(register / 2, &mut self.0.as_chunks_mut().0[register / 2]);
            }
        });
    }

    /// Replaces each element with `f(row, column, element)`.
    #[inline(always)]
    pub fn update(&mut self, mut f: impl FnMut(usize, usize, f32) -> f32) {
        Self::registers(|register| {
            let (row, column) = position(block::rank(), register);
            self.0[register] = f(row, column, self.0[register]);
        });
    }

    /// Replaces each element with `f(element, other's element)`.
    #[inline(always)]
    pub fn combine(&mut self, other: &Self, mut f: impl FnMut(f32, f32) -> f32) {
        Self::registers(|register| self.0[register] = f(self.0[register], other.0[register]));
    }

    /// Keeps the optimiser from moving a use of the registers across this point.
    #[inline(always)]
    fn pin(&mut self) {
        Self::registers(|register| {
            // SAFETY: there is no instruction.
            unsafe { ptx!(sm_90a, "// {}", inout(reg32) self.0[register]) }
        });
    }

    #[inline(always)]
    fn registers(mut f: impl FnMut(usize)) {
        unrolled(N / SIZE, |tile| unrolled(8, |register| f(8 * tile + register)));
    }
}

/// Ends a batch.
#[inline(always)]
pub fn commit() {
    // SAFETY: it changes nothing that the thread can see.
    unsafe { ptx!(sm_90a, "wgmma.commit_group.sync.aligned;") }
}

/// The row and column that a thread of the warpgroup holds at this place among its elements.
///
/// Each warp holds 16 rows, as a row of `mma.sync`'s tiles. The first eight places are those of [`Registers`].
#[inline(always)]
pub fn position(thread: usize, register: usize) -> (usize, usize) {
    let thread = thread % WARPGROUP;
    let (row, column) = MMA_SYNC.accumulator.position(thread, register);
    (thread / 32 * SIZE + row, register / 8 * SIZE + column)
}
