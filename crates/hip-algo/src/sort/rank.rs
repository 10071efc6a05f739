//! A stable sort of one tile by one digit, in shared memory.

use bytemuck::Pod;
use hip::prelude::*;

use super::RADIX;
use crate::tile::warp_index;
use crate::tuning::SORT_THREADS;

/// For each warp and digit, first a count and then the next free place in the tile.
pub struct Cursors {
    all: &'static [Slot<[u32; RADIX]>],
    own: &'static Slot<[u32; RADIX]>,
}

/// The places of one digit's keys in the tile.
pub struct Run {
    pub start: u32,
    pub len: u32,
}

/// The digit that this thread looks after, if any.
#[inline(always)]
pub fn own_digit() -> Option<usize> {
    Some(thread_idx().x).filter(|&digit| digit < RADIX)
}

impl Cursors {
    /// Each warp starts its counts at zero.
    #[inline(always)]
    pub fn cleared() -> Self {
        let all = &shared!([[u32; RADIX]; SORT_THREADS / 32])[..SORT_THREADS / warp::size()];
        let own = &all[warp_index().min(all.len() - 1)];
        for row in 0..RADIX / warp::size() {
            own[row * warp::size() + warp::lane()].set(0);
        }
        warp::sync();
        Self { all, own }
    }

    #[inline(always)]
    pub fn count(&self, digit: usize) {
        self.own[digit].atomic_add(1);
    }

    /// Turns counts into cursors: digit after digit, and within a digit warp after warp.
    ///
    /// `counted` gets the thread's own digit and its count, as soon as that is known.
    #[inline(always)]
    pub fn lay_out(&self, counted: impl FnOnce(usize, u32)) -> Run {
        barrier();
        let len = own_digit().map_or(0, |digit| {
            let len = self.all.iter().fold(0, |len, warp| warp[digit].get().wrapping_add(len));
            counted(digit, len);
            len
        });
        let start = block::exclusive_scan(len, 0, u32::wrapping_add);
        if let Some(digit) = own_digit() {
            self.all.iter().fold(start, |next, warp| {
                let count = warp[digit].get();
                warp[digit].set(next);
                next.wrapping_add(count)
            });
        }
        barrier();
        Run { start, len }
    }

    /// Gives each lane the next place for its digit. Lower lanes get earlier ones.
    #[inline(always)]
    pub fn next_place(&self, digit: usize) -> usize {
        let peers = warp::match_any(digit as u32, RADIX.ilog2());
        let (first, earlier) = (self.own[digit].get(), warp::count_below(peers) as u32);
        warp::sync();
        if earlier == 0 {
            self.own[digit].set(first.wrapping_add(peers.count_ones()));
        }
        warp::sync();
        first.wrapping_add(earlier) as usize
    }
}

/// An array in the shared memory that the launch asked for. Its bounds are not checked.
pub struct Stage<T>(*const Slot<T>);

impl<T: Pod> Stage<T> {
    /// The array that starts so many bytes in, which must be a multiple of 8.
    #[inline(always)]
    pub fn at(bytes: usize) -> Self {
        Self(shared!([u64]).as_ptr().wrapping_byte_add(bytes).cast())
    }

    /// # Safety
    /// The launch must have asked for enough memory to hold this place.
    #[inline(always)]
    pub unsafe fn slot(&self, place: usize) -> &Slot<T> {
        // SAFETY: the caller's duty.
        unsafe { &*self.0.wrapping_add(place) }
    }
}
