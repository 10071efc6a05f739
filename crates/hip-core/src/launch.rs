use std::mem::MaybeUninit;
use std::{fmt, ptr};

use hip_device::Dim3;
use hip_device::abi::Instance;
use smallvec::SmallVec;

use crate::allocation::Allocation;
use crate::backend::{Dispatch, Function};
use crate::build::Buffers;
use crate::order::INLINE_BUFFERS;
use crate::{Error, Result, Shape, Stream};

/// A call to a kernel that has not started. It borrows the buffers among the arguments.
#[must_use = "a kernel does not run until `.launch(&stream, shape)` is called"]
pub struct Launch<'a> {
    pub(crate) name: &'static str,
    /// The compiler finds the instances to compile by the references to these functions.
    pub(crate) describe: fn() -> Instance,
    pub(crate) arguments: SmallVec<[MaybeUninit<u8>; 128]>,
    pub(crate) buffers: Buffers<'a>,
}

impl Launch<'_> {
    /// Queues the kernel on a stream, with a thread for each of so many elements or with a [`Shape`].
    ///
    /// # Errors
    /// A shape beyond the limits, a buffer from another device, or no code for this device. A panic in
    /// the kernel is not returned here, on any platform: [`Stream::synchronize`] returns it, and so does
    /// [reading](Stream::read) anything that depends on the launch.
    pub fn launch(self, stream: &Stream, shape: impl Into<Shape>) -> Result<()> {
        self.submit(stream, shape.into())
    }

    fn submit(&self, stream: &Stream, shape: Shape) -> Result<()> {
        let Self { name, describe, arguments, buffers } = self;
        let (device, instance) = (stream.device(), describe());
        let uses = Allocation::resolve(device, &buffers.spans)?;
        let prepare = |narrow| {
            let function = device.functions().get(device, name, instance.key, narrow)?;
            Ok::<_, Error>(
                shape
                    .resolve(name, function.max_threads, device.limits())?
                    .map(|shape| (function, shape)),
            )
        };
        let fits = |(function, (grid, block)): &(Function, (Dim3, Dim3))| {
            let narrow = function.module.and_then(|module| module.code.narrow.as_ref());
            // SAFETY: the code was found by this instance's key.
            narrow.is_none_or(|narrow| unsafe { narrow.holds(arguments, *grid, *block) })
        };
        let prepared = match prepare(true)? {
            Some(narrow) if !fits(&narrow) => prepare(false)?,
            prepared => prepared,
        };
        let Some((function, (grid, block))) = prepared else { return Ok(()) };
        let pointers: SmallVec<[_; INLINE_BUFFERS]> =
            buffers.spans.iter().map(|span| ptr::with_exposed_provenance_mut(span.start)).collect();
        let launch =
            Dispatch { name, instance, function, arguments, pointers: &pointers, grid, block };
        // SAFETY: the shape is valid, `build::launch` was promised that the buffers are the kernel's, and
        // the operation owns them.
        stream
            .submit(uses, |ticket| unsafe { device.driver().launch(stream.raw(), &launch, ticket) })
    }
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "launch of `{}`", self.name)
    }
}
