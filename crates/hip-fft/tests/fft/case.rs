//! Runs a transform in each way, and lists what is wrong.

use bytemuck::Pod;
use hip::prelude::*;
use hip_fft::Direction::{self, Forward, Inverse};
use hip_fft::{Complex, Complex64, ComplexPlan, Engine, Norm, Real, RealPlan, Transform};
use twofloat::TwoFloat;

use crate::reference::Reference;

type Failure = Box<dyn std::error::Error>;
/// The distance, and then the stride of each axis.
type Strides = Option<Vec<usize>>;

/// What fills the gaps of an array, and the numbers around it.
const GAP: f64 = 77.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Keeping,
    Destroying,
    InPlace,
}

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub shape: Vec<usize>,
    pub count: usize,
    pub is_real: bool,
    pub norm: Norm,
    pub signals: Strides,
    pub spectra: Strides,
    /// Whether real signals start at an odd element of their buffer.
    pub is_offset: bool,
}

impl Case {
    pub fn new(shape: &[usize], count: usize, is_real: bool) -> Self {
        Self { shape: shape.to_vec(), count, is_real, ..Self::default() }
    }

    /// The failures in both precisions and both directions.
    pub fn failures(&self, engines: &[Engine], ways: &[Way]) -> Vec<String> {
        let reference = |to| Reference::new(&self.shape, self.count, self.is_real, to);
        let references: [_; 2] = rayon::join(|| reference(Forward), || reference(Inverse)).into();
        let both = |&engine: &Engine| {
            [
                self.failures_in::<f32>(engine, ways, &references),
                self.failures_in::<f64>(engine, ways, &references),
            ]
        };
        engines.iter().flat_map(both).flatten().collect()
    }

    fn failures_in<T: Real + Pod>(
        &self,
        engine: Engine,
        ways: &[Way],
        references: &[Reference],
    ) -> Vec<String> {
        let (stream, mut failures) = (crate::stream(), Vec::new());
        let plan = self.plan::<T>(&stream, engine).expect("the case is valid");
        for reference in references {
            for &way in ways.iter().filter(|&&way| self.is_real || way != Way::Destroying) {
                if let Err(why) = self.check(&stream, &plan, reference, way) {
                    let (number, direction) = (std::any::type_name::<T>(), reference.direction);
                    failures
                        .push(format!("{engine:?} {number} {direction:?} {way:?} {self:?}: {why}"));
                }
            }
        }
        failures
    }

    fn plan<T: Real>(&self, stream: &Stream, engine: Engine) -> hip::Result<Either<T>> {
        let mut transform =
            Transform::of(&*self.shape).batch(self.count).norm(self.norm).engine(engine);
        if let Some(strides) = &self.signals {
            transform = transform.signal_strides(&strides[1..], strides[0]);
        }
        if let Some(strides) = &self.spectra {
            transform = transform.spectrum_strides(&strides[1..], strides[0]);
        }
        Ok(if self.is_real {
            Either::Real(transform.real(stream)?)
        } else {
            Either::Complex(transform.complex(stream)?)
        })
    }

    fn check<T: Real + Pod>(
        &self,
        stream: &Stream,
        plan: &Either<T>,
        reference: &Reference,
        way: Way,
    ) -> Result<(), Failure> {
        let direction = reference.direction;
        let [mut from, mut to] =
            [direction == Inverse, direction == Forward].map(|is_spectrum| self.array(is_spectrum));
        if way == Way::InPlace {
            let len = from.len.max(to.len).next_multiple_of(2);
            (from.first, from.len, to.first, to.len) = (2, len, 2, len);
        }
        let before = from.holding::<T>(&reference.input);
        let (mut input, mut output) =
            (stream.upload(&before)?, stream.upload(&to.holding::<T>(&[]))?);
        plan.call(stream, direction, way, &mut input[from.range()], &mut output[to.range()])?;
        let mut after = if way == Way::InPlace { input.to_vec()? } else { output.to_vec()? };
        let found = to.take(&mut after);

        let len = TwoFloat::from(self.shape.iter().product::<usize>() as f64);
        let divisor = match (self.norm, direction) {
            (Norm::Backward, Inverse) | (Norm::Forward, Forward) => len,
            (Norm::Ortho, _) => len.sqrt(),
            _ => 1.0.into(),
        };
        // Against `f64`, a result in `f64` shows the errors of both.
        let limits = if size_of::<T>() == 4 { [1e-6, 1e-6] } else { [4e-15, 2e-15] };
        let errors = reference.errors(&found, divisor);
        if way == Way::InPlace {
            after.drain(to.range());
        }
        Err(if !(errors[0] < limits[0] && errors[1] < limits[1]) {
            format!("the errors are {errors:?}").into()
        } else if way == Way::Keeping && input.to_vec()? != before {
            "the input has changed".into()
        } else if after.iter().any(|&number| number != T::nearest(GAP)) {
            "a gap in the output has changed".into()
        } else {
            return Ok(());
        })
    }

