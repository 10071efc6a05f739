//! Parts and other arrangements of a view. An index that is out of bounds panics, as in a slice.

use std::ops::{Bound, Range, RangeBounds};

use hip::Slice;

use super::{Layout, Memory, View};
use crate::Element;

fn half_open(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let place = |bound: Bound<&usize>, unbounded: usize, is_start: bool| match bound {
        Bound::Included(index) => index.saturating_add(usize::from(!is_start)),
        Bound::Excluded(index) => index.saturating_add(usize::from(is_start)),
        Bound::Unbounded => unbounded,
    };
    place(range.start_bound(), 0, true)..place(range.end_bound(), len, false)
}

impl<M: Memory, const N: usize> View<M, N> {
    /// The transpose of a matrix, or of each in a batch. A vector stays as it is.
    #[inline]
    pub fn t(self) -> Self {
        self.arranged(Layout::t)
    }

    #[inline]
    pub(crate) fn t_if(self, condition: bool) -> Self {
        if condition { self.t() } else { self }
    }

    #[track_caller]
    fn along(mut self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        self.layout = self.layout.narrowed(axis, half_open(range, self.shape()[axis]));
        self
    }
}

impl<T: Element, const N: usize> View<&Slice<T>, N> {
    /// With each element conjugated.
    #[inline]
    pub fn conj(mut self) -> Self {
        self.layout.is_conjugated ^= T::IS_COMPLEX;
        self
    }

    /// The conjugate transpose.
    #[inline]
    pub fn adjoint(self) -> Self {
        self.t().conj()
    }
}

impl<T: Element, const N: usize> View<&mut Slice<T>, N> {
    /// The elements before `mid` along an axis, and the rest. A call can read one while it writes the other.
    #[track_caller]
    pub fn split_at(self, axis: usize, mid: usize) -> (Self, Self) {
        let memory = std::ptr::from_mut(self.memory);
        // SAFETY: a slice takes no space on the host, and each view reaches only its own elements, which
        // are apart since this view's are.
        let twin = Self { memory: unsafe { &mut *memory }, layout: self.layout };
        (self.along(axis, ..mid), twin.along(axis, mid..))
    }
}

impl<M: Memory> View<M, 1> {
    /// These elements.
    #[track_caller]
    pub fn range(self, range: impl RangeBounds<usize>) -> Self {
        self.along(0, range)
    }

    /// From the last element to the first.
    pub fn reversed(self) -> Self {
        self.arranged(|layout| {
            let [len] = layout.shape;
            let first = layout.narrowed(0, len.saturating_sub(1)..len).first;
            Layout { first, strides: [-layout.strides[0]], ..layout }
        })
    }

    /// A matrix of one column.
    pub fn into_matrix(self) -> View<M, 2> {
        self.arranged(|layout| layout.axes([Some(0), None]))
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.layout.shape[0]
    }

    #[inline]
    pub(crate) fn increment(&self) -> isize {
        self.layout.stride_or(0, 1)
    }
}

impl<M: Memory> View<M, 2> {
    /// These rows of these columns.
    #[track_caller]
    pub fn block(self, rows: impl RangeBounds<usize>, columns: impl RangeBounds<usize>) -> Self {
        self.along(0, rows).along(1, columns)
    }

    /// One row.
    #[track_caller]
    pub fn row(self, index: usize) -> View<M, 1> {
        self.t().column(index)
    }

    /// One column.
    #[track_caller]
    pub fn column(self, index: usize) -> View<M, 1> {
        self.along(1, index..=index).arranged(|layout| layout.axes([Some(0)]))
    }

    /// The main diagonal.
    pub fn diagonal(self) -> View<M, 1> {
        self.arranged(|layout| Layout {
            shape: [layout.shape[0].min(layout.shape[1])],
            strides: [layout.stride_or(0, 0) + layout.stride_or(1, 0)],
            ..layout.axes([None])
        })
    }

    #[inline]
    pub(crate) fn into_batch(self) -> View<M, 3> {
        self.arranged(|layout| layout.axes([None, Some(0), Some(1)]))
    }
}

impl<'a, T: Element> View<&'a Slice<T>, 2> {
    /// A batch in which every matrix is this one.
    pub fn repeated(self, count: usize) -> View<&'a Slice<T>, 3> {
        let mut batch = self.into_batch();
        batch.layout.shape[0] = count;
        batch
    }
}

impl<M: Memory> View<M, 3> {
    /// One of the matrices.
    #[track_caller]
    pub fn matrix(self, index: usize) -> View<M, 2> {
        self.along(0, index..=index).arranged(|layout| layout.axes([Some(1), Some(2)]))
    }
}
