//! Transforms that the threads of one block make together, for use in any kernel.
//!
//! The host makes a [`Plan`], and passes its [`layout`](Plan::layout) and [`twiddles`](Plan::twiddles) to
//! a kernel, which joins them in an [`Fft`]. Values come and go through closures, so they need never be stored.

pub(crate) mod butterfly;
pub(crate) mod columns;
mod plan;

use std::array;

use butterfly::{SLOTS, Slots, transform_all};
use columns::{Place, swapped};
use hip::prelude::*;
use hip::unroll;
use num_complex::Complex;
use num_traits::Zero;
pub use plan::{Layout, Plan};

use crate::Real;
pub use crate::real::Pair;
use crate::real::{complex, pair, times};

/// The threads that a block must have, all along `x`.
pub const THREADS: usize = SLOTS * SLOTS;

/// The values in a row, which 16 threads transform as a square.
const ROW: usize = THREADS;
/// The twiddle factors of each row and column, and then those of the square.
const TWIDDLES: usize = (SLOTS + 1) * ROW;

/// The values in one line of a row's square. Padding spreads the square's columns over the banks, but would
/// take `f64` past the 64 KiB that many GPUs have. Those lines are shuffled instead.
const fn line<T>() -> usize {
    if size_of::<T>() == 4 { SLOTS + 1 } else { SLOTS }
}

/// The values that a transform needs in shared memory.
pub const fn shared_len<T: Real>() -> usize {
    SLOTS * SLOTS * line::<T>()
}

/// A value of a signal.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Which of the block's signals it belongs to.
    pub signal: usize,
    /// Its place in the signal.
    pub index: usize,
    /// Its place less the thread's index in the block. Once the kernel is compiled, this is a constant.
    pub offset: usize,
}

/// A value of a spectrum.
#[derive(Clone, Copy, Debug)]
pub struct Bin {
    /// Which of the block's signals it belongs to.
    pub signal: usize,
    /// Its place in the spectrum.
    pub frequency: usize,
    /// Another order of the spectrum, in which neighbouring threads have neighbouring places. A table in this
    /// order is the fastest to read.
    pub position: usize,
}

/// A block's transform of [`Layout::signals`] signals at once. None is scaled.
///
/// Every thread of the block must make each call.
pub struct Fft<'a, T: Real> {
    layout: Layout,
    twiddles: &'a [Pair<T>],
    shared: &'a [Slot<Pair<T>>],
}

impl<'a, T: Real> Fft<'a, T> {
    /// `shared` is shared memory for [`shared_len`] values.
    ///
    /// # Panics
    /// If a slice is too short, or the block does not have [`THREADS`] threads.
    #[inline(always)]
    #[track_caller]
    pub fn new(layout: Layout, twiddles: &'a [Pair<T>], shared: &'a [Slot<Pair<T>>]) -> Self {
        let threads = block_dim().volume();
        assert!(
            threads == THREADS && block_dim().x == THREADS,
            "a transform needs a row of 256 threads, not {threads}"
        );
        Self { layout, twiddles: &twiddles[..TWIDDLES], shared: &shared[..shared_len::<T>()] }
    }

    /// Transforms the signals that `load` gives, and hands their spectra to `store`.
    #[inline(always)]
    pub fn forward(
        &self,
        load: impl FnMut(Sample) -> Complex<T>,
        mut store: impl FnMut(Bin, Complex<T>),
    ) {
        self.columns_forward(load);
        self.with_rows(|| {
            self.map_bins(self.row_forward(), |bin, value| {
                store(bin, value);
                value
            });
        });
    }

    /// Transforms the spectra that `load` gives back, and hands their signals to `store`.
    #[inline(always)]
    pub fn inverse(
        &self,
        mut load: impl FnMut(Bin) -> Complex<T>,
        store: impl FnMut(Sample, Complex<T>),
    ) {
        let zeros = [Complex::zero(); SLOTS];
        self.with_rows(|| self.row_inverse(self.map_bins(zeros, |bin, _| load(bin))));
        self.columns_inverse(store);
    }

    /// Goes forward, changes each bin by `change`, and comes back.
    #[inline(always)]
    pub fn filter(
        &self,
        load: impl FnMut(Sample) -> Complex<T>,
        change: impl FnMut(Bin, Complex<T>) -> Complex<T>,
        store: impl FnMut(Sample, Complex<T>),
    ) {
        self.columns_forward(load);
        self.with_rows(|| self.row_inverse(self.map_bins(self.row_forward(), change)));
        self.columns_inverse(store);
    }

