//! What a plan is to compute.

use hip::library::ensure;
use hip::{Device, Result, Stream};

use crate::grid::Grid;
use crate::problem::{Number, Problem};
use crate::{ComplexPlan, Engine, Real, RealPlan, raw};

/// Which way a transform goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From signals to spectra, with `exp(-2πi nk / N)`.
    Forward,
    /// From spectra to signals, with `exp(2πi nk / N)`.
    Inverse,
}

/// What results are divided by, where a signal has `N` values in all. The first three are NumPy's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Norm {
    /// The inverse by `N`.
    #[default]
    Backward,
    /// Both directions by `√N`.
    Ortho,
    /// The forward transform by `N`.
    Forward,
    /// Neither, as in the vendors' libraries. A round trip multiplies by `N`.
    Unscaled,
}

impl Norm {
    pub(crate) fn scale(self, direction: Direction, len: usize) -> f64 {
        match (self, direction) {
            (Self::Backward, Direction::Inverse) | (Self::Forward, Direction::Forward) => {
                1.0 / len as f64
            }
            (Self::Ortho, _) => 1.0 / (len as f64).sqrt(),
            _ => 1.0,
        }
    }
}

/// The strides along each axis, and the distance between one array of a batch and the next.
type Strides = (Vec<usize>, usize);

/// A description of a transform, from which plans are made.
#[derive(Clone, Debug)]
#[must_use]
pub struct Transform {
    shape: Vec<usize>,
    count: usize,
    signals: Option<Strides>,
    spectra: Option<Strides>,
    pub(crate) norm: Norm,
    pub(crate) engine: Option<Engine>,
    pub(crate) is_hermitian: bool,
}

impl Transform {
    /// One signal with one, two or three lengths. Arrays are row-major, with no gaps.
    pub fn of(shape: impl Into<Vec<usize>>) -> Self {
        let (shape, norm) = (shape.into(), Norm::default());
        Self {
            shape,
            count: 1,
            signals: None,
            spectra: None,
            norm,
            engine: None,
            is_hermitian: false,
        }
    }

    /// Transforms so many signals in each call.
    pub fn batch(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// Sets the normalisation.
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// Uses this engine, whichever is faster.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Sets how many of the signals' elements make a step along each axis, and a step to the next signal.
    pub fn signal_strides(self, strides: impl Into<Vec<usize>>, distance: usize) -> Self {
        Self { signals: Some((strides.into(), distance)), ..self }
    }

    /// Likewise for the spectra.
    pub fn spectrum_strides(self, strides: impl Into<Vec<usize>>, distance: usize) -> Self {
        Self { spectra: Some((strides.into(), distance)), ..self }
    }

    /// Pads each row of real signals to the size of a spectrum's row: `2 * (n / 2 + 1)` numbers. A transform
    /// in place then needs no copy.
    pub fn padded(self) -> Self {
        let mut strides = vec![1; self.shape.len()];
        let mut step = 1usize;
        for (axis, &len) in self.shape.iter().enumerate().rev() {
            strides[axis] = step;
            let is_last = axis + 1 == strides.len();
            step = step.saturating_mul(if is_last { (len | 1).saturating_add(1) } else { len });
        }
        self.signal_strides(strides, step)
    }

    /// Says that each spectrum to invert is that of a real signal, which saves a small launch. For any
    /// other, the numbers that come out then depend on the engine.
    pub fn assume_hermitian(self) -> Self {
        Self { is_hermitian: true, ..self }
    }

    /// A plan for complex signals, on the stream's device.
    ///
    /// # Errors
    /// If a length is 0, strides overlap, the arrays cannot fit on the device, or it lacks the engine.
    pub fn complex<T: Real>(&self, stream: &Stream) -> Result<ComplexPlan<T>> {
        raw::Plan::new(stream, self, Number::of::<T>(), false).map(ComplexPlan::new)
    }

    /// A plan for real signals. Along its last axis, a spectrum has `n / 2 + 1` bins.
    ///
    /// # Errors
    /// As [`complex`](Self::complex).
    pub fn real<T: Real>(&self, stream: &Stream) -> Result<RealPlan<T>> {
        raw::Plan::new(stream, self, Number::of::<T>(), true).map(RealPlan::new)
    }

    /// Checks the description, and gives the forward transform.
    pub(crate) fn problem(
        &self,
        device: &Device,
        number: Number,
        is_real: bool,
    ) -> Result<Problem> {
        let shape = &self.shape;
        ensure!(
            (1..=3).contains(&shape.len()),
            "shape",
            "it is {shape:?}, but must have 1 to 3 lengths"
        );
        ensure!(
            !shape.contains(&0),
            "shape",
            "it is {shape:?}, but each length must be at least 1"
        );
        ensure!(self.count > 0, "batch", "it is 0, but must be at least 1");
        let last = shape[shape.len() - 1];
        let (bins, parts) = if is_real { (last / 2 + 1, 1) } else { (last, 2) };
        let signals = self.grid("signal_strides", self.signals.as_ref(), last)?;
        let spectra = self.grid("spectrum_strides", self.spectra.as_ref(), bins)?;

        let (count, limit) = (self.count, device.limits().memory_bytes);
        let bytes = signals.span().saturating_mul(parts).max(spectra.span().saturating_mul(2));
        let bytes = bytes.saturating_mul(number.bytes());
        ensure!(
            bytes <= limit,
            "shape",
            "a batch of {count} of {shape:?} takes at least {bytes} bytes, but {device} has {limit}"
        );
        let direction = Direction::Forward;
        Ok(Problem { number, is_real, direction, signals, spectra, is_in_place: false, scale: 1.0 })
    }

    fn grid(&self, argument: &'static str, given: Option<&Strides>, last: usize) -> Result<Grid> {
        let (rank, count) = (self.shape.len(), self.count);
        // Outer axes of one value change nothing, and the vendors are faster without them.
        let axes: Vec<_> =
            (0..rank).filter(|&axis| self.shape[axis] > 1 || axis + 1 == rank).collect();
        let arrange = |first: usize, values: &[usize]| {
            let mut all = [first, 1, 1, 1];
            all[4 - axes.len()..].iter_mut().zip(&axes).for_each(|(to, &axis)| *to = values[axis]);
            all
        };
        let mut shape = arrange(count, &self.shape);
        shape[3] = last;
        let Some((strides, distance)) = given else { return Ok(Grid::packed(shape)) };
        ensure!(
            strides.len() == rank,
            argument,
            "it is {strides:?}, but the shape has {rank} lengths"
        );
        let grid = Grid::strided(shape, arrange(*distance, strides));
        ensure!(
            hip::library::lie_apart(grid.shape, grid.strides),
            argument,
            "a batch of {count} of {:?} with strides {strides:?} and distance {distance} overlaps itself",
            [&self.shape[..rank - 1], &[last]].concat()
        );
        Ok(grid)
    }
}
