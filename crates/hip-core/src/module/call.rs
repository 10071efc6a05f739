//! Launches of another compiler's kernels.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::panic::Location;

use smallvec::SmallVec;

use super::ModuleKernel;
use crate::occupancy::check_cooperative;
use crate::order::{Access, INLINE_BUFFERS, Outcome, Span};
use crate::trace::{self, Work};
use crate::{Error, Result, Shape, Slice, Stream, traced};

/// A call to a [`ModuleKernel`], to which the arguments are added in order. It borrows their buffers.
#[must_use = "a kernel does not run until `.launch(&stream, shape)` is called"]
pub struct ModuleCall<'a> {
    kernel: &'a ModuleKernel,
    /// Each argument starts a new word, so that the driver finds it aligned.
    words: SmallVec<[MaybeUninit<u128>; INLINE_BUFFERS]>,
    starts: SmallVec<[usize; INLINE_BUFFERS]>,
    spans: SmallVec<[Span; INLINE_BUFFERS]>,
    borrows: PhantomData<&'a mut ()>,
}

impl ModuleKernel {
    /// Starts a call, with no arguments yet.
    pub fn call(&self) -> ModuleCall<'_> {
        let (words, starts, spans) = Default::default();
        ModuleCall { kernel: self, words, starts, spans, borrows: PhantomData }
    }
}

impl<'a> ModuleCall<'a> {
    /// Passes a number, a `#[repr(C)]` struct or a raw pointer.
    pub fn value<T: Copy>(mut self, value: T) -> Self {
        let start = self.words.len();
        let words = size_of::<T>().div_ceil(size_of::<u128>()).max(1);
        self.words.resize(start + words, MaybeUninit::zeroed());
        // SAFETY: the new words have room for it.
        unsafe { self.words[start..].as_mut_ptr().cast::<T>().write_unaligned(value) };
        self.starts.push(start);
        self
    }

    /// Passes a pointer to elements that the kernel only reads.
    pub fn read<T>(mut self, slice: &'a Slice<T>) -> Self {
        self.spans.push(slice.span(Access::Read));
        self.value(slice.as_ptr())
    }

    /// Passes a pointer to elements that the kernel may write.
    pub fn write<T>(mut self, slice: &'a mut Slice<T>) -> Self {
        self.spans.push(slice.span(Access::Update));
        self.value(slice.as_ptr())
    }

    /// Queues the kernel, as [`Launch::launch`](crate::Launch::launch) does.
    ///
    /// # Safety
    /// The arguments must match the kernel's parameters in number and type. With them and this shape, it
    /// must stay within its slices, write only those passed by `write`, and leave valid elements there.
    #[track_caller]
    pub unsafe fn launch(self, stream: &Stream, shape: impl Into<Shape>) -> Result<()> {
        let (shape, site) = (shape.into(), Location::caller());
        traced!("ModuleCall::launch", kernel = self.kernel, stream, shape, buffers = self.spans)
            .run(|| {
                let ModuleKernel { device, function } = self.kernel;
                if stream.device() != device {
                    let (buffer, stream) = (device.to_string(), stream.device().to_string());
                    return Err(Error::WrongDevice { buffer, stream });
                }
                let geometry = &shape.geometry(function);
                if !geometry.check(function, device.limits())? {
                    return Ok(());
                }
                check_cooperative(device, function, geometry)?;
                let gpu = device.driver().gpu().expect("a GPU has loaded the module");
                let parameters: &mut SmallVec<[_; INLINE_BUFFERS]> = &mut self
                    .starts
                    .iter()
                    .map(|&start| self.words[start..].as_ptr().cast())
                    .collect();
                stream.submit(&self.spans, |_| {
                    let _timer = trace::time(stream, Work::Kernel(function.name));
                    // SAFETY: the caller's duty; the shape is valid, and the operation owns the buffers.
                    unsafe {
                        gpu.launch_entry(stream.raw(), function.entry, geometry, parameters)
                    }?;
                    Ok(Outcome::Pending(function, site))
                })
            })
    }
}
