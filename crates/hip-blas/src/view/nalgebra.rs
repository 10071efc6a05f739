//! To and from `nalgebra`.

use hip::{Result, Stream};
use nalgebra::{DMatrix, DVector, Dim, RawStorage};

use super::{MatrixBuffer, Memory, View};
use crate::Element;

impl<T: Element> MatrixBuffer<T> {
    /// Uploads a matrix, or a vector as one column. The result is column-major.
    pub fn from_nalgebra<R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        stream: &Stream,
        matrix: &nalgebra::Matrix<T, R, C, S>,
    ) -> Result<Self> {
        let elements: Vec<T> = matrix.iter().copied().collect();
        Self::column_major(stream.upload(&elements)?, matrix.shape().into())
    }
}

impl<M: Memory<Element: PartialEq>> View<M, 2> {
    /// Waits for the elements, and copies them to a matrix.
    pub fn to_nalgebra(&self, stream: &Stream) -> Result<DMatrix<M::Element>> {
        let [rows, columns] = self.shape();
        Ok(DMatrix::from_vec(rows, columns, self.view().t().to_vec(stream)?))
    }
}

impl<M: Memory<Element: PartialEq>> View<M, 1> {
    /// Waits for the elements, and copies them to a vector.
    pub fn to_nalgebra(&self, stream: &Stream) -> Result<DVector<M::Element>> {
        self.to_vec(stream).map(DVector::from_vec)
    }
}
