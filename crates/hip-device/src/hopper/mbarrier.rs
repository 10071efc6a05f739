use std::cell::UnsafeCell;

use super::{fence_async_proxy, shared_address};
use crate::{Slot, barrier, block, target};

/// The most arrivals, or bytes, that a phase can wait for.
const MOST: usize = (1 << 20) - 1;

/// How often a wait tries between two looks at the launch's failure flag, which is far away.
const TRIES: u32 = 64;

/// After a failure, a wait goes on for about a millisecond. Copies in flight then land while the block has
/// its memory, and a phase that does end takes a whole warpgroup on: a `wgmma` would trap on part of one.
const PAUSES: u32 = 250;
const PAUSE_NANOSECONDS: u32 = 4000;

/// A barrier in shared memory at which arriving and waiting are separate, and which can also wait for
/// the bytes of [bulk copies](super::bulk).
///
/// It goes through phases, numbered from 0. One ends when its arrivals and expected bytes have all come.
#[repr(transparent)]
pub struct Mbarrier(UnsafeCell<u64>);

impl Mbarrier {
    /// Makes barriers whose phases each take so many `arrivals`. Every thread of the block must call it,
    /// as for [`barrier`].
    ///
    /// # Safety
    /// `memory` must be shared memory that nothing else uses from now on. No phase may get more arrivals
    /// than it takes, nor wait for 2^20 bytes or more.
    ///
    /// # Panics
    /// Unless `arrivals` is from 1 to 2^20 - 1.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn init<const N: usize>(memory: &Slot<[u64; N]>, arrivals: usize) -> &[Self; N] {
        assert!(
            (1..=MOST).contains(&arrivals),
            "an mbarrier takes from 1 to {MOST} arrivals, not {arrivals}"
        );
        if block::rank() == 0 {
            for slot in memory.iter() {
                let (address, arrivals) = (shared_address(slot), arrivals as u32);
                // SAFETY: the caller gives up this word of shared memory.
                unsafe {
                    ptx!(sm_90, "mbarrier.init.shared::cta.b64 [{}], {};", in(reg32) address, in(reg32) arrivals);
                }
            }
            fence_async_proxy();
        }
        barrier();
        // SAFETY: both types are transparent cells.
        unsafe { &*memory.as_ptr().cast() }
    }

    /// Counts one arrival. Whoever waits for this phase sees what the thread wrote before.
    #[inline(always)]
    pub fn arrive(&self) {
        // SAFETY: `init` made the barrier.
        unsafe {
            ptx!(sm_90, "mbarrier.arrive.shared::cta.b64 _, [{}];", in(reg32) shared_address(self));
        }
    }

    /// Counts one arrival, and makes the phase also wait for so many bytes of bulk copies.
    #[inline(always)]
    pub fn arrive_expecting(&self, bytes: usize) {
        // SAFETY: `init` made the barrier, and its caller keeps the bytes in range.
        unsafe {
            ptx!(
                sm_90,
                "mbarrier.arrive.expect_tx.shared::cta.b64 _, [{}], {};",
                in(reg32) shared_address(self),
                in(reg32) bytes as u32,
            );
        }
    }

    /// Whether `phase` has ended, after a short wait at most.
    ///
    /// Only its parity counts, so it must be the current phase or the one before.
    #[inline(always)]
    pub fn try_wait(&self, phase: usize) -> bool {
        let mut has_ended = 0_u32;
        // SAFETY: `init` made the barrier.
        unsafe {
            ptx!(
                sm_90,
                "{{ .reg .pred ended;",
                "mbarrier.try_wait.parity.shared::cta.b64 ended, [{1}], {2};",
                "selp.u32 {0}, 1, 0, ended; }}",
                inout(reg32) has_ended,
                in(reg32) shared_address(self),
                in(reg32) phase as u32 % 2,
            );
        }
        has_ended != 0
    }

    /// Waits for the end of `phase`, which must be the current one or the one before.
    ///
    /// If a thread of the launch has panicked, the arrival may never come. This thread then ends too.
    #[inline(always)]
    pub fn wait(&self, phase: usize) {
        let (mut tries, mut pauses) = (0_u32, 0);
        while !self.try_wait(phase) {
            std::hint::cold_path();
            tries = tries.wrapping_add(1);
            if (pauses > 0 || tries.is_multiple_of(TRIES)) && target::has_failed() {
                pauses += 1;
                // SAFETY: it only waits.
                unsafe { ptx!(sm_90, "nanosleep.u32 {};", const PAUSE_NANOSECONDS) };
                assert!(pauses < PAUSES, "the launch has failed");
            }
        }
    }
}
