//! Turns long signals into rows that fit in a block, and back. It is a block's first step, through memory.

use hip::Result;
use hip::prelude::*;
use num_complex::Complex;
use num_traits::One;

use super::{Job, Roots};
use crate::Real;
use crate::block::THREADS;
use crate::block::columns::{self, Place};
use crate::real::{Pair, complex, times};

/// Sees each signal as `radix` rows of `width` values.
pub struct Cut<T: Real> {
    pub radix: usize,
    pub width: usize,
    /// One for each value.
    pub twiddles: Buffer<Pair<T>>,
}

impl<T: Real> Cut<T> {
    /// Cuts that follow one another, from signals of `len` values.
    pub fn chain(stream: &Stream, mut len: usize, radices: &[usize]) -> Result<Vec<Self>> {
        let cut = |&radix: &usize| {
            len /= radix;
            let twiddles = Roots::twiddles(radix, len).table(stream, radix * len)?;
            Ok(Self { radix, width: len, twiddles })
        };
        radices.iter().map(cut).collect()
    }

    /// Makes rows of signals, or with `IS_BACK` signals of rows. `weights` multiply the signals' values.
    ///
    /// # Safety
    /// The signals must be valid until the work is over. Those of `to` must be those of `from`, or lie apart.
    pub unsafe fn launch<const IS_BACK: bool>(
        &self,
        stream: &Stream,
        job: Job<T>,
        weights: &Slice<Pair<T>>,
    ) -> Result<()> {
        let each = columns::signals(self.radix);
        let threads = (job.count as usize).div_ceil(each) * self.width;
        let size = [self.radix, self.width, each].map(|size| size as u32);
        // SAFETY: the caller's duty.
        unsafe { transform_columns::<T, IS_BACK>(job, size, &self.twiddles, weights) }
            .launch(stream, threads)
    }
}

#[hip::kernel(max_threads = THREADS, min_blocks = 2)]
unsafe fn transform_columns<T: Real, const IS_BACK: bool>(
    job: Job<T>,
    [radix, width, each]: [u32; 3],
    twiddles: &[Pair<T>],
    weights: &[Pair<T>],
) {
    // The host keeps a launch's signals within its scratch memory, and so its threads within 32 bits.
    let (group, column) = (global_id() as u32 / width, global_id() as u32 % width);
    let first = group as usize * each as usize;
    let count = job.count.saturating_sub(first as u64).min(each.into()) as u32;
    let [from, to] = [job.from, job.to].map(|signals| signals.skip(first).at(count, column));

    let index = |row: usize| (row as u32 * width + column) as usize;
    // SAFETY: there is a twiddle factor for each row and column.
    let twiddle = |row| complex(unsafe { *twiddles.get_unchecked(index(row)) });
    let weight = |row| weights.get(index(row)).map_or(Complex::one(), |&weight| complex(weight));
    let load = |Place { signal, row, .. }| {
        // SAFETY: the host's duty.
        let value = unsafe { from.get(signal, row as u32 * width) };
        if IS_BACK { value } else { times(value, weight(row)) }
    };
    let store = |Place { signal, row, .. }, value| {
        let value = if IS_BACK { times(value, weight(row)) } else { value };
        // SAFETY: the host's duty. The thread has loaded all of its column, and no other has it.
        unsafe { to.set(signal, row as u32 * width, value) }
    };
    columns::transform::<T, IS_BACK, false>(radix as usize, load, twiddle, store);
}
