use std::ops::Index;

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
        let (len, needed) = (elements.len(), shape.into_iter().fold(1, usize::saturating_mul));
        assert!(
            needed <= len && needed < usize::MAX,
            "an array of this shape needs {needed} elements, but the slice has {len}"
        );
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
        // SAFETY: the offset is then below the product of the dimensions, which `new` has checked.
        unsafe {
            let step = |offset: usize, axis: usize| {
                offset.unchecked_mul(self.shape[axis]).unchecked_add(index[axis])
            };
            self.elements.get_unchecked((0..D).fold(0, step))
        }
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
