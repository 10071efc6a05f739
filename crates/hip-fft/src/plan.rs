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
/// Each call queues its work and returns. Any stream of the plan's device can make calls, and they take
/// effect one after another, since they share the plan's workspace.
///
/// # Errors
/// A call fails if a slice has the wrong length, if complex values are not aligned to their whole size, or if
/// the stream is another device's. The first of each kind also fails if its workspace does not fit.
#[derive(Debug)]
pub struct Plan<T, S> {
    raw: raw::Plan,
    elements: PhantomData<fn(S) -> T>,
}

/// A plan for complex signals.
pub type ComplexPlan<T> = Plan<T, Complex<T>>;

/// A plan for real signals.
pub type RealPlan<T> = Plan<T, T>;

impl<T: Real, S> Plan<T, S> {
    pub(crate) fn new(raw: raw::Plan) -> Self {
        Self { raw, elements: PhantomData }
    }

    /// The elements that a batch of signals takes. With strides, a slice may be longer.
    pub fn signal_len(&self) -> usize {
        self.raw.problem.signals.span()
    }

    /// Likewise for the spectra.
    pub fn spectrum_len(&self) -> usize {
        self.raw.problem.spectra.span()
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
        let problem = &self.raw.problem;
        let (signals, spectra) = (("signals", &problem.signals), ("spectra", &problem.spectra));
        let (input, output) =
            if direction == Forward { (signals, spectra) } else { (spectra, signals) };
        check_len(input, from.len)?;
        check_len(output, to.len())?;
        let start = to.as_mut_ptr().cast();
        let written = if to.len() == output.1.len() { to.overwriting() } else { to.writing() };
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
        let (problem, per_value) = (&self.raw.problem, size_of::<Complex<T>>() / size_of::<S>());
        let (signals, spectra) = (self.signal_len().div_ceil(per_value), self.spectrum_len());
        let (grid, len) = if signals > spectra {
            (&problem.signals, signals)
        } else {
            (&problem.spectra, spectra)
        };
        check_span("values", values.len(), len, grid.is_packed())?;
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

#[inline]
fn check_len((argument, grid): (&'static str, &Grid), len: usize) -> Result<()> {
    check_span(argument, len, grid.span(), grid.is_packed())
}

#[inline]
fn check_span(argument: &'static str, len: usize, expected: usize, is_exact: bool) -> Result<()> {
    if is_exact && len != expected {
        return Err(Error::WrongLength { argument, len, expected });
    }
    ensure!(
        len >= expected,
        argument,
        "it has {len} elements, but the strides reach over {expected}"
    );
    Ok(())
}
