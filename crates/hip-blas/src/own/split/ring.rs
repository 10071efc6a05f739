//! The stages of `b` in shared memory, which one thread fills while two warpgroups multiply.

use hip::hopper::{Mbarrier, WARPGROUP, bulk};
use hip::prelude::*;

use super::pack::Stage;

pub const STAGES: usize = 4;
pub const CONSUMERS: usize = 2;
pub const CONSUMER_WARPS: usize = CONSUMERS * WARPGROUP / 32;

/// A thread's place in the ring. Each goes through the same steps.
pub struct Ring {
    stages: &'static [Slot<Stage>],
    filled: &'static [Mbarrier; STAGES],
    emptied: &'static [Mbarrier; STAGES],
    step: u32,
}

impl Ring {
    /// Every thread of the block must call it.
    #[inline(always)]
    pub fn new() -> Self {
        let stages = &shared!([Stage])[..STAGES];
        // SAFETY: the barriers have this memory to themselves. In each phase the producer arrives once at
        // `filled`, and each warp of the consumers once at `emptied`.
        unsafe {
            let filled = Mbarrier::init(shared!([u64; STAGES]), 1);
            let emptied = Mbarrier::init(shared!([u64; STAGES]), CONSUMER_WARPS);
            Self { stages, filled, emptied, step: 0 }
        }
    }

    /// The step's stage, and how often that has been used before.
    #[inline(always)]
    fn position(&self) -> (usize, usize) {
        (self.step as usize % STAGES, self.step as usize / STAGES)
    }

    /// Waits until the next stage is free, and starts to copy into it.
    ///
    /// # Safety
    /// One thread makes these calls, and the consumers must wait for each.
    #[inline(always)]
    pub unsafe fn fill(&mut self, from: &Stage) {
        let (stage, uses) = self.position();
        if uses > 0 {
            self.emptied[stage].wait(uses - 1);
        }
        self.filled[stage].arrive_expecting(size_of::<Stage>());
        // SAFETY: the stage is free, and the rest is the caller's duty.
        unsafe { bulk::load(from, &self.stages[stage][..], &self.filled[stage]) };
        self.step += 1;
    }

    #[inline(always)]
    pub fn wait(&self) -> &'static Slot<Stage> {
        let (stage, uses) = self.position();
        self.filled[stage].wait(uses);
        &self.stages[stage]
    }

    /// Says that this warp has finished with the stage that it waited for.
    #[inline(always)]
    pub fn release(&mut self) {
        if warp::lane() == 0 {
            self.emptied[self.position().0].arrive();
        }
        self.step += 1;
    }
}
