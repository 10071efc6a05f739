//! Shared memory on the CPU.

use std::alloc::Layout;
use std::any::TypeId;
use std::cell::RefCell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{SHARED_BYTES, check};

/// A `&'static Slot` may outlive its block, so this memory is reused but never freed.
type Memory = &'static [AtomicU64];

static SPARE: Mutex<Vec<Memory>> = Mutex::new(Vec::new());

struct Arena {
    memory: Memory,
    used: usize,
    places: Vec<(TypeId, *mut u8)>,
}

impl Drop for Arena {
    fn drop(&mut self) {
        SPARE.lock().unwrap().push(self.memory);
    }
}

thread_local! {
    static ARENA: RefCell<Arena> = {
        let allocate = || &*Vec::leak((0..SHARED_BYTES / 8).map(|_| AtomicU64::new(0)).collect());
        let memory = SPARE.lock().unwrap().pop().unwrap_or_else(allocate);
        RefCell::new(Arena { memory, used: 0, places: Vec::new() })
    };
}

/// The current block's memory for one use of `shared!`.
#[track_caller]
pub(super) fn place(site: TypeId, layout: Layout) -> *mut u8 {
    let start = find_or_allot(site, layout);
    check::declare(start, layout.size());
    start
}

fn find_or_allot(site: TypeId, layout: Layout) -> *mut u8 {
    ARENA.with_borrow_mut(|arena| {
        if let Some(&(_, place)) = arena.places.iter().find(|(known, _)| *known == site) {
            return place;
        }
        let free = arena.memory.as_ptr().cast::<u8>().cast_mut().wrapping_add(arena.used);
        let padding = free.align_offset(layout.align());
        let used = arena.used + padding + layout.size();
        assert!(
            used <= SHARED_BYTES,
            "{used} bytes of shared memory are over the limit of {SHARED_BYTES}"
        );
        let place = free.wrapping_add(padding);
        arena.used = used;
        arena.places.push((site, place));
        place
    })
}

/// Wipes what the last block wrote, so that the next cannot come to depend on it.
pub(super) fn clear() {
    ARENA.with_borrow_mut(|arena| {
        arena.memory[..arena.used.div_ceil(8)].iter().for_each(|word| word.store(0, Relaxed));
        arena.used = 0;
        arena.places.clear();
    });
}
