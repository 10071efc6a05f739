//! Cyclic convolution, of the lengths that have a [`Route`].

use hip::prelude::*;
use hip::{DevicePtr, Result, func};
use num_complex::Complex;

use super::long::Cut;
use super::route::Route;
use super::rows::{self, Job};
use super::{Roots, Signals};
use crate::Real;
use crate::block::{Bin, Plan};
use crate::real::{Pair, complex, pair, times};

fn knob() -> usize {
    std::env::var("SCRATCH").map_or(256, |v| v.parse().unwrap()) << 20
}

/// Where to write a spectrum, and what to multiply it by.
pub type Record<T> = (DevicePtr<Pair<T>>, T);

/// What multiplies signals on their way in and out.
pub struct Weights<T: Real> {
    /// For the cuts, which touch the signals first and last.
    of_signals: Buffer<Pair<T>>,
    of_rows: [Buffer<Pair<T>>; 2],
}

pub struct Cyclic<T: Real> {
    route: Route,
    plan: Plan<T>,
    cuts: Vec<Cut<T>>,
}

impl<T: Real> Cyclic<T> {
    pub fn new(stream: &Stream, route: Route) -> Result<Self> {
        let mut width = route.len();
        let cut = |&radix: &usize| {
            width /= radix;
            Ok(Cut {
                radix,
                width,
                twiddles: roots(stream, Roots::twiddles(radix, width), radix * width)?,
            })
        };
        let cuts = route.cuts.iter().map(cut).collect::<Result<_>>()?;
        Ok(Self { plan: Plan::new(stream, route.block)?, cuts, route })
    }

    pub fn len(&self) -> usize {
        self.route.len()
    }

    /// Weights that multiply both ways by the first `chirp` values of a [chirp](Roots::chirp), or by 1.
    pub fn weights(&self, stream: &Stream, chirp: isize) -> Result<Weights<T>> {
        let (outer, inner) = if self.cuts.is_empty() { (0, chirp) } else { (chirp, 0) };
        let Route { halves, block, .. } = self.route;
        let of_signals = roots(
            stream,
            Roots { chirp, ..Roots::twiddles(1, outer.unsigned_abs()) },
            outer.unsigned_abs(),
        )?;
        let len = if halves == 2 { 2 * block } else { inner.unsigned_abs() };
        let [forward, back] = [false, true].map(|is_inverse| {
            roots(stream, Roots { is_inverse, chirp: inner, ..Roots::twiddles(halves, block) }, len)
        });
        Ok(Weights { of_signals, of_rows: [forward?, back?] })
    }

    /// The spectrum of one signal, times `scale`, in the order in which [`convolve`](Self::convolve) reads it.
    /// With a `scale` of 1, that makes the plain convolution.
    ///
    /// # Safety
    /// The signal must be valid until the work is over.
    pub unsafe fn spectrum(
        &self,
        stream: &Stream,
        from: Signals<T>,
        scale: f64,
    ) -> Result<Buffer<Pair<T>>> {
        let mut spectrum = stream.unspecified(self.len())?;
        let job = Job { from, to: Signals { len: 0, ..from }, count: 1 };
        let (weights, none) = (self.weights(stream, 0)?, stream.zeros(0)?);
        let record =
            Some((DevicePtr::new(spectrum.as_mut_ptr()), T::nearest(scale / self.len() as f64)));
        // SAFETY: the caller's duty, and the kernel writes each bin of the new spectrum.
        unsafe {
            let run = || T::convolve(self, stream, job, &weights, &none, record);
            stream.using(&[spectrum.overwriting()], run)??;
        }
        Ok(spectrum)
    }

