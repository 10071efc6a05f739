//! Deals a launch's blocks out to workers.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::arena;
use super::check::{self, Checker};
use super::fibers::Fibers;
use super::panic::{self, Panic};
use super::rows;
use super::thread::{CURRENT, position};
use crate::Dim3;
use crate::abi::Instance;

/// The most blocks that a worker runs before it looks whether another has panicked.
const LONGEST_SPAN: usize = 64;

/// What to run on the CPU.
pub struct Launch<'a> {
    /// The kernel.
    pub instance: Instance,
    /// The bytes of its arguments, at any alignment.
    pub args: *const u8,
    /// The address of each buffer among them.
    pub pointers: &'a [*mut u8],
    /// Blocks in the grid.
    pub grid: Dim3,
    /// Threads in a block.
    pub block: Dim3,
    /// The size of each block's launch-sized shared memory.
    pub shared_bytes: usize,
    /// In a cooperative launch, which needs a worker for each block, a zero for `grid::sync` to count in.
    pub arrivals: Option<&'a AtomicU32>,
    /// 32 or 64.
    pub warp_size: usize,
}

/// A launch in progress. Any number of workers call [`work`](Self::work).
pub struct Grid<'a> {
    launch: Launch<'a>,
    blocks_per_turn: usize,
    next_block: AtomicUsize,
    panic: OnceLock<Panic>,
    checker: Option<Arc<Checker>>,
}

// SAFETY: arguments are `Sync`, and a kernel's views keep its threads apart.
unsafe impl Sync for Grid<'_> {}

impl<'a> Grid<'a> {
    /// Prepares a launch for about so many workers.
    ///
    /// # Safety
    /// The arguments and buffers must be those that the kernel was called with, and stay valid and
    /// otherwise unused while the grid lives. A block has 1 to 1,024 threads, a launch fewer than 2^63.
    pub unsafe fn new(launch: Launch<'a>, workers: usize) -> Self {
        // Long turns keep a worker's memory contiguous; several turns each even out the load.
        let blocks_per_turn = launch.grid.volume().div_ceil(workers * 8);
        Self {
            launch,
            blocks_per_turn,
            next_block: AtomicUsize::new(0),
            panic: OnceLock::new(),
            checker: None,
        }
    }

    /// Turns on the checked mode. `buffers` are the addresses of the kernel's buffers.
    ///
    /// Exactly so many workers must then call [`work`](Self::work), each on a thread of its own.
    pub fn check(&mut self, buffers: &[Range<usize>], workers: usize) {
        self.checker = Some(Checker::new(buffers, workers));
    }

    /// Runs blocks until none is left or one has panicked.
    pub fn work(&self) {
        let Launch { grid, block, warp_size, .. } = self.launch;
        CURRENT.with(|current| {
            assert!(!current.in_kernel.get(), "a kernel cannot launch another");
            current.grid_dim.set(grid);
            current.block_dim.set(block);
            current.global_size.set(grid.volume() * block.volume());
            current.shared_bytes.set(self.launch.shared_bytes);
            current.warp_size.set(warp_size);
            current
                .grid_arrivals
                .set(self.launch.arrivals.map_or(std::ptr::null_mut(), AtomicU32::as_ptr));
            current.few_buffers.set(rows::few_buffers(self.launch.pointers));
            current.grid_panic.set(&self.panic);
        });
        let _seat = self.checker.as_deref().map(Checker::join);
        if let Err(panic) = panic::catch(|| self.run_blocks()) {
            let panic = check::explain(panic);
            self.panic.get_or_init(|| panic);
        }
    }

    /// The first panic, once every worker has returned.
    pub fn finish(self) -> Result<(), Panic> {
        self.panic.into_inner().map_or(Ok(()), Err)
    }

    fn run_blocks(&self) {
        let Launch { instance, args, pointers, grid, block, .. } = self.launch;
        // SAFETY: promised to `new`.
        let threads = || unsafe { (instance.entry)(args, pointers.as_ptr()) };
        let mut fibers = Fibers::new();
        let is_one_row = block.volume() == block.x && block.x.is_power_of_two();
        let longest_span = if is_one_row && self.checker.is_none() { LONGEST_SPAN } else { 1 };
        let mut turn = 0..0;
        while self.panic.get().is_none() {
            if turn.is_empty() {
                let first = self.next_block.fetch_add(self.blocks_per_turn, Relaxed);
                turn = first..grid.volume().min(first + self.blocks_per_turn);
            }
            if turn.is_empty() {
                return;
            }
            let at = position(turn.start, grid);
            CURRENT.with(|current| {
                current.block_idx.set(at);
                current.first_id.set(turn.start * block.volume());
                current.span.set(longest_span.min(turn.len()).min(grid.x - at.x));
            });
            arena::clear();
            match &self.checker {
                Some(checker) => checker.block(turn.start, || fibers.run_block(&threads)),
                None => fibers.run_block(&threads),
            }
            turn.start += CURRENT.with(|current| current.block_idx.get().x) - at.x + 1;
        }
    }
}
