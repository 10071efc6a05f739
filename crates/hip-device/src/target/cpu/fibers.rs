//! Runs the threads of one block, switching between them where they wait.

use std::cell::Cell;
use std::ptr;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::stacks::Stacks;
use super::thread::CURRENT;

/// What a thread waits for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wait {
    Barrier,
    /// The other lanes of its warp, to which it offers a value.
    Warp(u32),
}

thread_local! {
    static YIELDER: Cell<*const Yielder<(), Wait>> = const { Cell::new(ptr::null()) };
    /// What each lane offered in the running warp's last operation.
    static EXCHANGE: [Cell<u32>; 64] = const { [const { Cell::new(0) }; 64] };
}

/// Suspends the current thread, which must be a kernel's.
pub(super) fn wait(wait: Wait) {
    // After a panic the block's threads are unwound, and their destructors have nobody to wait for.
    if YIELDER.get().is_null() {
        return;
    }
    let yielder = YIELDER.get();
    // SAFETY: a fiber sets `YIELDER` to its own whenever it starts or resumes.
    unsafe { &*yielder }.suspend(wait);
    YIELDER.set(yielder);
}

pub(super) fn exchanged(lane: usize) -> u32 {
    EXCHANGE.with(|exchange| exchange[lane].get())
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

    /// Runs the current block. `threads` is a kernel's entry point.
    pub fn run_block(&mut self, threads: &dyn Fn()) {
        CURRENT.with(|current| current.has_waited.set(false));
        let mut first = Fiber::new(self.first.iter_mut().next().unwrap(), 0, threads);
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
        while !fibers.is_empty() {
            for warp in fibers.chunk_by_mut(|a, b| a.rank / warp_size == b.rank / warp_size) {
                run_to_barrier(warp, warp_size);
            }
            fibers.retain(|fiber| fiber.waiting.is_some());
            fibers.iter_mut().for_each(Fiber::resume);
        }
    }
}

/// Serves a warp's operations until each of its lanes has returned or waits at a barrier.
fn run_to_barrier(warp: &mut [Fiber], warp_size: usize) {
    let in_operation = |fiber: &Fiber| matches!(fiber.waiting, Some(Wait::Warp(_)));
    while warp.iter().any(in_operation) {
        for fiber in &*warp {
            if let Some(Wait::Warp(value)) = fiber.waiting {
                EXCHANGE.with(|exchange| exchange[fiber.rank % warp_size].set(value));
            }
        }
        warp.iter_mut().filter(|fiber| in_operation(fiber)).for_each(Fiber::resume);
    }
}
