//! The host's side of a block's transform.

use hip::prelude::*;
use hip::{Error, Result};

use super::butterfly::SLOTS;
use super::columns::RADICES;
use super::{Pair, ROW, THREADS, TWIDDLES, columns, shared_len};
use crate::Real;
use crate::own::Roots;

/// The length of a block's signals, and their number.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub(super) radix: u32,
    signals: u32,
}

impl Layout {
    pub(crate) const LONGEST: Self = Self { radix: SLOTS as u32, signals: 1 };

    /// The values in a signal.
    #[allow(clippy::len_without_is_empty, reason = "it is never empty")]
    pub fn len(self) -> usize {
        self.radix as usize * ROW
    }

    /// The signals that a block has: as many as fit in 4096 values.
    pub fn signals(self) -> usize {
        self.signals as usize
    }

    pub(super) fn rows(self) -> usize {
        (self.radix * self.signals) as usize
    }
}

/// What a kernel needs to transform signals of one length.
#[derive(Debug)]
pub struct Plan<T: Real> {
    layout: Layout,
    twiddles: Buffer<Pair<T>>,
}

impl<T: Real> Plan<T> {
    /// The lengths that a block can transform: 256 times 1, 2, 3, 4, 5, 6, 8, 10, 12 or 16.
    pub fn lengths() -> impl Iterator<Item = usize> + Clone {
        RADICES.into_iter().map(|radix| radix * ROW)
    }

    /// # Errors
    /// If `len` is not one of the [`lengths`](Self::lengths).
    pub fn new(stream: &Stream, len: usize) -> Result<Self> {
        if !Self::lengths().any(|known| known == len) {
            let expected = Self::lengths().find(|&known| known > len).unwrap_or(SLOTS * ROW);
            return Err(Error::WrongLength { argument: "a block's signal", len, expected });
        }
        let (radix, mut twiddles) = (len / ROW, stream.unspecified(TWIDDLES)?);
        let (of_columns, of_square) = twiddles.split_at_mut(SLOTS * ROW);
        T::fill_roots(stream, Roots::twiddles(radix, ROW), of_columns)?;
        T::fill_roots(stream, Roots::twiddles(SLOTS, SLOTS), of_square)?;
        let layout = Layout { radix: radix as u32, signals: columns::signals(radix) as u32 };
        Ok(Self { layout, twiddles })
    }

    /// For [`Fft::new`](super::Fft::new).
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// For [`Fft::new`](super::Fft::new).
    pub fn twiddles(&self) -> &Slice<Pair<T>> {
        &self.twiddles
    }

    /// Enough blocks for so many signals, with launch-sized shared memory for the transform.
    pub fn shape(&self, signals: usize) -> Shape {
        Shape::new(signals.div_ceil(self.layout.signals()), THREADS)
            .with_shared::<Pair<T>>(shared_len::<T>())
    }
}
