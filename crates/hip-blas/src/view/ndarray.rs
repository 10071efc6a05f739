//! To and from `ndarray`.

use hip::{Buffer, Result, Stream};
use ndarray::{Array, ArrayRef, Dim, Dimension, IntoDimension};

use super::{Memory, View};
use crate::Element;

impl<T: Element, const N: usize> View<Buffer<T>, N>
where
    Dim<[usize; N]>: Dimension,
{
    /// Uploads an array. One whose rows or columns lie end to end keeps its order, and any other is made
    /// row-major on the host first.
    pub fn from_ndarray(stream: &Stream, array: &ArrayRef<T, Dim<[usize; N]>>) -> Result<Self> {
        let shape = std::array::from_fn(|axis| array.shape()[axis]);
        if let (2, Some(columns)) = (N, array.t().to_slice()) {
            return Self::column_major(stream.upload(columns)?, shape);
        }
        let rows = array.as_standard_layout();
        Self::row_major(stream.upload(rows.as_slice().expect("its layout is standard"))?, shape)
    }
}

impl<M: Memory, const N: usize> View<M, N>
where
    Dim<[usize; N]>: Dimension,
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
{
    /// Waits for the elements, and copies them to a row-major array.
    pub fn to_ndarray(&self, stream: &Stream) -> Result<Array<M::Element, Dim<[usize; N]>>> {
        Array::from_shape_vec(self.shape(), self.to_vec(stream)?)
            .map_err(|why| crate::check::invalid("self", format_args!("{why}")))
    }
}
