//! Where a view's elements lie in its memory.

use std::array;
use std::ops::Range;

use crate::Op;

#[derive(Clone, Copy, Debug)]
pub struct Layout<const N: usize> {
    /// The place of the element whose indices are all 0. It means nothing if there is no element.
    pub first: usize,
    pub shape: [usize; N],
    pub strides: [isize; N],
    /// Never set for a real type, or for an output.
    pub is_conjugated: bool,
}

impl<const N: usize> Layout<N> {
    /// Without gaps, with the last axis varying fastest.
    #[inline]
    pub fn row_major(shape: [usize; N]) -> Self {
        let stride = |axis: usize| volume(&shape[axis + 1..]).min(isize::MAX as usize) as isize;
        Self { first: 0, shape, strides: array::from_fn(stride), is_conjugated: false }
    }

    /// Without gaps, with the columns of each matrix one after another.
    pub fn column_major(shape: [usize; N]) -> Self {
        Self::row_major(Self::row_major(shape).t().shape).t()
    }

    /// With the last two axes exchanged, if there are two.
    #[inline]
    pub fn t(mut self) -> Self {
        if N >= 2 {
            self.shape.swap(N - 2, N - 1);
            self.strides.swap(N - 2, N - 1);
        }
        self
    }

    /// From the lowest place to just past the highest.
    #[inline]
    pub fn range(&self) -> Range<usize> {
        if self.shape.contains(&0) {
            return 0..0;
        }
        let reach = |axis: usize| (self.shape[axis] - 1) as isize * self.strides[axis];
        let end = |side: fn(isize, isize) -> isize| {
            self.first.wrapping_add_signed((0..N).map(|axis| side(reach(axis), 0)).sum())
        };
        end(isize::min)..end(isize::max) + 1
    }

    /// Only these indices of one axis.
    #[track_caller]
    pub fn narrowed(mut self, axis: usize, range: Range<usize>) -> Self {
        let len = self.shape[axis];
        assert!(range.start <= range.end && range.end <= len, "{range:?} is not within 0..{len}");
        let skipped = (range.start as isize).wrapping_mul(self.strides[axis]);
        (self.first, self.shape[axis]) = (self.first.wrapping_add_signed(skipped), range.len());
        self
    }

    /// With these of its axes, where `None` is a new one of one element.
    #[inline]
    pub fn axes<const M: usize>(self, axes: [Option<usize>; M]) -> Layout<M> {
        let shape = axes.map(|axis| axis.map_or(1, |axis| self.shape[axis]));
        let strides = axes.map(|axis| axis.map_or(0, |axis| self.strides[axis]));
        Layout { first: self.first, shape, strides, is_conjugated: self.is_conjugated }
    }

    /// The stride of an axis, or `usual` if it is never taken.
    #[inline]
    pub fn stride_or(&self, axis: usize, usual: isize) -> isize {
        if self.shape[axis] > 1 && !self.shape.contains(&0) { self.strides[axis] } else { usual }
    }

    /// The leading dimension, if BLAS can take these matrices as they are.
    #[inline]
    pub fn leading(&self) -> Option<usize> {
        let least = self.shape[N - 2].clamp(1, isize::MAX as usize) as isize;
        let leading = self.stride_or(N - 1, least);
        let is_forwards = N == 2 || self.stride_or(0, 0) >= 0;
        let fits = self.stride_or(N - 2, 1) == 1 && leading >= least && is_forwards;
        (fits && !self.is_conjugated).then_some(leading as usize)
    }

    /// What BLAS must do to column-major matrices to get these, with their leading dimension.
    #[inline]
    pub fn operand(&self) -> Option<(Op, usize)> {
        let op = if self.is_conjugated { Op::Adjoint } else { Op::Transpose };
        let transposed = || Some((op, Self { is_conjugated: false, ..self.t() }.leading()?));
        self.leading().map(|leading| (Op::None, leading)).or_else(transposed)
    }
}

/// The number of elements, or `usize::MAX` if that is fewer.
#[inline]
pub fn volume(shape: &[usize]) -> usize {
    shape.iter().fold(1, |volume, &len| volume.saturating_mul(len))
}
