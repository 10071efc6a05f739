//! Convolves signals that fit in a block: forward, a change to each bin, and back, in one pass over memory.

use hip::Result;
use hip::prelude::*;
use num_complex::Complex;
use num_traits::{One, Zero};

use super::signals::{Cursor, Signals};
use crate::Real;
use crate::block::butterfly::SLOTS;
use crate::block::{Bin, Fft, Layout, Plan, Sample, THREADS};
use crate::real::{Pair, complex, times};

/// A batch to convolve.
#[derive(Clone, Copy)]
pub struct Job<T> {
    pub from: Signals<T>,
    pub to: Signals<T>,
    pub count: u64,
}

/// Queues the kernel. `change` gets each bin, numbered within the batch and the whole spectrum.
///
/// With `HALVES` of 2 a signal is twice as long as the plan's. Its even bins are then the transform of the
/// sum of its halves, and its odd bins that of their difference times twiddle factors. The block makes one
/// and then the other.
///
/// `weights` multiply the values on the way in, with a row for each half, and then those on the way out.
/// They hold those twiddle factors. If they are empty, all are 1.
///
/// # Safety
/// The signals must be valid until the work is over. Those of `to` must be those of `from`, or lie apart.
pub unsafe fn launch<T: Real, F: Fn(Bin, Complex<T>) -> Complex<T>, const HALVES: usize>(
    stream: &Stream,
    plan: &Plan<T>,
    job: Job<T>,
    weights: [&Slice<Pair<T>>; 2],
    change: impl Func<F>,
    witness: &mut Slice<u8>,
) -> Result<()> {
    let (layout, twiddles) = (plan.layout(), plan.twiddles());
    // SAFETY: the caller's duty.
    unsafe {
        convolve_rows::<T, F, HALVES>(
            job, layout, twiddles, weights[0], weights[1], change, witness,
        )
    }
    .launch(stream, plan.shape(job.count as usize))
}

#[hip::kernel(max_threads = THREADS, min_blocks = if size_of::<T>() == 4 { 4 - HALVES } else { 3 - HALVES })]
unsafe fn convolve_rows<T: Real, F: Fn(Bin, Complex<T>) -> Complex<T>, const HALVES: usize>(
    job: Job<T>,
    layout: Layout,
    twiddles: &[Pair<T>],
    weights_in: &[Pair<T>],
    weights_out: &[Pair<T>],
    change: F,
    _witness: Scatter<u8>,
) {
    // Halves are always of the longest plan. Knowing that, the compiler drops the other radices.
    let layout = if HALVES == 2 { Layout::LONGEST } else { layout };
    let fft = Fft::new(layout, twiddles, shared!([Pair<T>]));
    let (first, len) = (block_idx().x * layout.signals(), layout.len() as u32);
    let count = job.count.saturating_sub(first as u64).min(layout.signals() as u64) as u32;
    let mut kept = [Complex::zero(); SLOTS];

    for half in 0..HALVES {
        let [from, to] =
            [job.from, job.to].map(|signals| signals.skip(first).at(count, thread_idx().x as u32));
        let weight = |weights: &[Pair<T>], cursor: Cursor<T>, sample: Sample| {
            // SAFETY: the host gives whole rows, or none.
            let read =
                || complex(unsafe { *weights.get_unchecked(half * len as usize + sample.index) });
            if !weights.is_empty() & cursor.reaches(sample.offset as u32) {
                read()
            } else {
                Complex::one()
            }
        };
        let load = |sample: Sample| {
            // SAFETY: the host's duty.
            let get = |shift| unsafe { from.get(sample.signal, sample.offset as u32 + shift) };
            let value = match (HALVES, half) {
                (1, _) => get(0),
                (_, 0) => get(0) + get(len),
                _ => get(0) - get(len),
            };
            times(value, weight(weights_in, from, sample))
        };
        let change = |Bin { signal, frequency, position }, value| {
            let (frequency, position) = (frequency * HALVES + half, half * len as usize + position);
            let bin = Bin { signal: first + signal, frequency, position };
            if signal < count as usize { change(bin, value) } else { value }
        };
        let store = |sample: Sample, value| {
            // SAFETY: the host's duty. The block has loaded all of its signals, and no other has them.
            let set = |shift, value| unsafe {
                to.set(sample.signal, sample.offset as u32 + shift, value)
            };
            let (value, kept) =
                (times(value, weight(weights_out, to, sample)), &mut kept[sample.offset / THREADS]);
            match (HALVES, half) {
                (1, _) => set(0, value),
                (_, 0) => *kept = value,
                _ => {
                    set(0, *kept + value);
                    set(len, *kept - value);
                }
            }
        };
        fft.filter(load, change, store);
    }
}
