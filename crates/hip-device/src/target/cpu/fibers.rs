//! Runs the threads of one block, switching between them where they wait.

use std::cell::Cell;
use std::{ptr, thread};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::check;
use super::running::{self, Thread};
use super::stacks::{Stacks, Stall};
use super::thread::CURRENT;

/// What a thread waits for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wait {
    /// The other threads of its block, to which it offers a vote.
    Barrier(bool),
    /// The other lanes of its warp, to which it offers a value.
    Warp(u32),
    /// Its next turn to test a condition.
    Spin,
}

thread_local! {
    static YIELDER: Cell<*const Yielder<(), Wait>> = const { Cell::new(ptr::null()) };
    /// What each lane offered in the running warp's last operation.
    static EXCHANGE: [Cell<u32>; 64] = const { [const { Cell::new(0) }; 64] };
    /// The lanes that offered other than zero in it.
    static WARP_VOTES: Cell<u64> = const { Cell::new(0) };
    /// How many threads offered `true` at the last barrier.
    static BARRIER_VOTES: Cell<u32> = const { Cell::new(0) };
    /// Whether this worker was already unwinding when the block began, as in a launch from a destructor.
    static HOST_IS_UNWINDING: Cell<bool> = const { Cell::new(false) };
}

/// Makes a thread the running one again when it resumes, or is unwound.
struct Running(*const Thread);

impl Drop for Running {
    fn drop(&mut self) {
        running::set(self.0);
    }
}

/// Suspends the current thread, which must be a kernel's.
pub(super) fn wait(wait: Wait) {
    // After a panic the block's threads are unwound, and their destructors have nobody to wait for.
    // That includes the thread that panicked, which must not let others run while it unwinds.
    if YIELDER.get().is_null() || (thread::panicking() && !HOST_IS_UNWINDING.get()) {
        return;
    }
    let (yielder, own) = (YIELDER.get(), Running(running::get()));
    // SAFETY: the thread's record is further up this stack.
    let thread = unsafe { &*own.0 };
    thread.end_band();
    thread.is_last.set(true);
    thread.settle();
    // SAFETY: a fiber sets `YIELDER` to its own whenever it starts or resumes.
    unsafe { &*yielder }.suspend(wait);
    YIELDER.set(yielder);
}

pub(super) fn exchanged(lane: usize) -> u32 {
    EXCHANGE.with(|exchange| exchange[lane].get())
}

pub(super) fn warp_votes() -> u64 {
    WARP_VOTES.get()
}

pub(super) fn barrier_votes() -> u32 {
    BARRIER_VOTES.get()
}

struct Fiber<'a> {
    coroutine: Coroutine<(), Wait, (), &'a mut DefaultStack>,
    rank: usize,
    waiting: Option<Wait>,
}

impl<'a> Fiber<'a> {
    fn new(stack: &'a mut DefaultStack, rank: usize, threads: &'a dyn Fn()) -> Self {
        let body = move |yielder: &Yielder<(), Wait>, ()| {
            YIELDER.set(yielder);
            threads();
        };
        // SAFETY: the fiber cannot outlive what it borrows, and this module forgets none.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, body) };
        Self { coroutine, rank, waiting: None }
    }

    fn spins(&self) -> bool {
        self.waiting == Some(Wait::Spin)
    }

    /// Runs until the thread waits or returns.
    fn resume(&mut self) {
        CURRENT.with(|current| current.thread_rank.set(self.rank));
        self.waiting = match self.coroutine.resume(()) {
            CoroutineResult::Yield(wait) => Some(wait),
            CoroutineResult::Return(()) => None,
        };
    }
}

impl Drop for Fiber<'_> {
    fn drop(&mut self) {
        // Dropping the coroutine unwinds a thread that still waits.
        YIELDER.set(ptr::null());
    }
}

/// One worker's means to run blocks.
pub(super) struct Fibers {
    first: Stacks,
    others: Option<Stacks>,
}

impl Fibers {
    pub fn new() -> Self {
        Self { first: Stacks::first(), others: None }
    }

    /// Runs the current block, from the thread of some rank on. `threads` is a kernel's entry point.
    pub fn run_block(&mut self, rank: usize, threads: &dyn Fn()) {
        CURRENT.with(|current| current.has_waited.set(false));
        HOST_IS_UNWINDING.set(thread::panicking());
        let mut first = Fiber::new(self.first.iter_mut().next().unwrap(), rank, threads);
        first.resume();
        if first.waiting.is_none() {
            return;
        }

        let (count, warp_size) = CURRENT.with(|current| {
            current.has_waited.set(true);
            first.rank = current.thread_rank.get();
            (current.block_dim.get().volume(), current.warp_size.get())
        });
        let stacks = self.others.get_or_insert_with(|| Stacks::for_waiting(count)).iter_mut();
        let others =
            stacks.zip(first.rank + 1..count).map(|(stack, rank)| Fiber::new(stack, rank, threads));
        let mut fibers: Vec<_> = [first].into_iter().chain(others).collect();

        fibers[1..].iter_mut().for_each(Fiber::resume);
        let mut stall = None;
        while !fibers.is_empty() {
            for warp in fibers.chunk_by_mut(|a, b| a.rank / warp_size == b.rank / warp_size) {
                run_to_barrier(warp, warp_size);
            }
            fibers.retain(|fiber| fiber.waiting.is_some());
            if fibers.iter().any(Fiber::spins) {
                stall.get_or_insert_with(|| Stall::new(count));
                check::give_way();
                fibers.iter_mut().filter(|fiber| fiber.spins()).for_each(Fiber::resume);
            } else {
                stall = None;
                check::meet(fibers.iter().map(|fiber| fiber.rank));
                let votes =
                    fibers.iter().filter(|fiber| fiber.waiting == Some(Wait::Barrier(true)));
                BARRIER_VOTES.set(votes.count() as u32);
                fibers.iter_mut().for_each(Fiber::resume);
            }
        }
    }
}

/// Serves a warp's operations until some lane spins, or each has returned or waits at a barrier.
fn run_to_barrier(warp: &mut [Fiber], warp_size: usize) {
    let in_operation = |fiber: &Fiber| matches!(fiber.waiting, Some(Wait::Warp(_)));
    while warp.iter().any(in_operation) && !warp.iter().any(Fiber::spins) {
        check::meet(warp.iter().filter(|fiber| fiber.waiting.is_some()).map(|fiber| fiber.rank));
        let mut votes = 0;
        for fiber in &*warp {
            if let Some(Wait::Warp(value)) = fiber.waiting {
                let lane = fiber.rank % warp_size;
                EXCHANGE.with(|exchange| exchange[lane].set(value));
                votes |= u64::from(value != 0) << lane;
            }
        }
        WARP_VOTES.set(votes);
        warp.iter_mut().filter(|fiber| in_operation(fiber)).for_each(Fiber::resume);
    }
}
