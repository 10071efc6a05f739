//! Where the elements of a batch of arrays lie.

/// The batch is the first axis. An array of fewer than three dimensions has leading lengths of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub shape: [usize; 4],
    pub strides: [usize; 4],
}

impl Grid {
    /// An axis of one element gets the stride that continues the next, so that equal layouts are equal.
    pub fn strided(shape: [usize; 4], mut strides: [usize; 4]) -> Self {
        let mut next = 1usize;
        for axis in (0..4).rev() {
            if shape[axis] == 1 {
                strides[axis] = next;
            }
            next = strides[axis].saturating_mul(shape[axis]);
        }
        Self { shape, strides }
    }

    /// Row-major, with no gaps.
    pub fn packed(shape: [usize; 4]) -> Self {
        let stride = |axis: usize| {
            shape[axis + 1..].iter().fold(1usize, |all, &len| all.saturating_mul(len))
        };
        Self { shape, strides: std::array::from_fn(stride) }
    }

    pub fn is_packed(&self) -> bool {
        *self == Self::packed(self.shape)
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The elements from the first to the last, gaps included.
    pub fn span(&self) -> usize {
        let reach = |axis: usize| self.strides[axis].saturating_mul(self.shape[axis] - 1);
        (0..4).map(reach).fold(1, usize::saturating_add)
    }

    /// The axes that are transformed.
    pub fn axes(&self) -> std::ops::Range<usize> {
        (1..3).find(|&axis| self.shape[axis] > 1).unwrap_or(3)..4
    }

    /// The same elements, with this axis as the last.
    pub fn along(mut self, axis: usize) -> Self {
        self.shape[axis..].rotate_left(1);
        self.strides[axis..].rotate_left(1);
        self
    }

    /// The offset of the element at these indices.
    #[inline(always)]
    pub fn offset(&self, [a, b, c, d]: [usize; 4]) -> usize {
        a * self.strides[0] + b * self.strides[1] + c * self.strides[2] + d * self.strides[3]
    }

    /// The indices of an element, from its place in row-major order.
    #[inline(always)]
    pub fn indices(&self, place: usize) -> [usize; 4] {
        // Most grids have few axes, and a division is slow.
        let split =
            |rest: usize, len: usize| if rest < len { (0, rest) } else { (rest / len, rest % len) };
        let (rest, d) = split(place, self.shape[3]);
        let (rest, c) = split(rest, self.shape[2]);
        let (a, b) = split(rest, self.shape[1]);
        [a, b, c, d]
    }
}
