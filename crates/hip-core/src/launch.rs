use std::fmt;
use std::mem::{MaybeUninit, offset_of};

use hip_device::Dim3;
use hip_device::abi::{Flags, Instance, Printer, Report};
use smallvec::SmallVec;

use crate::backend::{Dispatch, Function};
use crate::build::Buffers;
use crate::order::INLINE_BUFFERS;
use crate::shape::{Geometry, too_large};
use crate::{Device, Platform, Result, Shape, Stream};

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

    /// The most blocks that a [cooperative](Shape::cooperative) launch of this kernel can have, if each
    /// has these threads and so many bytes of [launch-sized](Shape::with_shared) shared memory.
    ///
    /// # Errors
    /// A block beyond the limits, or no code for this device.
    pub fn resident_blocks(
        &self,
        device: &Device,
        block: impl Into<Dim3>,
        shared_bytes: usize,
    ) -> Result<usize> {
        let shape = Shape::new(1, block).with_shared::<u8>(shared_bytes);
        // The arguments and the grid will pick the version.
        let [narrow, wide] = [true, false].map(|narrow| {
            let function = device.functions().get(device, self.name, self.describe, narrow)?;
            let geometry = shape.geometry(function);
            geometry.check(function, device.limits())?;
            resident_blocks(device, function, &geometry)
        });
        Ok(narrow?.min(wide?))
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
        let launch = Dispatch { describe, function, arguments, buffers, printer: None, geometry };
        if geometry.cooperative || !function.variables.is_empty() || function.prints().is_some() {
            return submit_with_extras(stream, launch);
        }
        // SAFETY: the shape is valid, `build::launch` was promised that the buffers are the kernel's, and
        // the operation owns them.
        stream.submit(buffers, |ticket| unsafe {
            device.driver().launch(stream.raw(), &launch, ticket)
        })
    }

    /// Whether this launch is within what a version of its kernel assumes.
    fn suits(&self, function: &Function, geometry: &Geometry) -> bool {
        let narrow = function.module.as_ref().and_then(|module| module.code.narrow.as_ref());
        narrow.is_none_or(|narrow| {
            // SAFETY: the code was found by this instance's key.
            let holds = unsafe { narrow.holds(&self.arguments, geometry) };
            holds && self.buffers.need.is_met_by(geometry.grid, geometry.block)
        })
    }
}

/// `geometry` has been checked.
fn resident_blocks(device: &Device, function: &Function, geometry: &Geometry) -> Result<usize> {
    // SAFETY: the function is this device's.
    let each = unsafe {
        device.driver().occupancy(function, geometry.block.volume(), geometry.shared_bytes)
    }?;
    Ok(each * device.properties().cooperating_units)
}

/// Submits a launch that is cooperative, uses device variables or prints.
#[inline(never)]
fn submit_with_extras(stream: &Stream, launch: Dispatch) -> Result<()> {
    let (device, Dispatch { function, geometry, .. }) = (stream.device(), launch);
    if geometry.cooperative {
        let (blocks, limit) =
            (geometry.grid.volume(), resident_blocks(device, function, geometry)?);
        if blocks > limit {
            return Err(too_large(function, "blocks in a cooperative grid", blocks, limit));
        }
    }
    let buffers: &SmallVec<[_; INLINE_BUFFERS]> =
        &launch.buffers.iter().chain(function.variables).copied().collect();
    let printer = function.prints().map(|_| stream.printer()).transpose()?;
    let launch = Dispatch { buffers, printer: printer.as_ref(), ..launch };
    let (driver, raw) = (device.driver(), stream.raw());
    // SAFETY: as for any launch, and the ticket's and the printer's memory is the stream's for good.
    stream.submit(buffers, |ticket| unsafe {
        if geometry.cooperative && device.platform() != Platform::Cpu {
            driver.zero(raw, ticket.flags + offset_of!(Flags, arrivals), size_of::<u32>())?;
        }
        let outcome = driver.launch(raw, &launch, ticket)?;
        if let Some(Printer { count, .. }) = printer {
            let printed = ticket.report + offset_of!(Report, printed);
            // An operation that fails lets go of its buffers, so the kernel must be over by then.
            driver
                .copy(raw, printed, count.expose_provenance(), size_of::<u64>())
                .inspect_err(|_| _ = driver.synchronize(raw))?;
        }
        Ok(outcome)
    })
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "launch of `{}`", self.name)
    }
}