    #[inline(always)]
    fn columns_forward(&self, mut load: impl FnMut(Sample) -> Complex<T>) {
        let load = |place| load(sample(place));
        let store = |place, value| self.column(place).set(pair(value));
        columns::transform::<T, false>(
            self.layout.radix as usize,
            load,
            self.column_twiddles(),
            store,
        );
    }

    #[inline(always)]
    fn columns_inverse(&self, mut store: impl FnMut(Sample, Complex<T>)) {
        let load = |place| complex(self.column(place).get());
        let store = |place, value| store(sample(place), value);
        columns::transform::<T, true>(
            self.layout.radix as usize,
            load,
            self.column_twiddles(),
            store,
        );
    }

    /// A thread's column is its own, except between the two barriers here. Warps with no row rest.
    #[inline(always)]
    fn with_rows(&self, work: impl FnOnce()) {
        barrier();
        if thread() / warp::size() * warp::size() / SLOTS < self.layout.rows() {
            work();
        }
        barrier();
    }

    /// Transforms the columns of the row's square, and then its lines.
    #[inline(always)]
    fn row_forward(&self) -> Slots<T> {
        // Lanes with no row follow their warp on unwritten memory, which the checked mode would report.
        let has_row = thread() / SLOTS < self.layout.rows();
        let get = |i| {
            if has_row || !hip::arch::is_cpu() {
                complex(self.square(i, lane()).get())
            } else {
                Complex::zero()
            }
        };
        let mut values = array::from_fn(get);
        transform_all(&mut values);
        self.twiddle_square(&mut values);
        for i in unroll(0..SLOTS) {
            self.square(i, lane()).set(pair(values[i]));
        }
        warp::sync();
        values = array::from_fn(|i| complex(self.square(lane(), i).get()));
        transform_all(&mut values);
        values
    }

    #[inline(always)]
    fn row_inverse(&self, values: Slots<T>) {
        let mut values = values.map(swapped);
        transform_all(&mut values);
        for i in unroll(0..SLOTS) {
            self.square(lane(), i).set(pair(values[i]));
        }
        warp::sync();
        values = array::from_fn(|i| complex(self.square(i, lane()).get()));
        self.twiddle_square(&mut values);
        transform_all(&mut values);
        for i in unroll(0..SLOTS) {
            self.square(i, lane()).set(pair(swapped(values[i])));
        }
    }

    #[inline(always)]
    fn map_bins(
        &self,
        mut values: Slots<T>,
        mut f: impl FnMut(Bin, Complex<T>) -> Complex<T>,
    ) -> Slots<T> {
        let (radix, row) = (self.layout.radix.max(1), (thread() / SLOTS) as u32);
        if (row as usize) < self.layout.rows() {
            let (signal, row) = ((row / radix) as usize, (row % radix) as usize);
            for i in unroll(0..SLOTS) {
                let within = i * SLOTS + lane();
                let (frequency, position) = (within * radix as usize + row, row * ROW + within);
                values[i] = f(Bin { signal, frequency, position }, values[i]);
            }
        }
        values
    }

    /// Each step reads its twiddle factors anew. To keep them for the way back would take most registers.
    #[inline(always)]
    fn column_twiddles(&self) -> impl Fn(usize) -> Complex<T> {
        let column = hip::opaque(thread() as u32) as usize % ROW;
        move |row| complex(self.twiddles[row * ROW + column])
    }

    #[inline(always)]
    fn twiddle_square(&self, values: &mut Slots<T>) {
        let lane = hip::opaque(lane() as u32) as usize % SLOTS;
        for i in unroll(1..SLOTS) {
            values[i] = times(values[i], complex(self.twiddles[SLOTS * ROW + i * SLOTS + lane]));
        }
    }

    /// This thread's value in a slot's row.
    #[inline(always)]
    fn column(&self, place: Place) -> &Slot<Pair<T>> {
        self.at(place.slot, thread() / SLOTS, lane())
    }

    /// A value of the row that this thread helps with.
    #[inline(always)]
    fn square(&self, line: usize, column: usize) -> &Slot<Pair<T>> {
        self.at(thread() / SLOTS, line, column)
    }

    #[inline(always)]
    fn at(&self, row: usize, number: usize, column: usize) -> &Slot<Pair<T>> {
        let column = if line::<T>() == SLOTS { column ^ number } else { column };
        &self.shared[(row * SLOTS + number) * line::<T>() + column]
    }
}

#[inline(always)]
fn thread() -> usize {
    thread_idx().x % THREADS
}

/// This thread's number among the 16 of its row.
#[inline(always)]
fn lane() -> usize {
    thread() % SLOTS
}

#[inline(always)]
fn sample(Place { signal, row, .. }: Place) -> Sample {
    Sample { signal, index: row * ROW + thread(), offset: row * ROW }
}
