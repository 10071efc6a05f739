//! Copies between ordinary host memory and a device.
//!
//! A GPU reaches only pinned memory, and a driver fills its own with one thread, which is several times
//! slower than the bus. So large copies go through pinned chunks of ours, on several threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{ptr, thread};

use crate::backend::Memory;
use crate::order::Span;
use crate::{Device, Platform, Result, Stream, allocation, unpoisoned};

const CHUNK_BYTES: usize = 2 << 20;
/// A thread has to move about so much to be worth starting.
const BYTES_PER_THREAD: usize = 4 << 20;
const MOST_THREADS: usize = 12;

/// Towards the device, or away from it.
#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Up,
    Down,
}

/// The pinned chunks that no copy is using.
#[derive(Default)]
pub(crate) struct Chunks(Mutex<Vec<usize>>);

impl Chunks {
    fn take(&self, stream: &Stream) -> Result<usize> {
        let spare = unpoisoned(self.0.lock()).pop();
        let (device, raw) = (stream.device(), stream.raw());
        spare.map_or_else(
            || allocation::outside_the_pool(device, raw, Memory::Pinned, CHUNK_BYTES),
            Ok,
        )
    }

    pub fn free(&self, device: &Device) -> Result<()> {
        let chunks = std::mem::take(&mut *unpoisoned(self.0.lock()));
        // SAFETY: no copy is using them.
        let free = |chunk| unsafe { device.driver().free(Memory::Pinned, chunk, CHUNK_BYTES) };
        chunks.into_iter().try_for_each(free)
    }
}

/// Queues or makes a copy between `span` and as many bytes at `host`.
///
/// # Safety
/// Both must be borrowed until the stream is idle, and it must come after their conflicting uses.
pub(crate) unsafe fn copy(
    stream: &Stream,
    direction: Direction,
    span: Span,
    host: usize,
) -> Result<()> {
    let copy = Staged { stream, direction, span, host, next: AtomicUsize::new(0) };
    let threads = span.bytes / BYTES_PER_THREAD;
    if threads < 2 || stream.device().platform() == Platform::Cpu {
        // SAFETY: the caller's duty.
        return unsafe { copy.queue(span.start, host, span.bytes) };
    }
    let threads = threads.min(MOST_THREADS).min(Device::cpu().multiprocessors());
    // SAFETY: the caller's duty.
    let work = || unsafe { copy.work() };
    thread::scope(|scope| {
        // Fewer threads are only slower.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let own = work();
        helpers
            .into_iter()
            .map(|helper| helper.join().expect("a copy does not panic"))
            .fold(own, Result::and)
    })
}

struct Staged<'a> {
    stream: &'a Stream,
    direction: Direction,
    span: Span,
    host: usize,
    /// The offset of the first piece that no thread has taken.
    next: AtomicUsize,
}

/// The duties of the unsafe methods are those of [`copy`].
impl Staged<'_> {
    /// Moves pieces through one chunk until none is left. Meanwhile the other threads keep the bus busy.
    unsafe fn work(&self) -> Result<()> {
        let device = self.stream.device();
        let offsets = std::iter::repeat_with(|| self.next.fetch_add(CHUNK_BYTES, Relaxed));
        let mut pieces = offsets.take_while(|&offset| offset < self.span.bytes).map(|at| {
            (self.span.start + at, self.host + at, CHUNK_BYTES.min(self.span.bytes - at))
        });
        let Ok(chunk) = device.chunks().take(self.stream) else {
            // SAFETY: the caller's duty. Where no more memory can be pinned, the driver still has its own.
            return pieces
                .try_for_each(|(start, host, bytes)| unsafe { self.queue(start, host, bytes) });
        };
        for (start, host, bytes) in pieces {
            // SAFETY: the caller's duty; the chunk is this thread's, and is lost if a copy may still use it.
            unsafe {
                if let Direction::Up = self.direction {
                    copy_on_host(chunk, host, bytes);
                }
                self.queue(start, chunk, bytes)?;
                device.driver().synchronize(self.stream.raw())?;
                if let Direction::Down = self.direction {
                    copy_on_host(host, chunk, bytes);
                }
            }
        }
        unpoisoned(device.chunks().0.lock()).push(chunk);
        Ok(())
    }

    unsafe fn queue(&self, device: usize, host: usize, bytes: usize) -> Result<()> {
        let (to, from) = match self.direction {
            Direction::Up => (device, host),
            Direction::Down => (host, device),
        };
        // SAFETY: the caller's duty.
        unsafe { self.stream.device().driver().copy(self.stream.raw(), to, from, bytes) }
    }
}

unsafe fn copy_on_host(to: usize, from: usize, bytes: usize) {
    let (to, from) =
        (ptr::with_exposed_provenance_mut(to), ptr::with_exposed_provenance::<u8>(from));
    // SAFETY: the caller's duty.
    unsafe { ptr::copy_nonoverlapping(from, to, bytes) }
}

/// Says that new memory is about to be filled. Otherwise a large download spends its time on page faults.
pub(crate) fn prefer_huge_pages(start: usize, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let (first, end) = (start.next_multiple_of(HUGE_PAGE), (start + bytes) / HUGE_PAGE * HUGE_PAGE);
    if first < end {
        // SAFETY: the advice changes no contents.
        #[cfg(all(target_os = "linux", not(hip_device)))]
        unsafe {
            libc::madvise(first as _, end - first, libc::MADV_HUGEPAGE)
        };
    }
}
