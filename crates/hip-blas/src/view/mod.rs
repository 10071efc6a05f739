//! Vectors, matrices and batches of matrices in device memory.

mod conversions;
mod gather;
mod layout;
#[cfg(all(feature = "nalgebra", not(hip_device)))]
mod nalgebra;
#[cfg(all(feature = "ndarray", not(hip_device)))]
mod ndarray;
mod parts;
mod triangular;

use std::fmt;
use std::ops::{Deref, DerefMut};

pub(crate) use gather::Gather;
use hip::{Buffer, Error, Result, Slice};
use layout::{Layout, volume};
pub use triangular::Triangular;

use crate::Element;
use crate::check::{self, ensure};

/// Elements of some [`Memory`], arranged along `N` axes. Its aliases name the usual kinds.
///
/// The methods that give a part or another arrangement copy nothing. They consume the view, so borrow one
/// that is not `Copy` with [`view`](Self::view) or [`view_mut`](Self::view_mut) first.
#[derive(Clone, Copy)]
pub struct View<M, const N: usize> {
    memory: M,
    pub(crate) layout: Layout<N>,
}

/// A vector to read. A `&Buffer` or a `&Slice` converts to one.
pub type VectorRef<'a, T> = View<&'a Slice<T>, 1>;
/// A vector to write. A `&mut Buffer` or a `&mut Slice` converts to one.
pub type VectorMut<'a, T> = View<&'a mut Slice<T>, 1>;
/// A matrix to read. Its axes are rows and columns.
pub type Matrix<'a, T> = View<&'a Slice<T>, 2>;
/// A matrix to write.
pub type MatrixMut<'a, T> = View<&'a mut Slice<T>, 2>;
/// A matrix that owns its buffer. A reference to it converts to a [`Matrix`] or a [`MatrixMut`].
pub type MatrixBuffer<T> = View<Buffer<T>, 2>;
/// Matrices of one shape, to read. Its axes are matrices, rows and columns.
pub type Batch<'a, T> = View<&'a Slice<T>, 3>;
/// Matrices of one shape, to write.
pub type BatchMut<'a, T> = View<&'a mut Slice<T>, 3>;

/// What a [`View`] can be of: a `&Slice`, a `&mut Slice` or a `Buffer`.
#[allow(private_bounds)]
pub trait Memory: Deref<Target = Slice<Self::Element>> + Access {
    /// The type of the elements.
    type Element: Element;
}

trait Access {
    const IS_WRITABLE: bool = true;
}

impl<T> Access for &Slice<T> {
    const IS_WRITABLE: bool = false;
}
impl<T> Access for &mut Slice<T> {}
impl<T> Access for Buffer<T> {}

impl<T: Element> Memory for &Slice<T> {
    type Element = T;
}
impl<T: Element> Memory for &mut Slice<T> {
    type Element = T;
}
impl<T: Element> Memory for Buffer<T> {
    type Element = T;
}

impl<M: Memory, const N: usize> View<M, N> {
    /// All of `memory`, one row after another.
    ///
    /// # Errors
    /// If the shape has some other number of elements.
    #[inline]
    pub fn row_major(memory: M, shape: [usize; N]) -> Result<Self> {
        Self::dense(memory, Layout::row_major(shape))
    }

    /// All of `memory`, one column after another. In a batch, one such matrix follows another.
    ///
    /// # Errors
    /// If the shape has some other number of elements.
    #[inline]
    pub fn column_major(memory: M, shape: [usize; N]) -> Result<Self> {
        Self::dense(memory, Layout::column_major(shape))
    }

    /// Elements from the start of `memory`, so many apart along each axis.
    ///
    /// # Errors
    /// If they do not fit, or if they can be written and overlap.
    pub fn strided(memory: M, shape: [usize; N], strides: [usize; N]) -> Result<Self> {
        let reach = |axis: usize| strides[axis].saturating_mul(shape[axis].saturating_sub(1));
        let (needed, len) = ((0..N).map(reach).fold(1, usize::saturating_add), memory.len());
        ensure!(
            needed <= len || shape.contains(&0),
            "memory",
            "it has {len} elements, but the shape {shape:?} with strides {strides:?} needs {needed}"
        );
        if M::IS_WRITABLE {
            check::apart("strides", shape, strides)?;
        }
        // A stride that is too large for its new type is never taken.
        let strides = strides.map(|stride| stride.try_into().unwrap_or(0));
        Ok(Self { memory, layout: Layout { first: 0, shape, strides, is_conjugated: false } })
    }

    #[inline]
    fn dense(memory: M, layout: Layout<N>) -> Result<Self> {
        let (len, expected) = (memory.len(), volume(&layout.shape));
        if len != expected {
            return Err(Error::WrongLength { argument: "memory", len, expected });
        }
        Ok(Self { memory, layout })
    }

    /// The number of elements along each axis.
    pub fn shape(&self) -> [usize; N] {
        self.layout.shape
    }

    /// The same elements, to read.
    pub fn view(&self) -> View<&Slice<M::Element>, N> {
        View { memory: &self.memory, layout: self.layout }
    }

    /// The same elements, to write.
    pub fn view_mut(&mut self) -> View<&mut Slice<M::Element>, N>
    where
        M: DerefMut,
    {
        View { memory: &mut self.memory, layout: self.layout }
    }

    #[inline]
    fn arranged<const K: usize>(self, arrange: impl FnOnce(Layout<N>) -> Layout<K>) -> View<M, K> {
        View { memory: self.memory, layout: arrange(self.layout) }
    }
}

impl<'a, T: Element, const N: usize> View<&'a Slice<T>, N> {
    /// From its lowest element to its highest.
    #[inline]
    pub(crate) fn span(self) -> &'a Slice<T> {
        &self.memory[self.layout.range()]
    }
}

impl<'a, T: Element, const N: usize> View<&'a mut Slice<T>, N> {
    /// From its lowest element to its highest. Those between may be another view's.
    #[inline]
    pub(crate) fn span_mut(self) -> &'a mut Slice<T> {
        &mut self.memory[self.layout.range()]
    }
}

impl<T: Element, const N: usize> View<Buffer<T>, N> {
    /// The whole buffer that it was made of.
    pub fn into_buffer(self) -> Buffer<T> {
        self.memory
    }
}

impl<M: Memory, const N: usize> fmt::Debug for View<M, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Layout { shape, strides, is_conjugated, .. } = self.layout;
        let conjugate = if is_conjugated { "conjugated " } else { "" };
        write!(f, "{conjugate}{shape:?} by {strides:?} in {:?}", self.view().span())
    }
}
