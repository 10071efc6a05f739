//! What a routine accepts in place of a view.

use std::ops::DerefMut;

use hip::{Buffer, Slice};

use super::{Layout, Memory, VectorMut, VectorRef, View};
use crate::Element;

impl<'a, M: Memory, const N: usize> From<&'a View<M, N>> for View<&'a Slice<M::Element>, N> {
    fn from(view: &'a View<M, N>) -> Self {
        view.view()
    }
}

impl<'a, M: Memory + DerefMut, const N: usize> From<&'a mut View<M, N>>
    for View<&'a mut Slice<M::Element>, N>
{
    fn from(view: &'a mut View<M, N>) -> Self {
        view.view_mut()
    }
}

impl<'a, T: Element> From<&'a Slice<T>> for VectorRef<'a, T> {
    fn from(memory: &'a Slice<T>) -> Self {
        Self { layout: Layout::row_major([memory.len()]), memory }
    }
}

impl<'a, T: Element> From<&'a mut Slice<T>> for VectorMut<'a, T> {
    fn from(memory: &'a mut Slice<T>) -> Self {
        Self { layout: Layout::row_major([memory.len()]), memory }
    }
}

impl<'a, T: Element> From<&'a Buffer<T>> for VectorRef<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self::from(&**buffer)
    }
}

impl<'a, T: Element> From<&'a mut Buffer<T>> for VectorMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        Self::from(&mut **buffer)
    }
}
