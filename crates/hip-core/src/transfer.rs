//! The methods of [`Stream`] that make, fill and copy buffers.

use bytemuck::{Pod, Zeroable};
use hip_device::Value;

use crate::order::{Access, Outcome, Span};
use crate::{Buffer, Error, Platform, Result, Slice, Stream};

impl Stream {
    /// A new buffer that holds a copy of `elements`. The copy is over when the call returns.
    pub fn upload<T: Value>(&self, elements: &[T]) -> Result<Buffer<T>> {
        // SAFETY: the write fills it.
        let mut buffer = unsafe { Buffer::uninitialised(self, elements.len()) }?;
        self.write(&mut buffer, elements)?;
        Ok(buffer)
    }

    /// A new buffer of `len` zeros.
    pub fn zeros<T: Value + Zeroable>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the zeros fill it.
        let mut buffer = unsafe { Buffer::uninitialised(self, len) }?;
        self.fill_zeros(&mut buffer)?;
        Ok(buffer)
    }

    /// A new buffer of `len` unspecified values. It saves the time that [`zeros`](Self::zeros) takes.
    pub fn unspecified<T: Value + Pod>(&self, len: usize) -> Result<Buffer<T>> {
        // Rust cannot read host memory that was never written.
        if self.device().platform() == Platform::Cpu {
            return self.zeros(len);
        }
        // SAFETY: a GPU's memory always holds some bits, and any are a `T`, so an empty write fills it.
        let buffer = unsafe { Buffer::uninitialised(self, len) }?;
        self.transfer(&[buffer.span(Access::Overwrite)], || Ok(()))?;
        Ok(buffer)
    }

    /// Sets every element to zero, in stream order.
    pub fn fill_zeros<T: Value + Zeroable>(&self, to: &mut Slice<T>) -> Result<()> {
        // SAFETY: the operation owns the memory, and zero bytes make a valid `T`.
        self.transfer(&[to.span(Access::Overwrite)], || unsafe {
            self.device().driver().zero(self.raw(), to.address(), to.bytes())
        })
    }

    /// Copies between two slices of equal length on this stream's device, in stream order.
    pub fn copy<T: Value>(&self, to: &mut Slice<T>, from: &Slice<T>) -> Result<()> {
        same_length(to.len(), from.len())?;
        // SAFETY: the operation owns both ranges, and the borrows keep them apart.
        self.transfer(&[to.span(Access::Overwrite), from.span(Access::Read)], || unsafe {
            self.device().driver().copy(self.raw(), to.address(), from.address(), to.bytes())
        })
    }

    /// Copies from the host to a slice of equal length. The copy is over when the call returns.
    pub fn write<T: Value>(&self, to: &mut Slice<T>, from: &[T]) -> Result<()> {
        same_length(to.len(), from.len())?;
        if to.bytes() == 0 {
            return Ok(());
        }
        self.transfer(&[to.span(Access::Overwrite)], || Ok(()))?;
        // SAFETY: both sides are borrowed, and the stream now comes after the slice's other users.
        unsafe { self.copy_and_wait(to.address(), from.as_ptr().expose_provenance(), to.bytes()) }
    }

    /// Copies from a slice to host memory of equal length. The copy is over when the call returns.
    ///
    /// # Errors
    /// Elements that a panicking launch could write carry its [`Error::Panic`], and so does whatever is
    /// computed or copied from them. Reading them returns it and leaves `to` alone. Another launch does
    /// not clear it, since a kernel need not write every element: overwrite them with
    /// [`copy`](Self::copy), [`write`](Self::write) or [`fill_zeros`](Self::fill_zeros).
    pub fn read<T: Value>(&self, to: &mut [T], from: &Slice<T>) -> Result<()> {
        same_length(to.len(), from.len())?;
        // SAFETY: `to` has the same length.
        unsafe { self.read_raw(to.as_mut_ptr(), from) }
    }

    /// # Safety
    /// `to` must have room for the elements.
    pub(crate) unsafe fn read_raw<T>(&self, to: *mut T, from: &Slice<T>) -> Result<()> {
        let span = from.span(Access::Read);
        if span.bytes == 0 {
            return Ok(());
        }
        self.transfer(&[span], || Ok(()))?;
        self.drain()?;
        self.device().check_taints(&span)?;
        // SAFETY: the caller lends `to`; `from` is borrowed, and the work that wrote it is over.
        unsafe { self.copy_and_wait(to.expose_provenance(), span.start, span.bytes) }
    }

    /// Submits work that cannot panic, unless its slices are empty.
    fn transfer(&self, spans: &[Span], work: impl FnOnce() -> Result<()>) -> Result<()> {
        if spans.iter().all(|span| span.bytes == 0) {
            return Ok(());
        }
        self.submit(spans, |_| work().map(|()| Outcome::Success))
    }

    /// A copy to or from the host can block, so it goes around the ledger.
    ///
    /// # Safety
    /// Both ranges must be borrowed, and the stream ordered after their conflicting uses.
    unsafe fn copy_and_wait(&self, to: usize, from: usize, bytes: usize) -> Result<()> {
        // SAFETY: the caller's duty, and the copy is over before the borrows end.
        let copied = unsafe { self.device().driver().copy(self.raw(), to, from, bytes) };
        copied.and(self.drain())
    }
}

fn same_length(to: usize, from: usize) -> Result<()> {
    if to == from { Ok(()) } else { Err(Error::LengthMismatch { from, to }) }
}
