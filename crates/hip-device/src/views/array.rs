use std::ops::Index;

use crate::target;

/// A slice seen as a row-major array of `D` dimensions.
///
/// Its size is checked once, when it is made. An index is then compared only with its own dimension,
/// which costs nothing in a loop up to that dimension. It works on `&[T]` and on slices of
/// [`Slot`](crate::Slot)s alike.
pub struct Array<'a, T, const D: usize> {
    elements: &'a [T],
    shape: [usize; D],
}

impl<'a, T, const D: usize> Array<'a, T, D> {
    /// The first elements of a slice, in this shape.
    ///
    /// # Panics
    /// If there are too few.
    #[inline]
    #[track_caller]
    pub fn new(elements: &'a [T], shape: [usize; D]) -> Self {
        // Stopping just past the length keeps each product small, and a zero still makes it none.
        let len = elements.len().min(isize::MAX as usize);
        let needed = shape
            .into_iter()
            .fold(1, |needed: usize, size| needed.min(len + 1).saturating_mul(size));
        assert!(needed <= len, "a slice of {len} elements is too short for an array of this shape");
        Self { elements, shape }
    }

    /// The size of each dimension.
    pub const fn shape(&self) -> [usize; D] {
        self.shape
    }

    /// The element at an index, if there is one. `x.wrapping_sub(1)` is outside where `x` is zero.
    #[inline]
    pub fn get(&self, index: [usize; D]) -> Option<&'a T> {
        let inside = (0..D).fold(true, |inside, axis| inside & (index[axis] < self.shape[axis]));
        // SAFETY: each index is within its dimension.
        inside.then(|| unsafe { self.get_unchecked(index) })
    }

    /// # Safety
    /// Each index must be within its dimension.
    #[inline]
    unsafe fn get_unchecked(&self, index: [usize; D]) -> &'a T {
        // SAFETY: the shape fits the slice, as `new` has checked.
        unsafe { &*self.elements.as_ptr().add(offset(self.elements.len(), self.shape, index)) }
    }

    #[inline]
    #[track_caller]
    fn check(&self, axis: usize, index: usize) {
        let size = self.shape[axis];
        assert!(
            index < size,
            "index out of bounds: dimension {axis} has size {size} but the index is {index}"
        );
    }
}

impl<'a, T> Array<'a, T, 2> {
    /// One row of a matrix.
    #[inline]
    #[track_caller]
    pub fn row(&self, row: usize) -> &'a [T] {
        self.check(0, row);
        // SAFETY: the row is in the matrix.
        unsafe {
            std::slice::from_raw_parts(
                self.elements.as_ptr().add(row.unchecked_mul(self.shape[1])),
                self.shape[1],
            )
        }
    }

    /// One column of a matrix, from the top.
    #[inline]
    #[track_caller]
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = &'a T> + use<'a, T> {
        self.check(1, column);
        let matrix = *self;
        // SAFETY: both the row and the column are in the matrix.
        (0..self.shape[0]).map(move |row| unsafe { matrix.get_unchecked([row, column]) })
    }
}

impl<T, const D: usize> Index<[usize; D]> for Array<'_, T, D> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, index: [usize; D]) -> &T {
        for (axis, index) in index.into_iter().enumerate() {
            self.check(axis, index);
        }
        // SAFETY: just checked.
        unsafe { self.get_unchecked(index) }
    }
}

impl<T, const D: usize> Clone for Array<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for Array<'_, T, D> {}

/// Where an index lies in a row-major array.
///
/// # Safety
/// Each index must be within its dimension, and the dimensions' product at most `len`.
#[inline]
pub(super) unsafe fn offset<const D: usize>(
    len: usize,
    shape: [usize; D],
    index: [usize; D],
) -> usize {
    macro_rules! fold_as {
        ($int:ty) => {{
            let step = |offset: $int, axis: usize| {
                // SAFETY: every partial result is below `len`.
                unsafe {
                    offset.unchecked_mul(shape[axis] as $int).unchecked_add(index[axis] as $int)
                }
            };
            (0..D).fold(0, step) as usize
        }};
    }
    // Signed numbers let the compiler turn `x - 1` into a constant offset.
    if target::is_narrow() && len <= i32::MAX as usize { fold_as!(i32) } else { fold_as!(usize) }
}
