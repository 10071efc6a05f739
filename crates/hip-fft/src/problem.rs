//! One transform, as an engine is given it.

use crate::grid::Grid;
use crate::{Direction, Real};

/// The precision as a value, so that engines and their kernels are compiled once, in this crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    F32,
    F64,
}

impl Number {
    pub fn of<T: Real>() -> Self {
        if size_of::<T>() == 4 { Self::F32 } else { Self::F64 }
    }

    pub fn bytes(self) -> usize {
        4 << self as usize
    }
}

/// The input or the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side {
    pub grid: Grid,
    pub is_real: bool,
    pub number: Number,
}

impl Side {
    pub fn element_bytes(&self) -> usize {
        self.number.bytes() * if self.is_real { 1 } else { 2 }
    }

    pub fn bytes(&self) -> usize {
        self.grid.span() * self.element_bytes()
    }

    pub fn packed(self) -> Self {
        Self { grid: Grid::packed(self.grid.shape), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Problem {
    pub number: Number,
    pub is_real: bool,
    pub direction: Direction,
    pub signals: Grid,
    pub spectra: Grid,
    pub is_in_place: bool,
    pub scale: f64,
}

impl Problem {
    pub fn is_inverse(&self) -> bool {
        self.direction == Direction::Inverse
    }

    pub fn is_real_inverse(&self) -> bool {
        self.is_real && self.is_inverse()
    }

    /// The input and the output.
    pub fn sides(&self) -> [Side; 2] {
        let signals = Side { grid: self.signals, is_real: self.is_real, number: self.number };
        let spectra = Side { grid: self.spectra, is_real: false, ..signals };
        if self.is_inverse() { [spectra, signals] } else { [signals, spectra] }
    }

    pub fn with_grids(self, [from, to]: [Grid; 2]) -> Self {
        let (signals, spectra) = if self.is_inverse() { (to, from) } else { (from, to) };
        Self { signals, spectra, ..self }
    }

    /// Itself in place, if each row of a signal starts where that of its spectrum does.
    pub fn in_place(self) -> Option<Self> {
        let mut signals = self.spectra;
        if self.is_real {
            let [a, b, c, _] = self.spectra.strides;
            signals = Grid { shape: self.signals.shape, strides: [2 * a, 2 * b, 2 * c, 1] };
        }
        let fits = Grid::strided(signals.shape, signals.strides) == self.signals
            && (!self.is_real || self.spectra.strides[3] == 1);
        fits.then_some(Self { signals, is_in_place: true, ..self })
    }
}
