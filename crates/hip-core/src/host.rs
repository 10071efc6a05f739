//! Memory that both the host and a device can reach.

use std::ops::{Deref, DerefMut};
use std::{fmt, ptr};

use bytemuck::Zeroable;
use hip_device::Value;

use crate::allocation::device_at;
use crate::backend::Memory;
use crate::order::{Access, Loan};
use crate::{Buffer, Error, Result, Slice, Stream, traced};

/// A buffer in [pinned](Stream::pinned) or [managed](Stream::managed) memory. Kernels and copies use it
/// as any [`Slice`], and the host through a [view](Self::view).
pub struct HostBuffer<T>(Buffer<T>);

/// The elements of a [`HostBuffer`], as the `&[T]` or `&mut [T]` that it dereferences to.
///
/// While it lives, replaying a graph that conflicts with it is an [`Error::InUse`].
pub struct HostView<Elements> {
    elements: Elements,
    _loan: Option<Loan>,
}

impl Stream {
    /// `len` zeros in page-locked host memory. A [`copy`](Self::copy) to or from it runs at the speed of
    /// the bus, and does not block. Making and dropping it is slow, so keep it for many copies.
    pub fn pinned<T: Value + Zeroable>(&self, len: usize) -> Result<HostBuffer<T>> {
        traced!("Stream::pinned", stream = self, len)
            .run(|| self.zeros_in(Memory::Pinned, len).map(HostBuffer))
    }

    /// `len` zeros in managed memory, whose pages the driver moves to whichever side uses them.
    pub fn managed<T: Value + Zeroable>(&self, len: usize) -> Result<HostBuffer<T>> {
        traced!("Stream::managed", stream = self, len).run(|| {
            if !self.device().features().managed_memory {
                let device = self.device().to_string();
                return Err(Error::Unsupported { feature: "managed memory", device });
            }
            self.zeros_in(Memory::Managed, len).map(HostBuffer)
        })
    }
}

impl<T> HostBuffer<T> {
    /// Waits for the work that writes the elements, on whichever stream, and lends them.
    ///
    /// # Errors
    /// As [`Stream::read`]: the panic of a kernel that the elements depend on.
    pub fn view(&self) -> Result<HostView<&[T]>> {
        traced!("HostBuffer::view", buffer = self).run_opaque(|| {
            let _loan = self.lend(Access::Read)?;
            // SAFETY: the writers are over, and the borrow and the loan keep others away.
            Ok(HostView { elements: unsafe { &*self.elements() }, _loan })
        })
    }

    /// As [`view`](Self::view), but waits for the readers too, and lends the elements to be written.
    pub fn view_mut(&mut self) -> Result<HostView<&mut [T]>> {
        traced!("HostBuffer::view_mut", buffer = self).run_opaque(|| {
            let _loan = self.lend(Access::Update)?;
            // SAFETY: all the users are over, and the borrow and the loan keep others away.
            Ok(HostView { elements: unsafe { &mut *self.elements() }, _loan })
        })
    }

    fn lend(&self, access: Access) -> Result<Option<Loan>> {
        let lend = || device_at(self.address()).lend_when_idle(self.span(access));
        (self.bytes() > 0).then(lend).transpose()
    }

    fn elements(&self) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(self.as_ptr().cast_mut(), self.len())
    }
}

impl<T> Deref for HostBuffer<T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        &self.0
    }
}

impl<T> DerefMut for HostBuffer<T> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        &mut self.0
    }
}

impl<T> fmt::Debug for HostBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<Elements: Deref> Deref for HostView<Elements> {
    type Target = Elements::Target;

    fn deref(&self) -> &Self::Target {
        &self.elements
    }
}

impl<Elements: DerefMut> DerefMut for HostView<Elements> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.elements
    }
}

impl<Elements: fmt::Debug> fmt::Debug for HostView<Elements> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.elements.fmt(f)
    }
}
