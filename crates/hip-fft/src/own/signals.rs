//! Signals in device memory, as the kernels read and write them.

use hip::DevicePtr;
use num_complex::Complex;
use num_traits::Zero;

use crate::Real;
use crate::real::{Pair, complex, pair};

/// A batch of signals whose values are contiguous. Beyond their ends they read as zeros, and ignore writes.
/// Real ones read with no imaginary part, and drop it when they are written.
#[derive(Clone, Copy)]
pub struct Signals<T> {
    /// Aligned for a whole value.
    pub start: DevicePtr<T>,
    pub is_real: bool,
    pub len: u32,
    /// The values from one signal's start to the next.
    pub distance: u64,
}

impl<T: Real> Signals<T> {
    /// Complex signals with no gap between them.
    pub fn packed(start: *const Pair<T>, len: usize) -> Self {
        Self {
            start: DevicePtr::new(start.cast()),
            is_real: false,
            len: len as u32,
            distance: len as u64,
        }
    }

    /// Those from `signal` on.
    #[inline(always)]
    pub fn skip(self, signal: usize) -> Self {
        let numbers = signal * self.distance as usize * if self.is_real { 1 } else { 2 };
        Self { start: DevicePtr::new(self.start.get().wrapping_add(numbers)), ..self }
    }

    /// A thread's view of the first `count`, from the value `column` on.
    #[inline(always)]
    pub fn at(self, count: u32, column: u32) -> Cursor<T> {
        let rest = self.len.saturating_sub(column);
        let [reals, pairs] = if self.is_real { [rest, 0] } else { [0, rest] };
        Cursor { signals: self, column, count, reals, pairs }
    }
}

/// It has a pointer and a length for either kind of value, and one length is zero. So an access with a
/// constant offset is two instructions with a condition each, and a thread's loads all overlap.
#[derive(Clone, Copy)]
pub struct Cursor<T> {
    signals: Signals<T>,
    column: u32,
    count: u32,
    reals: u32,
    pairs: u32,
}

impl<T: Real> Cursor<T> {
    #[inline(always)]
    fn place<U>(&self, signal: usize, offset: u32) -> *mut U {
        let Signals { start, distance, .. } = self.signals;
        let first = start.get().cast::<U>().wrapping_add(self.column as usize);
        first.wrapping_add(signal * distance as usize).wrapping_add(offset as usize)
    }

    #[inline(always)]
    fn has(&self, signal: usize, offset: u32, len: u32) -> bool {
        ((signal as u32) < self.count) & (offset < len)
    }

    /// Whether the signals reach so far.
    #[inline(always)]
    pub fn reaches(&self, offset: u32) -> bool {
        offset < self.reals | self.pairs
    }

    /// # Safety
    /// The signals must be valid.
    #[inline(always)]
    pub unsafe fn get(&self, signal: usize, offset: u32) -> Complex<T> {
        let mut value = Complex::zero();
        // SAFETY: the caller's duty.
        unsafe {
            if self.has(signal, offset, self.reals) {
                value.re = self.place::<T>(signal, offset).read();
            }
            if self.has(signal, offset, self.pairs) {
                value = complex(self.place::<Pair<T>>(signal, offset).read());
            }
        }
        value
    }

    /// # Safety
    /// The signals must be valid, and the value this thread's alone.
    #[inline(always)]
    pub unsafe fn set(&self, signal: usize, offset: u32, value: Complex<T>) {
        // SAFETY: the caller's duty.
        unsafe {
            if self.has(signal, offset, self.reals) {
                self.place::<T>(signal, offset).write(value.re);
            }
            if self.has(signal, offset, self.pairs) {
                self.place::<Pair<T>>(signal, offset).write(pair(value));
            }
        }
    }
}
