//! The loop over a block's threads, in a form that the optimiser can vectorise.
//!
//! A kernel is compiled into it twice. The straight copy serves threads that have exactly one turn at each
//! view, so that a loop over a view is no loop. The general copy serves the rest of each row of the block.

use std::cell::Cell;
use std::ptr;

use super::thread::{CURRENT, position};
use crate::Dim3;
use crate::abi::{Kernel, Pointers};

/// The addresses of a kernel's buffers, if it has few enough for the straight copy.
pub(super) type FewBuffers = [*mut u8; 8];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    General,
    /// The views are made only to learn whether the thread has one turn at each.
    Probing,
    Straight,
}

/// What a thread may ask about itself.
///
/// It is a local of the loop, which no buffer can alias. So once a kernel is inlined, these are registers.
pub(super) struct Thread {
    pub idx: Cell<Dim3>,
    pub rank: Cell<usize>,
    pub block_idx: Dim3,
    pub block_dim: Dim3,
    pub grid_dim: Dim3,
    pub first_id: usize,
    pub global_size: usize,
    pub warp_size: usize,
    pub mode: Cell<Mode>,
    /// What the probe found.
    pub is_straight: Cell<bool>,
    /// Whether it has waited, so that the later threads have fibers of their own.
    pub has_waited: Cell<bool>,
}

thread_local! {
    static THREAD: Cell<*const Thread> = const { Cell::new(ptr::null()) };
}

/// The running thread, or null.
///
/// Of a thread-local's methods only `try_with` is sure to be inlined into another crate.
#[inline(always)]
pub(super) fn running() -> *const Thread {
    THREAD.try_with(Cell::get).unwrap_or(ptr::null())
}

#[inline(always)]
pub(super) fn set_running(thread: *const Thread) {
    _ = THREAD.try_with(|running| running.set(thread));
}

impl Thread {
    /// The next thread of the current block.
    #[inline(always)]
    fn next() -> Self {
        let (rank, block_dim) = CURRENT.with(|it| (it.thread_rank.get(), it.block_dim.get()));
        Self {
            idx: Cell::new(position(rank, block_dim)),
            rank: Cell::new(rank),
            block_idx: CURRENT.with(|current| current.block_idx.get()),
            block_dim,
            grid_dim: CURRENT.with(|current| current.grid_dim.get()),
            first_id: CURRENT.with(|current| current.first_id.get()),
            global_size: CURRENT.with(|current| current.global_size.get()),
            warp_size: CURRENT.with(|current| current.warp_size.get()),
            mode: Cell::new(Mode::General),
            is_straight: Cell::new(false),
            has_waited: Cell::new(false),
        }
    }

    /// The row that it is in, from here on.
    #[inline(always)]
    fn row<'a, K>(&'a self, kernel: &'a K, buffers: *const *mut u8) -> Row<'a, K> {
        let from = self.idx.get();
        Row { thread: self, kernel, buffers, from, first_rank: self.rank.get() - from.x }
    }
}

impl Drop for Thread {
    /// Notes which thread is next, or has panicked. Once there are fibers, their scheduler does.
    #[inline(always)]
    fn drop(&mut self) {
        set_running(ptr::null());
        if !CURRENT.with(|current| current.has_waited.get()) {
            let rank = self.rank.get();
            CURRENT.with(|current| current.thread_rank.set(rank));
        }
    }
}

/// Threads that differ only in `x`.
struct Row<'a, K> {
    thread: &'a Thread,
    kernel: &'a K,
    buffers: *const *mut u8,
    from: Dim3,
    first_rank: usize,
}

impl<K: Kernel> Row<'_, K> {
    #[inline(always)]
    fn enter(&self, x: usize, mode: Mode) {
        self.thread.idx.set(Dim3 { x, ..self.from });
        self.thread.rank.set(self.first_rank + x);
        // Setting these for each thread lets the optimiser see their values.
        self.thread.mode.set(mode);
        set_running(self.thread);
        self.kernel.run(&Pointers::new(self.buffers));
    }

    /// Where the straight threads end. They come first, so this is a bisection that starts at the end.
    #[inline(always)]
    fn straight_end(&self) -> usize {
        let (mut low, mut high) = (self.from.x, self.thread.block_dim.x);
        let mut x = high - 1;
        while low < high {
            self.thread.is_straight.set(true);
            self.enter(x, Mode::Probing);
            (low, high) = if self.thread.is_straight.get() { (x + 1, high) } else { (low, x) };
            x = low.midpoint(high);
        }
        low
    }

    /// Runs the threads before `end`, unless one waits. Returns whether it has moved on to the next row.
    #[inline(always)]
    fn run(&self, end: usize, mode: Mode) -> bool {
        let (Dim3 { x: first, y, z }, size) = (self.from, self.thread.block_dim);
        for x in first..end {
            self.enter(x, mode);
            if self.thread.has_waited.get() {
                return false;
            }
        }
        self.thread.rank.set(self.first_rank + end);
        let next = if y + 1 < size.y { Dim3::new(0, y + 1, z) } else { Dim3::new(0, 0, z + 1) };
        self.thread.idx.set(next);
        end == size.x
    }
}

/// Runs the current thread, and those after it for as long as none has had to wait.
#[inline(always)]
pub fn for_each_thread(kernel: &impl Kernel, buffers: *const *mut u8) {
    let is_over = || {
        CURRENT
            .with(|it| it.has_waited.get() || it.thread_rank.get() == it.block_dim.get().volume())
    };
    loop {
        if let Some([a, b, c, d, e, f, g, h]) = CURRENT.with(|current| current.few_buffers.get())
            && !is_over()
        {
            // SAFETY: `few_buffers` has looked for the processor's features.
            unsafe { run_straight(kernel, a, b, c, d, e, f, g, h) };
            if is_over() {
                return;
            }
        }
        run_general(kernel, buffers);
        if is_over() {
            return;
        }
    }
}

/// What the straight copy needs, if it can serve this launch on this processor.
pub(super) fn few_buffers(buffers: &[*mut u8]) -> Option<FewBuffers> {
    #[cfg(target_arch = "x86_64")]
    if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
        return None;
    }
    let mut few = FewBuffers::default();
    few.get_mut(..buffers.len())?.copy_from_slice(buffers);
    Some(few)
}

/// Runs threads for as long as they are straight.
///
/// Each buffer is a parameter of its own, since only a parameter is known not to point at a local.
///
/// # Safety
/// On x86-64 the processor must have AVX2 and FMA.
#[inline(never)]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
#[expect(clippy::too_many_arguments)]
#[rustfmt::skip]
unsafe fn run_straight(
    kernel: &impl Kernel,
    a: *mut u8, b: *mut u8, c: *mut u8, d: *mut u8, e: *mut u8, f: *mut u8, g: *mut u8, h: *mut u8,
) {
    let (thread, buffers) = (Thread::next(), [a, b, c, d, e, f, g, h]);
    while thread.idx.get().z < thread.block_dim.z {
        let row = thread.row(kernel, buffers.as_ptr());
        if !row.run(row.straight_end(), Mode::Straight) {
            return;
        }
    }
}

/// Runs the rest of a row, or the one thread of a fiber.
#[inline(never)]
fn run_general(kernel: &impl Kernel, buffers: *const *mut u8) {
    let (thread, is_fiber) = (Thread::next(), CURRENT.with(|current| current.has_waited.get()));
    let row = thread.row(kernel, buffers);
    row.run(if is_fiber { row.from.x + 1 } else { thread.block_dim.x }, Mode::General);
}
