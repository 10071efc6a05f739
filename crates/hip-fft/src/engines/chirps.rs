//! Rows by our own kernels.

use hip::library::invalid;
use hip::{Result, Stream};

use super::axes::Rows;
use crate::Real;
use crate::own::{Bluestein, Job};
use crate::passes::{Move, edges};
use crate::problem::Problem;

struct Chirps<T: Real> {
    transform: Bluestein<T>,
    /// A real signal is twice the real part of the inverse of half its spectrum, if the bins that the halves
    /// share are halved.
    halving: Option<Move>,
}

pub fn prepare<T: Real>(stream: &Stream, problem: &Problem) -> Result<Box<dyn Rows<T>>> {
    let halving = problem.is_real_inverse().then(|| Move::scaling(edges(problem), 0.5));
    let (len, scale) =
        (problem.signals.shape[3], problem.scale * if halving.is_some() { 2.0 } else { 1.0 });
    let transform = Bluestein::new(stream, len, problem.is_inverse(), scale)?.ok_or_else(|| {
        invalid("shape", format_args!("a length of {len} is too long for `Engine::Own`"))
    })?;
    Ok(Box::new(Chirps { transform, halving }))
}

impl<T: Real> Rows<T> for Chirps<T> {
    unsafe fn queue(&self, stream: &Stream, job: Job<T>) -> Result<()> {
        let spectra = job.from.start.get().cast();
        // SAFETY: the caller's duty, and the inverse of a real transform may change its input.
        unsafe {
            self.halving.map_or(Ok(()), |halving| halving.queue(stream, spectra, spectra))?;
            self.transform.transform(stream, job)
        }
    }
}
