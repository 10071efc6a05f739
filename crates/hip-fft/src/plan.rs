//! Transforms on slices.

use std::marker::PhantomData;

use hip::library::ensure;
use hip::{Error, Result, Slice, Stream, Use, traced};
use num_complex::Complex;

use crate::Direction::{self, Forward, Inverse};
use crate::grid::Grid;
use crate::raw::{self, Input};
use crate::{Engine, Real};

/// Transforms between signals whose elements are `S` and spectra of `Complex<T>`. A
/// [`Transform`](crate::Transform) makes it.
///
/// Each call queues its work and returns. Any stream of the plan's device can make calls. Where they
/// share the plan's workspace, they take effect one after another. On the CPU, a call that overlaps another
/// prepares an engine and a workspace of its own.
///
/// # Errors
/// A call fails if a slice has the wrong length, if complex values are not aligned to their whole size, or if
/// the stream is another device's. The first of each kind also fails if its workspace does not fit.
#[derive(Debug)]
pub struct Plan<T, S> {
    raw: raw::Plan,
    signals: Extent,
    spectra: Extent,
    elements: PhantomData<fn(S) -> T>,
}

/// A plan for complex signals.
pub type ComplexPlan<T> = Plan<T, Complex<T>>;

/// A plan for real signals.
pub type RealPlan<T> = Plan<T, T>;

impl<T: Real, S> Plan<T, S> {
    pub(crate) fn new(raw: raw::Plan) -> Self {
        let [signals, spectra] = [raw.problem.signals, raw.problem.spectra].map(Extent::of);
        Self { raw, signals, spectra, elements: PhantomData }
    }

    /// The elements that a batch of signals takes. With strides, a slice may be longer.
    pub fn signal_len(&self) -> usize {
        self.signals.len
    }

    /// Likewise for the spectra.
    pub fn spectrum_len(&self) -> usize {
        self.spectra.len
    }

    /// The engine that was named or chosen.
    pub fn engine(&self) -> Engine {
        self.raw.engine()
    }

    /// The same plan, for pointers.
    pub fn as_raw(&self) -> &raw::Plan {
        &self.raw
    }

    /// Writes the spectra of the signals.
    pub fn forward(
        &self,
        stream: &Stream,
        signals: &Slice<S>,
        spectra: &mut Slice<Complex<T>>,
    ) -> Result<()> {
        traced!("hip_fft::Plan::forward", plan = self.raw, stream, signals, spectra)
            .run(|| self.apart(stream, Forward, Source::kept(signals), spectra))
    }

    /// Writes the signals that have these spectra.
    pub fn inverse(
        &self,
        stream: &Stream,
        spectra: &Slice<Complex<T>>,
        signals: &mut Slice<S>,
    ) -> Result<()> {
        traced!("hip_fft::Plan::inverse", plan = self.raw, stream, spectra, signals)
            .run(|| self.apart(stream, Inverse, Source::kept(spectra), signals))
    }

    /// Replaces signals with their spectra. Real signals lie in the slice as `cast` shows it.
    pub fn forward_in_place(&self, stream: &Stream, values: &mut Slice<Complex<T>>) -> Result<()> {
        traced!("hip_fft::Plan::forward_in_place", plan = self.raw, stream, values)
            .run(|| self.in_place(stream, Forward, values))
    }

    /// Replaces spectra with their signals.
    pub fn inverse_in_place(&self, stream: &Stream, values: &mut Slice<Complex<T>>) -> Result<()> {
        traced!("hip_fft::Plan::inverse_in_place", plan = self.raw, stream, values)
            .run(|| self.in_place(stream, Inverse, values))
    }

    fn apart<E>(
        &self,
        stream: &Stream,
        direction: Direction,
        from: Source,
        to: &mut Slice<E>,
    ) -> Result<()> {
        let sides = [("signals", self.signals), ("spectra", self.spectra)];
        let [(from_name, input), (to_name, output)] =
            if direction == Forward { sides } else { [sides[1], sides[0]] };
        input.check(from_name, from.len)?;
        output.check(to_name, to.len())?;
        let start = to.as_mut_ptr().cast();
        let written = if output.is_packed { to.overwriting() } else { to.writing() };
        // SAFETY: both slices are long enough, and one is borrowed mutably, so they lie apart.
        unsafe {
            self.raw.queue(stream, direction, from.start, start, from.input, [from.used, written])
        }
    }

    fn in_place(
        &self,
        stream: &Stream,
        direction: Direction,
        values: &mut Slice<Complex<T>>,
    ) -> Result<()> {
        let len = self.signals.len.div_ceil(size_of::<Complex<T>>() / size_of::<S>());
        let larger =
            if len > self.spectra.len { Extent { len, ..self.signals } } else { self.spectra };
        larger.check("values", values.len())?;
        let start = values.as_mut_ptr().cast();
        // SAFETY: the slice is long enough for either layout.
        unsafe {
            self.raw.queue(
                stream,
                direction,
                start,
                start,
                Input::Destroy,
                [values.writing(), Use::default()],
            )
        }
    }
}

impl<T: Real> RealPlan<T> {
    /// As [`forward`](Self::forward), but it may leave any numbers in `signals`. On AMD that saves a copy.
    pub fn forward_destroying(
        &self,
        stream: &Stream,
        signals: &mut Slice<T>,
        spectra: &mut Slice<Complex<T>>,
    ) -> Result<()> {
        traced!("hip_fft::Plan::forward_destroying", plan = self.raw, stream, signals, spectra)
            .run(|| self.apart(stream, Forward, Source::destroyed(signals), spectra))
    }

    /// As [`inverse`](Self::inverse), but it may leave any numbers in `spectra`. That saves a copy.
    pub fn inverse_destroying(
        &self,
        stream: &Stream,
        spectra: &mut Slice<Complex<T>>,
        signals: &mut Slice<T>,
    ) -> Result<()> {
        traced!("hip_fft::Plan::inverse_destroying", plan = self.raw, stream, spectra, signals)
            .run(|| self.apart(stream, Inverse, Source::destroyed(spectra), signals))
    }
}

/// A borrowed input.
struct Source<'a> {
    start: *const u8,
    len: usize,
    input: Input,
    used: Use<'a>,
}

impl<'a> Source<'a> {
    fn kept<E>(slice: &'a Slice<E>) -> Self {
        Self {
            start: slice.as_ptr().cast(),
            len: slice.len(),
            input: Input::Keep,
            used: slice.reading(),
        }
    }

    fn destroyed<E>(slice: &'a mut Slice<E>) -> Self {
        Self {
            start: slice.as_mut_ptr().cast(),
            len: slice.len(),
            input: Input::Destroy,
            used: slice.writing(),
        }
    }
}

/// The elements that a slice must have.
#[derive(Clone, Copy, Debug)]
struct Extent {
    len: usize,
    /// Otherwise it may have more.
    is_packed: bool,
}

impl Extent {
    fn of(grid: Grid) -> Self {
        Self { len: grid.span(), is_packed: grid.is_packed() }
    }

    #[inline]
    fn check(self, argument: &'static str, len: usize) -> Result<()> {
        let expected = self.len;
        if self.is_packed && len != expected {
            return Err(Error::WrongLength { argument, len, expected });
        }
        ensure!(
            len >= expected,
            argument,
            "it has {len} elements, but the strides reach over {expected}"
        );
        Ok(())
    }
}
