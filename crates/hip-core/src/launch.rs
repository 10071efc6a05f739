use std::fmt;
use std::mem::{MaybeUninit, offset_of};
use std::panic::Location;

use hip_device::abi::{Flags, Instance, Printer, Report};
use smallvec::SmallVec;

use crate::backend::{Dispatch, Function, Word};
use crate::build::Buffers;
use crate::occupancy::check_cooperative;
use crate::order::INLINE_BUFFERS;
use crate::shape::Geometry;
use crate::trace::{self, Work};
use crate::{Platform, Result, Shape, Stream, traced};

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
    #[track_caller]
    pub fn launch(self, stream: &Stream, shape: impl Into<Shape>) -> Result<()> {
        let (shape, site, buffers) = (&shape.into(), Location::caller(), &self.buffers.spans);
        traced!("Launch::launch", kernel = self.name, stream, shape, buffers)
            .run(|| self.submit(stream, shape, site, true))
    }

    /// With `narrow`, tries the version for small sizes first.
    fn submit(
        &self,
        stream: &Stream,
        shape: &Shape,
        site: &'static Location<'static>,
        narrow: bool,
    ) -> Result<()> {
        let (device, describe) = (stream.device(), self.describe);
        let function = device.functions().get(device, self.name, describe, narrow)?;
        let geometry = &shape.geometry(function);
        if !geometry.check(function, device.limits())? {
            return Ok(());
        }
        if !self.suits(function, geometry) {
            return self.submit(stream, shape, site, false);
        }
        let (arguments, buffers) = (&*self.arguments, &*self.buffers.spans);
        let launch =
            Dispatch { describe, function, arguments, buffers, printer: None, geometry, site };
        let has_extras = !function.variables.is_empty() || function.prints().is_some();
        if has_extras || geometry.cooperative || stream.capture_in_progress().is_some() {
            return submit_with_extras(stream, launch);
        }
        // SAFETY: the shape is valid, `build::launch` was promised that the buffers are the kernel's, and
        // the operation owns them.
        stream.submit(buffers, |ticket| unsafe {
            let _timer = trace::time(stream, Work::Kernel(self.name));
            device.driver().launch(stream.raw(), &launch, ticket)
        })
    }

    /// Whether this launch is within what a version of its kernel assumes.
    fn suits(&self, function: &Function, geometry: &Geometry) -> bool {
        let narrow = function.code.and_then(|code| code.narrow.as_ref());
        narrow.is_none_or(|narrow| {
            // SAFETY: the code was found by this instance's key.
            let holds = unsafe { narrow.holds(&self.arguments, geometry) };
            holds && self.buffers.need.is_met_by(geometry.grid, geometry.block)
        })
    }
}

/// Submits a launch that is cooperative, uses device variables, prints or is being captured.
#[inline(never)]
fn submit_with_extras(stream: &Stream, launch: Dispatch) -> Result<()> {
    let (device, Dispatch { function, geometry, .. }) = (stream.device(), launch);
    check_cooperative(device, function, geometry)?;
    if device.platform() == Platform::Cpu && stream.capture_in_progress().is_some() {
        return submit_a_copy(stream, launch);
    }
    let buffers: &SmallVec<[_; INLINE_BUFFERS]> =
        &launch.buffers.iter().chain(function.variables).copied().collect();
    let printer = function.prints().map(|_| stream.printer()).transpose()?;
    let launch = Dispatch { buffers, printer: printer.as_ref(), ..launch };
    let (driver, raw) = (device.driver(), stream.raw());
    // SAFETY: as for any launch, and the ticket's and the printer's memory is the stream's for good.
    stream.submit(buffers, |ticket| unsafe {
        let _timer = trace::time(stream, Work::Kernel(function.name));
        if geometry.cooperative && device.platform() != Platform::Cpu {
            driver.fill(raw, ticket.flags + offset_of!(Flags, arrivals), Word::U32(0), 1)?;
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

/// A graph on the CPU keeps a copy of each launch, to run it again.
fn submit_a_copy(stream: &Stream, launch: Dispatch) -> Result<()> {
    let Dispatch { describe, function, arguments, buffers, site, .. } = launch;
    let copy = (arguments.to_vec(), buffers.to_vec(), *launch.geometry);
    stream.submit_repeatable(Work::Kernel(function.name), buffers, move |driver, raw, ticket| {
        let (arguments, buffers, geometry) = &copy;
        let launch =
            Dispatch { describe, function, arguments, buffers, printer: None, geometry, site };
        // SAFETY: as for any launch, and the graph owns the buffers.
        unsafe { driver.launch(raw, &launch, ticket) }
    })
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "launch of `{}`", self.name)
    }
}
