//! The host's side of a block's transform.

use hip::prelude::*;
use hip::{Error, Platform, Result};

use super::butterfly::SLOTS;
use super::columns::{LONG_RADICES, RADICES};
use super::{Pair, ROW, THREADS, columns, shared_len, twiddles_len};
use crate::Real;
use crate::own::Roots;
use crate::raw::outside_capture;

/// The length of a block's signals, and their number.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub(super) radix: u32,
    signals: u32,
}

impl Layout {
    /// Whether a signal has more than 4096 values.
    pub fn is_long(self) -> bool {
        self.radix as usize > SLOTS
    }

    /// The values in a signal.
    #[allow(clippy::len_without_is_empty, reason = "it is never empty")]
    pub fn len(self) -> usize {
        self.radix as usize * ROW
    }

    /// The signals that a block has: as many as fit in 4096 values, or one.
    pub fn signals(self) -> usize {
        self.signals as usize
    }
}

/// What a kernel needs to transform signals of one length.
#[derive(Debug)]
pub struct Plan<T: Real> {
    layout: Layout,
    twiddles: Buffer<Pair<T>>,
}

impl<T: Real> Plan<T> {
    /// The lengths that a block can transform: 256 times 1, 2, 3, 4, 5, 6, 8, 10, 12 or 16. Where there is
    /// the shared memory, except on AMD, also the long ones: 256 times 20, 24 or 32.
    pub fn lengths(device: &Device) -> impl Iterator<Item = usize> + use<T> {
        let has_room = shared_len::<T>(true) * size_of::<Pair<T>>() <= device.limits().shared_bytes;
        let long = (has_room && device.platform() != Platform::Amd).then_some(LONG_RADICES);
        RADICES.into_iter().chain(long.into_iter().flatten()).map(|radix| radix * ROW)
    }

    /// # Errors
    /// If `len` is not one of the [`lengths`](Self::lengths).
    pub fn new(stream: &Stream, len: usize) -> Result<Self> {
        let lengths: Vec<_> = Self::lengths(stream.device()).collect();
        if !lengths.contains(&len) {
            let reason = format!("it is {len}, but a block transforms only {lengths:?}");
            return Err(Error::InvalidArgument { argument: "len", reason });
        }
        let radix = len / ROW;
        let twiddles = outside_capture(stream, |stream| {
            let mut twiddles = stream.unspecified(twiddles_len(radix > SLOTS))?;
            let (of_square, of_columns) = twiddles.split_at_mut(ROW);
            T::fill_roots(stream, Roots::twiddles(radix, ROW), of_columns)?;
            T::fill_roots(stream, Roots::twiddles(SLOTS, SLOTS), of_square)?;
            Ok(twiddles)
        })?;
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
            .with_shared::<Pair<T>>(shared_len::<T>(self.layout.is_long()))
    }
}
