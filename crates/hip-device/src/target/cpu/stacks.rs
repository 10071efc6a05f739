//! Stacks for fibers, kept between launches.

use std::sync::{Condvar, Mutex};

use corosensei::stack::DefaultStack;

/// As much as an NVIDIA GPU allows a thread, and as much again for unoptimised code.
const STACK_BYTES: usize = 1 << 20;

/// A stack is two mappings, and Linux allows a process 65,530 by default.
const MOST_FOR_WAITING: usize = 16 << 10;

struct Pool {
    spare: Vec<DefaultStack>,
    lent_for_waiting: usize,
    /// How many of those belong to blocks that spin.
    stalled: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { spare: Vec::new(), lent_for_waiting: 0, stalled: 0 });
static RETURNED: Condvar = Condvar::new();

/// Stacks on loan from the pool.
pub(super) struct Stacks {
    stacks: Vec<DefaultStack>,
    for_waiting: usize,
}

impl Stacks {
    /// The one stack that a worker always has.
    pub fn first() -> Self {
        Self::take(1, 0)
    }

    /// A stack for each thread of a block. Waits while too many are on loan.
    pub fn for_waiting(threads: usize) -> Self {
        Self::take(threads, threads)
    }

    fn take(count: usize, for_waiting: usize) -> Self {
        // If every borrower spins, it may be for the block that asks.
        let too_many = |pool: &mut Pool| {
            for_waiting > 0
                && pool.lent_for_waiting + for_waiting > MOST_FOR_WAITING
                && pool.stalled < pool.lent_for_waiting
        };
        let mut pool = RETURNED.wait_while(POOL.lock().unwrap(), too_many).unwrap();
        pool.lent_for_waiting += for_waiting;
        let kept = pool.spare.len().saturating_sub(count);
        let mut loan = Self { stacks: pool.spare.split_off(kept), for_waiting };
        drop(pool);
        let allocate =
            || DefaultStack::new(STACK_BYTES).expect("no memory for a kernel thread's stack");
        loan.stacks.resize_with(count, allocate);
        loan
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut DefaultStack> {
        self.stacks.iter_mut()
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        let mut pool = POOL.lock().unwrap();
        pool.spare.append(&mut self.stacks);
        pool.lent_for_waiting -= self.for_waiting;
        RETURNED.notify_all();
    }
}

/// Tells the pool, while it lives, that a block with so many stacks spins.
pub(super) struct Stall(usize);

impl Stall {
    pub fn new(threads: usize) -> Self {
        POOL.lock().unwrap().stalled += threads;
        RETURNED.notify_all();
        Self(threads)
    }
}

impl Drop for Stall {
    fn drop(&mut self) {
        POOL.lock().unwrap().stalled -= self.0;
    }
}
