use std::fmt;

/// A size or a position in three dimensions. `x` varies fastest.
///
/// As a size it converts from `x`, `(x, y)` and `(x, y, z)`; a dimension left out is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim3 {
    /// The first dimension.
    pub x: usize,
    /// The second dimension.
    pub y: usize,
    /// The third dimension.
    pub z: usize,
}

impl Dim3 {
    /// The size or position `(x, y, z)`.
    pub const fn new(x: usize, y: usize, z: usize) -> Self {
        Self { x, y, z }
    }

    /// The number of positions in a box of this size.
    pub const fn volume(self) -> usize {
        self.x * self.y * self.z
    }
}

impl From<usize> for Dim3 {
    fn from(x: usize) -> Self {
        Self::new(x, 1, 1)
    }
}

impl From<(usize, usize)> for Dim3 {
    fn from((x, y): (usize, usize)) -> Self {
        Self::new(x, y, 1)
    }
}

impl From<(usize, usize, usize)> for Dim3 {
    fn from((x, y, z): (usize, usize, usize)) -> Self {
        Self::new(x, y, z)
    }
}

impl From<[u32; 3]> for Dim3 {
    fn from([x, y, z]: [u32; 3]) -> Self {
        Self::new(x as usize, y as usize, z as usize)
    }
}

impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}
