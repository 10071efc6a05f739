//! Rows on the CPU, by `rustfft` and `realfft`.

use std::sync::Arc;

use hip::{Result, Stream};
use num_complex::Complex;
use rayon::prelude::*;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::algorithm::BluesteinsAlgorithm;
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use super::axes::Rows;
use crate::Real;
use crate::own::{Job, Signals};
use crate::problem::{Number, Problem};

/// Fewer values than this are not worth another core's time.
const LEAST_SHARE: usize = 1 << 14;

#[derive(Clone)]
enum Kind<T> {
    Complex(Arc<dyn Fft<T>>),
    FromReal(Arc<dyn RealToComplex<T>>),
    ToReal(Arc<dyn ComplexToReal<T>>),
    /// A real transform as a complex one of the same length.
    Widened(Arc<dyn Fft<T>>),
}

#[derive(Clone)]
struct Host<T> {
    kind: Kind<T>,
    scale: T,
}

pub fn prepare<T: Real + FftNum>(_: &Stream, problem: &Problem) -> Result<Box<dyn Rows<T>>> {
    let len = problem.signals.shape[3];
    let direction =
        if problem.is_inverse() { FftDirection::Inverse } else { FftDirection::Forward };
    // The library would nest Rader's method, or pad to a rougher length, and its errors then pass 2e-15.
    let is_delicate = problem.number == Number::F64 && len > 2048 && !is_smooth(len);
    let padded = || {
        let inner = FftPlanner::new().plan_fft((2 * len).next_power_of_two(), direction);
        Arc::new(BluesteinsAlgorithm::new(len, inner))
    };
    let kind = match (problem.is_real, problem.is_inverse()) {
        (false, _) if is_delicate => Kind::Complex(padded()),
        (true, _) if is_delicate => Kind::Widened(padded()),
        (false, _) => Kind::Complex(FftPlanner::new().plan_fft(len, direction)),
        (true, false) => Kind::FromReal(RealFftPlanner::new().plan_fft_forward(len)),
        (true, true) => Kind::ToReal(RealFftPlanner::new().plan_fft_inverse(len)),
    };
    Ok(Box::new(Host { kind, scale: T::nearest(problem.scale) }))
}

/// Whether the library has a butterfly for each prime factor.
fn is_smooth(mut len: usize) -> bool {
    for factor in 2..=31 {
        while len.is_multiple_of(factor) {
            len /= factor;
        }
    }
    len == 1
}

impl<T: Real + FftNum> Rows<T> for Host<T> {
    unsafe fn queue(&self, stream: &Stream, job: Job<T>) -> Result<()> {
        let (host, least) = (self.clone(), LEAST_SHARE.div_ceil(job.from.len as usize));
        stream.run_on_cpu("fft", move || {
            let rows = (0..job.count as usize).into_par_iter().with_min_len(least);
            // SAFETY: the caller's duty, and one thread has each row.
            rows.for_each_init(Scratch::default, |scratch, row| unsafe {
                host.transform(job.from.skip(row), job.to.skip(row), scratch);
            });
        })
    }
}

type Scratch<T> = (Vec<Complex<T>>, Vec<T>);

impl<T: Real + FftNum> Host<T> {
    /// # Safety
    /// The first signal of each must be valid, and this thread's alone to write.
    unsafe fn transform(&self, from: Signals<T>, to: Signals<T>, (scratch, copy): &mut Scratch<T>) {
        let (input, len, zero) = (from.start.get(), from.len as usize, Complex::from(T::zero()));
        // SAFETY: the caller's duty. Only a complex transform is ever in place.
        unsafe {
            match &self.kind {
                Kind::Complex(fft) => {
                    scratch.resize(fft.get_inplace_scratch_len(), zero);
                    if input != to.start.get() {
                        input.copy_to_nonoverlapping(to.start.get(), 2 * len);
                    }
                    fft.process_with_scratch(first(to), scratch);
                }
                Kind::FromReal(fft) => {
                    scratch.resize(fft.get_scratch_len(), zero);
                    // The library uses its input as room to work in.
                    std::slice::from_raw_parts(input, len).clone_into(copy);
                    fft.process_with_scratch(copy, first(to), scratch).expect("the lengths fit");
                }
                Kind::ToReal(fft) => {
                    scratch.resize(fft.get_scratch_len(), zero);
                    // It reports imaginary parts in the edge bins, having finished as if they were zero.
                    let done = fft.process_with_scratch(first(from), first(to), scratch);
                    assert!(matches!(done, Ok(()) | Err(realfft::FftError::InputValues(..))));
                }
                Kind::Widened(fft) => {
                    scratch.resize(fft.len() + fft.get_inplace_scratch_len(), zero);
                    let (row, scratch) = scratch.split_at_mut(fft.len());
                    widen(from, row);
                    fft.process_with_scratch(row, scratch);
                    narrow(row, to);
                }
            }
            if self.scale != T::one() {
                first::<T, T>(to).iter_mut().for_each(|number| *number = *number * self.scale);
            }
        }
    }
}

/// Fills a row with a real signal, or with half a spectrum and its mirror image.
///
/// # Safety
/// The first signal must be valid.
unsafe fn widen<T: Real + FftNum>(from: Signals<T>, row: &mut [Complex<T>]) {
    let (cursor, len) = (from.at(1, 0), row.len());
    for (index, value) in row.iter_mut().enumerate() {
        // SAFETY: the caller's duty.
        let get = |index: usize| unsafe { cursor.get(0, index as u32) };
        *value = if index < from.len as usize { get(index) } else { get(len - index).conj() };
    }
}

/// Keeps a row's real parts, or its first half.
///
/// # Safety
/// The first signal must be valid, and this thread's alone.
unsafe fn narrow<T: Real>(row: &[Complex<T>], to: Signals<T>) {
    // SAFETY: the caller's duty.
    (0..).zip(row).for_each(|(index, &value)| unsafe { to.at(1, 0).set(0, index, value) });
}

/// The first signal, as real or complex numbers.
///
/// # Safety
/// It must be valid, and not otherwise borrowed.
unsafe fn first<'a, T, E>(signals: Signals<T>) -> &'a mut [E] {
    let bytes = signals.len as usize * size_of::<T>() * if signals.is_real { 1 } else { 2 };
    // SAFETY: the caller's duty.
    unsafe { std::slice::from_raw_parts_mut(signals.start.get().cast(), bytes / size_of::<E>()) }
}
