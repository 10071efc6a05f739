//! A convolution as two transforms and a product between them, on any engine.

use hip::prelude::*;
use hip::{Region, Result};
use num_complex::Complex;

use super::{On, Sample, Sizes};
use crate::own::Kernels;
use crate::{Norm, Plan, Real, Transform};

pub struct Passes<S: Sample> {
    plan: Plan<S::Real, S>,
    /// That of the filter, over the length.
    spectrum: Buffer<Complex<S::Real>>,
    len: usize,
}

impl On<'_> {
    pub(super) fn plan<S: Sample>(self, transform: Transform) -> Result<Plan<S::Real, S>> {
        S::plan(&self.1.into_iter().fold(transform, Transform::engine), self.0)
    }
}

impl<S: Sample> Passes<S> {
    /// For cycles of `len` values.
    pub fn new(
        on @ On(stream, _): On,
        filter: &Slice<S>,
        len: usize,
        batch: usize,
    ) -> Result<Self> {
        let one = on.plan::<S>(Transform::of([len]).norm(Norm::Forward))?;
        let (mut padded, mut spectrum) =
            (stream.zeros(len)?, stream.unspecified(one.spectrum_len())?);
        stream.copy(&mut padded[..filter.len()], filter)?;
        one.forward(stream, &padded, &mut spectrum)?;
        let plan = on.plan(Transform::of([len]).batch(batch).norm(Norm::Unscaled))?;
        Ok(Self { plan, spectrum, len })
    }

    pub fn apply(
        &self,
        stream: &Stream,
        sizes: Sizes,
        signals: &Slice<S>,
        results: &mut Slice<S>,
    ) -> Result<()> {
        if sizes.signal == self.len {
            return self.cycle(stream, signals, results);
        }
        let rows = |len| Region::of((len, sizes.batch));
        let (mut padded, mut cycles) =
            (stream.zeros(self.plan.signal_len())?, stream.unspecified(self.plan.signal_len())?);
        stream.copy_region(
            &mut padded,
            rows(self.len).x(0..sizes.signal),
            signals,
            rows(sizes.signal),
        )?;
        self.cycle(stream, &padded, &mut cycles)?;
        stream.copy_region(results, rows(sizes.result), &cycles, rows(self.len).x(0..sizes.result))
    }

    fn cycle(&self, stream: &Stream, signals: &Slice<S>, results: &mut Slice<S>) -> Result<()> {
        let mut spectra = stream.unspecified(self.plan.spectrum_len())?;
        self.plan.forward(stream, signals, &mut spectra)?;
        S::Real::multiply_spectra(stream, &self.spectrum, &mut spectra)?;
        self.plan.inverse(stream, &spectra, results)
    }
}

#[hip::kernel]
pub fn multiply_spectra<T: Real>(filter: &[Complex<T>], spectra: Disjoint<Complex<T>>) {
    for (i, bin) in spectra {
        *bin = *bin * filter[i % filter.len()];
    }
}
