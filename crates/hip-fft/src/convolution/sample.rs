//! The types of a signal's values.

use std::fmt::Debug;

use bytemuck::Pod;
use hip::library::ensure;
use hip::{DevicePtr, Error, Result, Slice, Stream, Value};
use num_complex::Complex;

use crate::own::Signals;
use crate::{Plan, Real, Transform};

/// The kernels take a sample for one or two numbers of its precision, so no other type may be one.
pub trait Sealed {}

/// A value of a signal: `f32`, `f64`, or a complex number of either. No other type can implement it.
pub trait Sample: Value + Pod + Debug + Sealed {
    /// Its precision.
    type Real: Real;

    #[doc(hidden)]
    fn plan(transform: &Transform, stream: &Stream) -> Result<Plan<Self::Real, Self>>;

    /// A slice as `batch` signals of `len` values.
    #[doc(hidden)]
    fn signals(
        argument: &'static str,
        slice: &Slice<Self>,
        len: usize,
        batch: usize,
    ) -> Result<Signals<Self::Real>> {
        let (start, expected) = (slice.as_ptr(), len * batch);
        if slice.len() != expected {
            return Err(Error::WrongLength { argument, len: slice.len(), expected });
        }
        let size = size_of::<Self>();
        ensure!(
            start.addr().is_multiple_of(size),
            argument,
            "it is at {start:p}, not at a multiple of {size} bytes"
        );
        let (start, is_real) = (DevicePtr::new(start.cast()), size == size_of::<Self::Real>());
        Ok(Signals { start, is_real, len: len as u32, distance: len as u64 })
    }
}

macro_rules! samples {
    ($($sample:ty, $real:ty, $plan:ident;)*) => {$(
        impl Sealed for $sample {}

        impl Sample for $sample {
            type Real = $real;

            fn plan(transform: &Transform, stream: &Stream) -> Result<Plan<$real, Self>> {
                transform.$plan(stream)
            }
        }
    )*};
}

samples! {
    f32, f32, real;
    f64, f64, real;
    Complex<f32>, f32, complex;
    Complex<f64>, f64, complex;
}
