//! Rows on the CPU, by `rustfft` and `realfft`.

use std::sync::Arc;

use hip::{Result, Stream};
use num_complex::Complex;
use rayon::prelude::*;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use super::axes::Rows;
use crate::Real;
use crate::own::{Job, Signals};
use crate::problem::Problem;

/// Fewer values than this are not worth another core's time.
const LEAST_SHARE: usize = 1 << 14;

#[derive(Clone)]
enum Kind<T> {
    Complex(Arc<dyn Fft<T>>),
    FromReal(Arc<dyn RealToComplex<T>>),
    ToReal(Arc<dyn ComplexToReal<T>>),
}

#[derive(Clone)]
struct Host<T> {
    kind: Kind<T>,
    scale: T,
}

pub fn prepare<T: Real + FftNum>(_: &Stream, problem: &Problem) -> Result<Box<dyn Rows<T>>> {
    let len = problem.signals.shape[3];
    let complex = |direction| Kind::Complex(FftPlanner::new().plan_fft(len, direction));
    let kind = match (problem.is_real, problem.is_inverse()) {
        (false, false) => complex(FftDirection::Forward),
        (false, true) => complex(FftDirection::Inverse),
        (true, false) => Kind::FromReal(RealFftPlanner::new().plan_fft_forward(len)),
        (true, true) => Kind::ToReal(RealFftPlanner::new().plan_fft_inverse(len)),
    };
    Ok(Box::new(Host { kind, scale: T::nearest(problem.scale) }))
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
            }
            if self.scale != T::one() {
                first::<T, T>(to).iter_mut().for_each(|number| *number = *number * self.scale);
            }
        }
    }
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
