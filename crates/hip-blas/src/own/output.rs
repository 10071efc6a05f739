//! How a tile's sums reach `c`.
//!
//! A thread scales all its sums before it stores any. Otherwise each read of `c` would wait for the last write.

use hip::warp;
use num_traits::Zero;

use crate::Element;
use crate::product::{Product, Scaling, Strided};

/// The part of `c` from a thread's first element on. Positions count from there, so they are constants, and
/// may lie outside `c`.
pub struct Output<C: Element> {
    c: Strided<C>,
    corner: [usize; 2],
    /// The rows and columns from the corner to the end.
    size: [u32; 2],
    pub scaling: Scaling<C::Sum>,
}

impl<C: Element> Output<C> {
    /// The whole warp must call it.
    ///
    /// # Safety
    /// The batch must have this matrix, and positions given later must be the calling thread's alone.
    #[inline(always)]
    pub unsafe fn new<T: Element<Sum = C::Sum>>(
        product: &Product<T, C>,
        index: usize,
        corner: [usize; 2],
    ) -> Self {
        // SAFETY: the caller's duty.
        let (c, scaling) = unsafe { (product.c.matrix(index), product.scaling()) };
        // The shuffle keeps the optimiser from holding each column's offset in a register throughout.
        let leading = warp::shuffle(product.c.leading, 0);
        let c = Strided { steps: [1, leading], is_conjugated: false, ..c }.from(corner);
        let rest =
            |len: usize, start: usize| len.saturating_sub(start).min(u32::MAX as usize) as u32;
        Self { c, corner, size: [rest(product.m, corner[0]), rest(product.n, corner[1])], scaling }
    }

    /// The same with no test of positions, if `c` has `last`. No position may be further along either axis.
    #[inline(always)]
    pub fn without_edges(&self, last: [usize; 2]) -> Option<Self> {
        self.has(last).then_some(Self { size: [u32::MAX; 2], ..*self })
    }

    #[inline(always)]
    fn has(&self, [row, column]: [usize; 2]) -> bool {
        (row as u32) < self.size[0] && (column as u32) < self.size[1]
    }

    /// The new value of an element, from its sum of products.
    #[inline(always)]
    pub fn scaled(&self, at: [usize; 2], sum: C::Sum) -> C::Sum {
        let matters = self.has(at) && !self.scaling.beta.is_zero();
        // SAFETY: the element is in the matrix, and this thread's.
        let old = if matters { unsafe { self.c.get(at) } } else { Zero::zero() };
        self.scaling.apply(sum, || old)
    }

    /// Sets an element to `value` of its row and column in `c`.
    #[inline(always)]
    pub fn store(&self, at: [usize; 2], value: impl FnOnce(usize, usize) -> C::Sum) {
        if self.has(at) {
            let value = value(self.corner[0] + at[0], self.corner[1] + at[1]);
            // SAFETY: the element is in the matrix, and this thread's.
            unsafe { self.c.place(at).write(C::narrow(value)) };
        }
    }
}
