use std::fmt;
use std::mem::MaybeUninit;

use hip_device::abi::Instance;
use smallvec::SmallVec;

use crate::backend::{Dispatch, Function};
use crate::build::Buffers;
use crate::shape::Geometry;
use crate::{Result, Shape, Stream};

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
    #[inline]
    pub fn launch(self, stream: &Stream, shape: impl Into<Shape>) -> Result<()> {
        self.submit(stream, &shape.into(), true)
    }

    /// With `narrow`, tries the version for small sizes first.
    fn submit(&self, stream: &Stream, shape: &Shape, narrow: bool) -> Result<()> {
        let (device, describe) = (stream.device(), self.describe);
        let function = device.functions().get(device, self.name, describe, narrow)?;
        let geometry = &shape.geometry(function);
        if !geometry.check(function, device.limits())? {
            return Ok(());
        }
        if !self.suits(function, geometry) {
            return self.submit(stream, shape, false);
        }
        let (arguments, buffers) = (&*self.arguments, &*self.buffers.spans);
        let launch = Dispatch { describe, function, arguments, buffers, geometry };
        // SAFETY: the shape is valid, `build::launch` was promised that the buffers are the kernel's, and
        // the operation owns them.
        stream.submit(buffers, |ticket| unsafe {
            device.driver().launch(stream.raw(), &launch, ticket)
        })
    }

    /// Whether this launch is within what a version of its kernel assumes.
    fn suits(&self, function: &Function, geometry: &Geometry) -> bool {
        let narrow = function.module.as_ref().and_then(|module| module.code.narrow.as_ref());
        // SAFETY: the code was found by this instance's key.
        narrow.is_none_or(|narrow| unsafe { narrow.holds(&self.arguments, geometry) })
    }
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "launch of `{}`", self.name)
    }
}