    fn array(&self, is_spectrum: bool) -> Array {
        let mut shape = [&[self.count], &*self.shape].concat();
        if is_spectrum && self.is_real {
            shape[self.shape.len()] = shape[self.shape.len()] / 2 + 1;
        }
        let packed = || (1..=shape.len()).map(|inner| shape[inner..].iter().product()).collect();
        let strides =
            if is_spectrum { &self.spectra } else { &self.signals }.clone().unwrap_or_else(packed);
        let parts = if self.is_real && !is_spectrum { 1 } else { 2 };
        let places =
            shape.iter().zip(strides).fold(vec![0], |places: Vec<usize>, (&len, stride)| {
                places
                    .iter()
                    .flat_map(|place| (0..len).map(move |index| place + index * stride * parts))
                    .collect()
            });
        let first = if self.is_offset { parts } else { 2 };
        Array { len: places[places.len() - 1] + parts, places, parts, first }
    }
}

/// Where an array lies in a buffer of real numbers.
struct Array {
    first: usize,
    len: usize,
    places: Vec<usize>,
    parts: usize,
}

impl Array {
    fn range(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.len
    }

    fn holding<T: Real>(&self, values: &[Complex64]) -> Vec<T> {
        let mut numbers = vec![T::nearest(GAP); self.first + self.len + 64];
        for (place, value) in self.places.iter().zip(values) {
            let parts = [value.re, value.im].map(T::nearest);
            numbers[self.first + place..][..self.parts].copy_from_slice(&parts[..self.parts]);
        }
        numbers
    }

    /// Takes the values out, and leaves gaps.
    fn take<T: Real>(&self, numbers: &mut [T]) -> Vec<Complex64> {
        let mut take = |at: usize| {
            std::mem::replace(&mut numbers[self.first + at], T::nearest(GAP)).to_f64().unwrap()
        };
        let value =
            |&at: &usize| Complex::new(take(at), if self.parts == 2 { take(at + 1) } else { 0.0 });
        self.places.iter().map(value).collect()
    }
}

enum Either<T> {
    Complex(ComplexPlan<T>),
    Real(RealPlan<T>),
}

impl<T: Real + Pod> Either<T> {
    fn call(
        &self,
        stream: &Stream,
        direction: Direction,
        way: Way,
        from: &mut Slice<T>,
        to: &mut Slice<T>,
    ) -> hip::Result<()> {
        match (self, direction, way) {
            (Self::Complex(plan), Forward, Way::InPlace) => {
                plan.forward_in_place(stream, from.cast_mut())
            }
            (Self::Complex(plan), Inverse, Way::InPlace) => {
                plan.inverse_in_place(stream, from.cast_mut())
            }
            (Self::Complex(plan), Forward, _) => plan.forward(stream, from.cast(), to.cast_mut()),
            (Self::Complex(plan), Inverse, _) => plan.inverse(stream, from.cast(), to.cast_mut()),
            (Self::Real(plan), Forward, Way::InPlace) => {
                plan.forward_in_place(stream, from.cast_mut())
            }
            (Self::Real(plan), Inverse, Way::InPlace) => {
                plan.inverse_in_place(stream, from.cast_mut())
            }
            (Self::Real(plan), Forward, Way::Keeping) => plan.forward(stream, from, to.cast_mut()),
            (Self::Real(plan), Inverse, Way::Keeping) => plan.inverse(stream, from.cast(), to),
            (Self::Real(plan), Forward, _) => plan.forward_destroying(stream, from, to.cast_mut()),
            (Self::Real(plan), Inverse, _) => plan.inverse_destroying(stream, from.cast_mut(), to),
        }
    }
}
