//! The methods of [`Stream`] that make buffers and fill slices.

use bytemuck::{NoUninit, Pod, Zeroable, pod_read_unaligned};
use hip_device::Value;

use crate::backend::{Driver, Memory, RawStream, Word};
use crate::order::{Access, Outcome};
use crate::trace::Work;
use crate::{Buffer, Platform, Result, Slice, Stream, traced};

impl Stream {
    /// A new buffer of `len` zeros.
    pub fn zeros<T: Value + Zeroable>(&self, len: usize) -> Result<Buffer<T>> {
        traced!("Stream::zeros", stream = self, len).run(|| self.zeros_in(Memory::Device, len))
    }

    /// A new buffer of `len` unspecified values. It saves the time that [`zeros`](Self::zeros) takes.
    pub fn unspecified<T: Value + Pod>(&self, len: usize) -> Result<Buffer<T>> {
        traced!("Stream::unspecified", stream = self, len).run(|| {
            // Rust cannot read host memory that was never written.
            if self.device().platform() == Platform::Cpu {
                return self.zeros(len);
            }
            // SAFETY: a GPU's memory always holds some bits, and any are a `T`, so an empty write fills it.
            let buffer = unsafe { Buffer::uninitialised(self, Memory::Device, len) }?;
            self.initialise(Work::Nothing, &buffer, |_, _| Ok(()))?;
            Ok(buffer)
        })
    }

    /// Sets every element to zero, in stream order.
    pub fn fill_zeros<T: Value + Zeroable>(&self, to: &mut Slice<T>) -> Result<()> {
        traced!("Stream::fill_zeros", stream = self, to)
            .run(|| self.transfer(filling(to), &[to.span(Access::Overwrite)], zeroing(to)))
    }

    /// Sets every element to `value`, in stream order.
    pub fn fill<T: Value + NoUninit>(&self, to: &mut Slice<T>, value: T) -> Result<()> {
        traced!("Stream::fill", stream = self, to, value = bytemuck::bytes_of(&value)).run(|| {
            let (start, bytes) = (to.address(), to.bytes());
            // SAFETY: the operation owns the memory.
            self.transfer(filling(to), &[to.span(Access::Overwrite)], move |driver, raw| unsafe {
                repeat(driver, raw, bytemuck::bytes_of(&value), start, bytes)
            })
        })
    }

    pub(crate) fn zeros_in<T: Value + Zeroable>(
        &self,
        memory: Memory,
        len: usize,
    ) -> Result<Buffer<T>> {
        // SAFETY: the zeros fill it.
        let buffer = unsafe { Buffer::uninitialised(self, memory, len) }?;
        self.initialise(filling(&buffer), &buffer, zeroing(&buffer))?;
        Ok(buffer)
    }

    /// A buffer that is made in a capture can be used before any replay, so it is written now as well.
    fn initialise<T>(
        &self,
        what: Work,
        buffer: &Slice<T>,
        write: impl Fn(&dyn Driver, RawStream) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let (device, spans) = (self.device(), &[buffer.span(Access::Overwrite)]);
        if self.capture_in_progress().is_some() && buffer.bytes() > 0 {
            let now = |_| write(device.driver(), self.lane_stream()).map(|()| Outcome::Success);
            device.submit(self.lane(), spans, now)?;
        }
        self.transfer(what, spans, write)
    }
}

fn filling<T>(to: &Slice<T>) -> Work<'static> {
    Work::Transfer("fill", to.bytes())
}

fn zeroing<T: Zeroable>(to: &Slice<T>) -> impl Fn(&dyn Driver, RawStream) -> Result<()> + use<T> {
    let (start, bytes) = (to.address(), to.bytes());
    // SAFETY: the operation owns the memory, and zero bytes make a valid `T`.
    move |driver, raw| unsafe { driver.fill(raw, start, Word::U8(0), bytes) }
}

/// Fills memory with copies of `pattern`.
///
/// # Safety
/// As [`Driver::fill`], and `bytes` must be a multiple of the pattern's length.
unsafe fn repeat(
    driver: &dyn Driver,
    stream: RawStream,
    pattern: &[u8],
    start: usize,
    bytes: usize,
) -> Result<()> {
    let size = 1 << (start | pattern.len() | 4).trailing_zeros();
    let word = |bytes: &[u8]| match size {
        1 => Word::U8(bytes[0]),
        2 => Word::U16(pod_read_unaligned(bytes)),
        _ => Word::U32(pod_read_unaligned(bytes)),
    };
    // SAFETY: the caller's duty, and each step stays within the memory.
    unsafe {
        if pattern.chunks(size).all(|part| *part == pattern[..size]) {
            return driver.fill(stream, start, word(&pattern[..size]), bytes / size);
        }
        // A driver repeats four bytes at most. So the first element is written in words, and then doubled.
        for (index, part) in pattern.chunks(size).enumerate() {
            driver.fill(stream, start + index * size, word(part), 1)?;
        }
        let mut done = pattern.len();
        while done < bytes {
            driver.copy(stream, start + done, start, done.min(bytes - done))?;
            done *= 2;
        }
    }
    Ok(())
}
