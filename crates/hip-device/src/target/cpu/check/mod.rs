//! The checked mode, which finds races, reads of unwritten shared memory, and divergence.
//!
//! One thread of the launch runs at a time, in a fixed order, so a report never depends on timing. A
//! fault is raised as a panic. The functions here are the hooks; with checking off, each is one test.

mod block;
mod history;
mod knowledge;
mod memory;
mod report;
mod turns;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::panic::Location;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use block::Block;
pub(super) use block::Meeting;
use bytemuck::Pod;
use history::History;
use memory::{Kind, Memory};
use report::Fault;
use turns::{Seat, Turns};

use super::Panic;
use crate::{Ordered, Scope};

type Site = &'static Location<'static>;

/// What the blocks of a checked launch share.
pub(super) struct Checker {
    global: Mutex<Global>,
    turns: Turns,
}

struct Global {
    history: History,
    memory: Memory,
}

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    static RUNNING: RefCell<Option<(Arc<Checker>, Block)>> = const { RefCell::new(None) };
    static FAULT: Cell<Option<Fault>> = const { Cell::new(None) };
}

impl Checker {
    /// `buffers` are the addresses of the kernel's buffers. So many workers must all `join`.
    pub fn new(buffers: &[Range<usize>], workers: usize) -> Arc<Self> {
        let global = Global { history: History::new(), memory: Memory::global(buffers) };
        Arc::new(Self { global: Mutex::new(global), turns: Turns::new(workers) })
    }

    /// Waits for a worker's first turn.
    pub fn join(&self) -> Seat<'_> {
        self.turns.join()
    }

    /// Checks the block with this number, which `run` runs.
    pub fn block(self: &Arc<Self>, number: usize, run: impl FnOnce()) {
        RUNNING.set(Some((self.clone(), Block::new(number))));
        IS_ON.set(true);
        run();
        check(|block, _| block.confirm());
        IS_ON.set(false);
        RUNNING.set(None);
    }
}

/// Ends the check of a block that has panicked, and gives the fault that led to that, if one did.
pub(super) fn explain(panic: Panic) -> Panic {
    IS_ON.set(false);
    let suspected = RUNNING.take().and_then(|(_, block)| block.suspected);
    FAULT.take().or(suspected).map_or(panic, Fault::into_panic)
}

#[inline(always)]
fn is_on() -> bool {
    IS_ON.try_with(Cell::get) == Ok(true)
}

/// Takes one step of the check. After a fault nothing is checked, since destructors may yet run.
#[cold]
#[inline(never)]
fn check(step: impl FnOnce(&mut Block, &mut Global) -> Result<(), Fault>) {
    let outcome = RUNNING.with_borrow_mut(|running| {
        let (checker, block) = running.as_mut().expect("a checked block is running");
        step(block, &mut checker.global.lock().unwrap())
    });
    if let Err(fault) = outcome {
        IS_ON.set(false);
        let text = fault.to_string();
        FAULT.set(Some(fault));
        assert!(std::thread::panicking(), "{text}");
    }
}

/// Comes before a plain read of a slot.
#[inline(always)]
#[track_caller]
pub(crate) fn read<T>(place: *mut T) {
    if is_on() {
        let (place, site) = (bytes(place), Location::caller());
        check(move |block, global| block.access(global, place, Kind::Read, &[], site));
    }
}

/// Comes before a plain write to a slot.
#[inline(always)]
#[track_caller]
pub(crate) fn write<T: Pod>(place: *mut T, value: T) {
    if is_on() {
        let (place, site) = (bytes(place), Location::caller());
        check(move |block, global| {
            block.access(global, place, Kind::Write, bytemuck::bytes_of(&value), site)
        });
    }
}

/// What an atomic operation does to its slot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Load,
    Store,
    Update,
}

/// Comes before an atomic operation.
#[inline(always)]
#[track_caller]
pub(super) fn atomic<T>(Ordered { slot, ordering, scope }: Ordered<T>, operation: Operation) {
    if is_on() {
        let (place, site) = (bytes(slot.as_ptr()), Location::caller());
        check(move |block, global| block.atomic(global, place, operation, ordering, scope, site));
    }
}

#[inline(always)]
pub(super) fn fence(ordering: Ordering, scope: Scope) {
    if is_on() {
        check(move |block, global| {
            block.fence(&mut global.history, ordering, scope);
            Ok(())
        });
    }
}

/// Comes with each use of `shared!`.
#[inline(always)]
#[track_caller]
pub(super) fn declare(start: *mut u8, len: usize) {
    if is_on() {
        let (place, site) = (std::ptr::slice_from_raw_parts_mut(start, len), Location::caller());
        check(move |block, _| {
            block.shared.declare(place, site);
            Ok(())
        });
    }
}

/// Comes before a thread waits for others.
#[inline(always)]
#[track_caller]
pub(super) fn arrive(meeting: Meeting) {
    if is_on() {
        let site = Location::caller();
        check(move |block, _| {
            block.arrive(meeting, site);
            Ok(())
        });
    }
}

/// Comes before the threads of a block, or of a warp, go on. Those that have returned are left out.
#[inline(always)]
pub(super) fn meet(ranks: impl Iterator<Item = usize>) {
    if is_on() {
        check(|block, global| block.meet(&mut global.history, &ranks.collect::<Vec<_>>()));
    }
}

/// Lets the other workers run while this one's block spins.
pub(super) fn give_way() {
    if is_on() {
        check(|block, _| block.confirm());
    }
    RUNNING.with_borrow(|running| match running {
        Some((checker, _)) => checker.turns.pass(),
        None => std::thread::yield_now(),
    });
}

#[inline(always)]
fn bytes<T>(place: *mut T) -> *mut [u8] {
    std::ptr::slice_from_raw_parts_mut(place.cast(), size_of::<T>())
}
