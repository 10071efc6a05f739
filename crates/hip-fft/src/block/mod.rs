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
/// The twiddle factors of the square, and then those of each row and column.
const fn twiddles_len(is_long: bool) -> usize {
    (1 + most_rows(is_long)) * ROW
}

/// The values in one line of a row's square. Padding spreads the square's columns over the banks, but would
/// take `f64` past the 64 KiB that many GPUs have. Those lines are shuffled instead.
const fn line<T>() -> usize {
    if size_of::<T>() == 4 { SLOTS + 1 } else { SLOTS }
}

const fn most_rows(is_long: bool) -> usize {
    if is_long { 2 * SLOTS } else { SLOTS }
}

/// The values that a transform needs in shared memory.
pub const fn shared_len<T: Real>(is_long: bool) -> usize {
    most_rows(is_long) * SLOTS * line::<T>()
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
    /// Whether the offset is in the later half of the signal. That too is a constant.
    pub is_late: bool,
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
///
/// `IS_LONG` is for the [long](Layout::is_long) layouts, which need twice the registers and shared memory.
pub struct Fft<'a, T: Real, const IS_LONG: bool = false> {
    radix: u32,
    /// Those of the signals that exist.
    rows: usize,
    twiddles: &'a [Pair<T>],
    shared: &'a [Slot<Pair<T>>],
}

impl<'a, T: Real, const IS_LONG: bool> Fft<'a, T, IS_LONG> {
    /// `layout` and `twiddles` must come from one [`Plan`]. Otherwise the results are wrong, though it is safe.
    ///
    /// `shared` is shared memory for [`shared_len`] values. The last block may have fewer `signals` than its
    /// layout. The closures for samples are then called for the others too, but those for bins are not.
    ///
    /// # Panics
    /// If a slice is too short, `IS_LONG` does not suit the layout, or the block does not have [`THREADS`] threads.
    #[inline(always)]
    #[track_caller]
    pub fn new(
        layout: Layout,
        signals: usize,
        twiddles: &'a [Pair<T>],
        shared: &'a [Slot<Pair<T>>],
    ) -> Self {
        let threads = block_dim().volume();
        assert!(
            threads == THREADS && block_dim().x == THREADS,
            "a transform needs a row of 256 threads, not {threads}"
        );
        assert!(layout.is_long() == IS_LONG, "`IS_LONG` does not suit the layout");
        let rows = signals.min(layout.signals()) * layout.radix as usize;
        Self {
            radix: layout.radix,
            rows,
            twiddles: &twiddles[..twiddles_len(IS_LONG)],
            shared: &shared[..shared_len::<T>(IS_LONG)],
        }
    }

    /// Transforms the signals that `load` gives, and hands their spectra to `store`.
    #[inline(always)]
    pub fn forward(
        &self,
        load: impl FnMut(Sample) -> Complex<T>,
        mut store: impl FnMut(Bin, Complex<T>),
    ) {
        self.columns_forward(load);
        self.with_rows(|row| {
            self.map_bins(row, self.row_forward(row), |bin, value| {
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
        self.clear();
        let zeros = [Complex::zero(); SLOTS];
        self.with_rows(|row| self.row_inverse(row, self.map_bins(row, zeros, |bin, _| load(bin))));
        self.columns_inverse(store);
    }

    /// Goes forward, changes each bin by `change`, and comes back.
    #[inline(always)]
    pub fn filter(
        &self,
        load: impl FnMut(Sample) -> Complex<T>,
        mut change: impl FnMut(Bin, Complex<T>) -> Complex<T>,
        store: impl FnMut(Sample, Complex<T>),
    ) {
        self.columns_forward(load);
        self.with_rows(|row| {
            self.row_inverse(row, self.map_bins(row, self.row_forward(row), &mut change))
        });
        self.columns_inverse(store);
    }

    #[inline(always)]
    fn columns_forward(&self, mut load: impl FnMut(Sample) -> Complex<T>) {
        self.clear();
        let load = |place| load(sample(place));
        let store = |place, value| self.column(place).set(pair(value));
        columns::transform::<T, false, IS_LONG>(
            self.radix as usize,
            load,
            self.column_twiddles(),
            store,
        );
    }

    #[inline(always)]
    fn columns_inverse(&self, mut store: impl FnMut(Sample, Complex<T>)) {
        let load = |place| complex(self.column(place).get());
        let store = |place, value| store(sample(place), value);
        columns::transform::<T, true, IS_LONG>(
            self.radix as usize,
            load,
            self.column_twiddles(),
            store,
        );
    }

    /// Rows of no signal are read, though nothing comes of it. The checked mode must find them written.
    #[inline(always)]
    fn clear(&self) {
        if hip::arch::is_cpu() {
            for row in 0..most_rows(IS_LONG) {
                self.at(row, thread() / SLOTS, lane()).set(pair(Complex::zero()));
            }
        }
    }

    /// A thread's column is its own, except between the two barriers here. Warps with no row rest.
    #[inline(always)]
    fn with_rows(&self, mut work: impl FnMut(usize)) {
        barrier();
        for turn in hip::unroll_by::<1, _>(0..most_rows(IS_LONG) / SLOTS) {
            if turn * SLOTS + thread() / warp::size() * warp::size() / SLOTS < self.rows {
                work((turn * SLOTS + thread() / SLOTS) % most_rows(IS_LONG));
            }
        }
        barrier();
    }

    /// Transforms the columns of the row's square, and then its lines.
    #[inline(always)]
    fn row_forward(&self, row: usize) -> Slots<T> {
        let mut values = array::from_fn(|i| complex(self.at(row, i, lane()).get()));
        transform_all(&mut values);
        self.twiddle_square(&mut values);
        for i in unroll(0..SLOTS) {
            self.at(row, i, lane()).set(pair(values[i]));
        }
        warp::sync();
        values = array::from_fn(|i| complex(self.at(row, lane(), i).get()));
        transform_all(&mut values);
        values
    }

    #[inline(always)]
    fn row_inverse(&self, row: usize, values: Slots<T>) {
        let mut values = values.map(swapped);
        transform_all(&mut values);
        for i in unroll(0..SLOTS) {
            self.at(row, lane(), i).set(pair(values[i]));
        }
        warp::sync();
        values = array::from_fn(|i| complex(self.at(row, i, lane()).get()));
        self.twiddle_square(&mut values);
        transform_all(&mut values);
        for i in unroll(0..SLOTS) {
            self.at(row, i, lane()).set(pair(swapped(values[i])));
        }
    }

    #[inline(always)]
    fn map_bins(
        &self,
        row: usize,
        mut values: Slots<T>,
        mut f: impl FnMut(Bin, Complex<T>) -> Complex<T>,
    ) -> Slots<T> {
        let (radix, row) = (self.radix.max(1), row as u32);
        if (row as usize) < self.rows {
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
        move |row| complex(self.twiddles[(1 + row) * ROW + column])
    }

    #[inline(always)]
    fn twiddle_square(&self, values: &mut Slots<T>) {
        let lane = hip::opaque(lane() as u32) as usize % SLOTS;
        for i in unroll(1..SLOTS) {
            values[i] = times(values[i], complex(self.twiddles[i * SLOTS + lane]));
        }
    }

    /// This thread's value in a slot's row.
    #[inline(always)]
    fn column(&self, place: Place) -> &Slot<Pair<T>> {
        self.at(place.slot, thread() / SLOTS, lane())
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
fn sample(Place { signal, row, radix, .. }: Place) -> Sample {
    Sample { signal, index: row * ROW + thread(), offset: row * ROW, is_late: 2 * row >= radix }
}
