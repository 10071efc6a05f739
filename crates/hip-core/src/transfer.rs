//! The methods of [`Stream`] that copy whole slices.

use hip_device::Value;

use crate::allocation::device_at;
use crate::backend::{Driver, Memory, RawStream};
use crate::order::{Access, Outcome, Span};
use crate::staging::{self, Direction};
use crate::trace::{self, Work};
use crate::{Buffer, Error, Result, Slice, Stream, traced};

const HOST_COPY: &str = "copy ordinary host memory, only pinned memory";

impl Stream {
    /// A new buffer that holds a copy of `elements`. The copy is over when the call returns.
    pub fn upload<T: Value>(&self, elements: &[T]) -> Result<Buffer<T>> {
        traced!("Stream::upload", stream = self, len = elements.len()).run(|| {
            self.refuse_in_capture(HOST_COPY)?;
            // SAFETY: the write fills it.
            let mut buffer =
                unsafe { Buffer::uninitialised(self, Memory::Device, elements.len()) }?;
            self.write(&mut buffer, elements)?;
            Ok(buffer)
        })
    }

    /// Copies between two slices of equal length, in stream order.
    ///
    /// One of them may be on another device, of any platform. Then the copy is over when the call returns,
    /// which fails as [`read`](Self::read) does.
    pub fn copy<T: Value>(&self, to: &mut Slice<T>, from: &Slice<T>) -> Result<()> {
        traced!("Stream::copy", stream = self, to, from).run(|| {
            same_length(to.len(), from.len())?;
            let (target, source, bytes) = (to.address(), from.address(), to.bytes());
            if bytes > 0 && device_at(target) != device_at(source) {
                return self.copy_between_devices(to, from);
            }
            let spans = [to.span(Access::Overwrite), from.span(Access::Read)];
            let what = Work::Transfer("copy", bytes);
            // SAFETY: the operation owns both ranges, and the borrows keep them apart.
            self.transfer(what, &spans, move |driver, raw| unsafe {
                driver.copy(raw, target, source, bytes)
            })
        })
    }

    /// Copies from the host to a slice of equal length. The copy is over when the call returns.
    pub fn write<T: Value>(&self, to: &mut Slice<T>, from: &[T]) -> Result<()> {
        traced!("Stream::write", stream = self, to, len = from.len()).run(|| {
            same_length(to.len(), from.len())?;
            let (span, host) = (to.span(Access::Overwrite), from.as_ptr().expose_provenance());
            // SAFETY: both sides are borrowed until the copy is over.
            self.exchange(span, span.bytes, || unsafe {
                staging::copy(self, Direction::Up, span, host)
            })
        })
    }

    /// Copies from a slice to host memory of equal length. The copy is over when the call returns.
    ///
    /// # Errors
    /// Elements that a panicking launch could write carry its [`Error::Panic`], and so does whatever is
    /// computed or copied from them. Reading them returns it and leaves `to` alone. Another launch does
    /// not clear it, since a kernel need not write every element: overwrite them with
    /// [`copy`](Self::copy), [`write`](Self::write) or [`fill`](Self::fill).
    pub fn read<T: Value>(&self, to: &mut [T], from: &Slice<T>) -> Result<()> {
        traced!("Stream::read", stream = self, len = to.len(), from).run(|| {
            same_length(to.len(), from.len())?;
            // SAFETY: `to` has the same length.
            unsafe { self.read_raw(to.as_mut_ptr(), from) }
        })
    }

    /// # Safety
    /// `to` must have room for the elements.
    pub(crate) unsafe fn read_raw<T>(&self, to: *mut T, from: &Slice<T>) -> Result<()> {
        let (span, host) = (from.span(Access::Read), to.expose_provenance());
        // SAFETY: both sides are borrowed until the copy is over.
        self.exchange(span, span.bytes, || unsafe {
            staging::copy(self, Direction::Down, span, host)
        })
    }

    fn copy_between_devices<T: Value>(&self, to: &mut Slice<T>, from: &Slice<T>) -> Result<()> {
        self.refuse_in_capture("copy between devices")?;
        let (target, source) = (device_at(to.address()), device_at(from.address()));
        let stream = if target == *self.device() { self } else { &target.stream()? };
        if target.platform() != source.platform() {
            return stream.write(to, &from.to_vec()?);
        }
        let _loan = source.lend_when_idle(from.span(Access::Read))?;
        // SAFETY: both sides are borrowed until the copy is over, and one driver knows both addresses.
        stream.exchange(to.span(Access::Overwrite), to.bytes(), || unsafe {
            target.driver().copy(stream.raw(), to.address(), from.address(), to.bytes())
        })
    }

    /// Submits work that cannot panic, unless its slices are empty.
    pub(crate) fn transfer(
        &self,
        what: Work,
        spans: &[Span],
        work: impl Fn(&dyn Driver, RawStream) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        if spans.iter().all(|span| span.bytes == 0) {
            return Ok(());
        }
        self.submit_repeatable(what, spans, move |driver, raw, _| {
            work(driver, raw).map(|()| Outcome::Success)
        })
    }

    /// Orders the stream after the conflicting uses of some memory.
    pub(crate) fn claim(&self, spans: &[Span]) -> Result<()> {
        self.submit(spans, |_| Ok(Outcome::Success))
    }

    /// Has `copy` queue `bytes` between a borrowed slice and memory that the ledger does not know, and
    /// waits for it. Such a copy can block, so it is made with the ledger unlocked.
    pub(crate) fn exchange(
        &self,
        span: Span,
        bytes: usize,
        copy: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.refuse_in_capture(HOST_COPY)?;
        if span.bytes == 0 {
            return Ok(());
        }
        let _loan = self.device().lend(&[span])?;
        self.claim(&[span])?;
        if span.access == Access::Read {
            self.drain()?;
            self.device().check_taints(&span)?;
        }
        let name = if span.access == Access::Read { "copy to host" } else { "copy to device" };
        let timer = trace::time(self, Work::Transfer(name, bytes));
        let copied = copy();
        drop(timer);
        self.drain().and(copied)
    }
}

fn same_length(to: usize, from: usize) -> Result<()> {
    if to == from { Ok(()) } else { Err(Error::LengthMismatch { from, to }) }
}