    /// Multiplies each signal's spectrum by `spectrum`. Where that is empty, it writes to `record` instead.
    ///
    /// # Safety
    /// As [`filter`](Self::filter).
    pub unsafe fn convolve(
        &self,
        stream: &Stream,
        job: Job<T>,
        weights: &Weights<T>,
        spectrum: &Slice<Pair<T>>,
        record: Option<Record<T>>,
    ) -> Result<()> {
        let width = (self.route.halves * self.route.block) as u32;
        let rows = self.len() as u32 / width;
        // One kernel serves both purposes, since each kernel adds to every program's build.
        let multiply = func!([spectrum] move |bin: Bin, value: Complex<T>| {
            let position = (bin.signal as u32 % rows * width) as usize + bin.position;
            if let Some((record, scale)) = record {
                // SAFETY: there is room for each bin, and one thread has it.
                unsafe { record.get().add(position).write(pair(value * scale)) };
                return value;
            }
            // SAFETY: the spectrum has each bin.
            times(value, complex(unsafe { *spectrum.get_unchecked(position) }))
        });
        // SAFETY: the caller's duty.
        unsafe { self.filter(stream, job, weights, multiply, &mut stream.zeros(0)?) }
    }

    /// Goes forward, applies `change`, and comes back with no scaling. Only where the route has no cuts
    /// are a bin's signal and frequency those of the job.
    ///
    /// # Safety
    /// The signals must be valid until the work is over. Those of `to` must be those of `from`, or lie apart.
    pub unsafe fn filter<F: Fn(Bin, Complex<T>) -> Complex<T>>(
        &self,
        stream: &Stream,
        job: Job<T>,
        weights: &Weights<T>,
        change: impl Func<F>,
        witness: &mut Slice<u8>,
    ) -> Result<()> {
        let (plan, of_rows) = (&self.plan, weights.of_rows.each_ref().map(|table| &**table));
        // SAFETY: the caller's duty, or the signals are in the scratch buffer.
        let mut filter_rows = |job| unsafe {
            match self.route.halves {
                1 => rows::launch::<T, F, 1>(stream, plan, job, of_rows, change, witness),
                _ => rows::launch::<T, F, 2>(stream, plan, job, of_rows, change, witness),
            }
        };
        let Some((first, others)) = self.cuts.split_first() else { return filter_rows(job) };

        let most = (knob() / size_of::<Pair<T>>() / self.len()).max(1);
        let all = job.count as usize;
        let each = all.div_ceil(all.div_ceil(most));
        let mut scratch = stream.unspecified::<Pair<T>>(each * self.len())?;
        let (start, none) = (scratch.as_ptr(), stream.zeros(0)?);
        let mut in_turns = || {
            for done in (0..all).step_by(each) {
                let count = each.min(all - done);
                let in_place = |len| {
                    let signals = Signals::packed(start, len);
                    Job { from: signals, to: signals, count: (count * self.len() / len) as u64 }
                };
                let whole = in_place(self.len());
                // SAFETY: the caller's duty, and the scratch buffer has room for these signals.
                unsafe {
                    T::cut(
                        first,
                        stream,
                        false,
                        Job { from: job.from.skip(done), ..whole },
                        &weights.of_signals,
                    )?;
                    for cut in others {
                        T::cut(cut, stream, false, in_place(cut.radix * cut.width), &none)?;
                    }
                    filter_rows(in_place(self.route.halves * self.route.block))?;
                    for cut in others.iter().rev() {
                        T::cut(cut, stream, true, in_place(cut.radix * cut.width), &none)?;
                    }
                    T::cut(
                        first,
                        stream,
                        true,
                        Job { to: job.to.skip(done), ..whole },
                        &weights.of_signals,
                    )?;
                }
            }
            Ok(())
        };
        // SAFETY: the kernels reach the scratch buffer by its pointer.
        unsafe { stream.using(&[scratch.writing()], &mut in_turns) }?
    }
}

fn roots<T: Real>(stream: &Stream, roots: Roots, len: usize) -> Result<Buffer<Pair<T>>> {
    let mut table = stream.unspecified(len)?;
    T::fill_roots(stream, roots, &mut table)?;
    Ok(table)
}
