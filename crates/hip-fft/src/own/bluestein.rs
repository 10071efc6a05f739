//! Transforms of any length, by Bluestein's method.
//!
//! Since `2nk = n² + k² - (k - n)²`, a transform is a product with a chirp, a convolution with that chirp's
//! conjugate, and the same product again. The convolution can be padded to a length that is fast.

use hip::Result;
use hip::prelude::*;

use super::cyclic::Cyclic;
use super::route::Route;
use super::rows::Job;
use super::{Roots, Signals};
use crate::Real;
use crate::real::Pair;

pub struct Bluestein<T: Real> {
    cyclic: Cyclic<T>,
    weights: Buffer<Pair<T>>,
    spectrum: Buffer<Pair<T>>,
}

impl<T: Real> Bluestein<T> {
    /// A transform in one direction whose results are multiplied by `scale`, or none if `len` is too long.
    pub fn new(stream: &Stream, len: usize, is_inverse: bool, scale: f64) -> Result<Option<Self>> {
        let Some(route) = Route::cheapest::<T>(stream.device(), |padded| padded / 2 >= len) else {
            return Ok(None);
        };
        let cyclic = Cyclic::new(stream, route)?;
        // The chirp repeats after `2 * len`. Its values from `1 - len` to -1 wrap around to the end.
        let mut chirp = stream.zeros(cyclic.len())?;
        let (front, back) = chirp.split_at_mut(cyclic.len() + 1 - len);
        let rate = if is_inverse { -(len as isize) } else { len as isize };
        let roots = Roots { chirp: -rate, ..Roots::twiddles(1, 2 * len) };
        T::fill_roots(stream, roots, &mut front[..len])?;
        T::fill_roots(stream, Roots { first: len + 1, ..roots }, back)?;
        let filter = Signals::packed(chirp.as_ptr(), chirp.len());
        // SAFETY: the kernels read the chirp by its pointer.
        let spectrum = unsafe { cyclic.spectrum(stream, filter, chirp.reading(), scale) }?;
        Ok(Some(Self {
            weights: Roots { chirp: rate, ..roots }.table(stream, len)?,
            cyclic,
            spectrum,
        }))
    }

    /// # Safety
    /// The signals must be valid until the work is over, and no longer than the plan's. Those of `to` must be
    /// those of `from`, or lie apart.
    pub unsafe fn transform(&self, stream: &Stream, job: Job<T>) -> Result<()> {
        // SAFETY: the caller's duty.
        unsafe { T::convolve(&self.cyclic, stream, job, &self.weights, &self.spectrum) }
    }
}
