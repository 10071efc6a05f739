//! Many threads make random calls on shared streams, and check each buffer against a model.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::{mem, thread};

use fastrand::Rng;
use futures_lite::future::{block_on, poll_once};
use hip::prelude::*;
use hip::{Graph, HostBuffer, Result};

use crate::common::stream;
use crate::{add, increment};

const THREADS: usize = 16;
const LEN: usize = 700;
/// Each thread leaks at most so many buffers.
const FORGOTTEN: usize = 20;

/// A buffer whose first `LEN` elements all have one value.
struct Known {
    buffer: Buffer<u32>,
    value: u32,
}

impl Known {
    fn new(stream: &Stream, rng: &mut Rng) -> Result<Self> {
        let (mut buffer, value) = (stream.unspecified(LEN << rng.usize(0..6))?, rng.u32(..));
        stream.fill(&mut buffer, value)?;
        Ok(Self { buffer, value })
    }

    fn check(&self, elements: &[u32]) {
        assert!(elements[..LEN].iter().all(|&element| element == self.value));
    }
}

struct Shared {
    streams: Vec<Stream>,
    /// Threads swap their buffers with this one, whatever is in flight.
    passed: Mutex<Known>,
    callbacks_due: Arc<AtomicUsize>,
}

struct Worker {
    rng: Rng,
    own: [Known; 3],
    pinned: HostBuffer<u32>,
    /// It increments a buffer that stays with this thread.
    graph: Graph,
    counter: Known,
    forgotten: usize,
}

impl Worker {
    fn new(stream: &Stream, seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let [a, b, c, counter] = [(); 4].map(|()| Known::new(stream, &mut rng));
        let (own, mut counter) = ([a?, b?, c?], counter?);
        let graph = stream.capture(|stream| increment(&mut counter.buffer).launch(stream, LEN))?;
        Ok(Self { rng, own, pinned: stream.pinned(LEN)?, graph, counter, forgotten: 0 })
    }

    fn step(&mut self, shared: &Shared) -> Result<()> {
        let Self { rng, own, pinned, graph, counter, forgotten } = self;
        let stream = &shared.streams[rng.usize(..shared.streams.len())];
        rng.shuffle(own);
        let [y, x, _] = own;
        match rng.u32(0..100) {
            0..40 => {
                add(&x.buffer[..LEN], &mut y.buffer[..LEN]).launch(stream, LEN)?;
                y.value = y.value.wrapping_add(x.value);
            }
            40..50 => {
                stream.copy(&mut y.buffer[..LEN], &x.buffer[..LEN])?;
                y.value = x.value;
            }
            50..65 => {
                y.check_later(stream, rng, &shared.callbacks_due)?;
            }
            65..66 if *forgotten < FORGOTTEN => {
                mem::forget(mem::replace(y, Known::new(stream, rng)?));
                let mut future = Box::pin(stream.finished());
                block_on(poll_once(&mut future));
                mem::forget(future);
                *forgotten += 1;
            }
            65..72 => mem::swap(y, &mut shared.passed.lock().unwrap()),
            72..78 => {
                graph.launch(stream)?;
                counter.value = counter.value.wrapping_add(1);
            }
            78..82 => {
                add(&counter.buffer[..LEN], &mut y.buffer[..LEN]).launch(stream, LEN)?;
                y.value = y.value.wrapping_add(counter.value);
            }
            82..86 => {
                increment(&mut y.buffer).launch(&stream.device().stream()?, LEN)?;
                y.value = y.value.wrapping_add(1);
            }
            86..90 => stream.wait(&shared.streams[0].record()?)?,
            90..94 => _ = block_on(poll_once(stream.finished())),
            94..96 => _ = block_on(poll_once(y.buffer.to_vec_async())),
            96..98 => {
                stream.copy(pinned, &y.buffer[..LEN])?;
                y.check(&pinned.view()?);
            }
            98 => y.check(&y.buffer.to_vec()?),
            _ => {
                y.value = rng.u32(..);
                stream.write(&mut y.buffer[..LEN], &[y.value; LEN])?;
            }
        }
        Ok(())
    }
}

impl Known {
    /// Replaces the buffer. The old one is dropped at once, or now and then checked by a callback.
    fn check_later(
        &mut self,
        stream: &Stream,
        rng: &mut Rng,
        due: &Arc<AtomicUsize>,
    ) -> Result<()> {
        let (old, due) = (mem::replace(self, Self::new(stream, rng)?), due.clone());
        if rng.u32(0..8) > 0 {
            return Ok(());
        }
        due.fetch_add(1, Relaxed);
        stream.callback(move |result| {
            old.check(&result.and_then(|()| old.buffer.to_vec()).unwrap());
            due.fetch_sub(1, Relaxed);
        })
    }
}

/// The bytes that this process has in the host's memory, and that all have taken on the device.
fn footprint(device: &Device) -> [usize; 2] {
    let status = std::fs::read_to_string("/proc/self/statm").unwrap();
    let pages: usize = status.split(' ').nth(1).unwrap().parse().unwrap();
    [pages * 4096, device.limits().memory_bytes.saturating_sub(device.free_memory().unwrap())]
}

#[test]
fn many_threads_mixing_calls_get_right_results() {
    mix(1, 100);
}

/// With `--nocapture` it shows that memory stays level.
#[test]
#[ignore = "too large for CI or an emulator"]
fn many_threads_mixing_a_million_calls_get_right_results() {
    mix(5, 1_000_000 / 5 / THREADS);
}

fn mix(rounds: usize, steps: usize) {
    let streams: Vec<_> = (0..5).map(|_| stream()).collect();
    let passed = Mutex::new(Known::new(&streams[0], &mut Rng::with_seed(0)).unwrap());
    let shared = &Shared { streams, passed, callbacks_due: Arc::default() };
    let mut workers: Vec<_> =
        (1..=THREADS).map(|seed| Worker::new(&shared.streams[0], seed as u64).unwrap()).collect();
    for round in 1..=rounds {
        thread::scope(|scope| {
            for worker in &mut workers {
                scope.spawn(move || (0..steps).for_each(|_| worker.step(shared).unwrap()));
            }
        });
        let [host, device] = footprint(shared.streams[0].device()).map(|bytes| bytes >> 20);
        println!(
            "{} calls: {host} MiB on the host, {device} on the device",
            round * steps * THREADS
        );
    }
    shared.streams.iter().for_each(|stream| stream.synchronize().unwrap());
    assert_eq!(shared.callbacks_due.load(Relaxed), 0);
    for known in workers.iter().flat_map(|worker| worker.own.iter().chain([&worker.counter])) {
        known.check(&known.buffer.to_vec().unwrap());
    }
}
