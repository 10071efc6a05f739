//! What the runtime asks of a back end.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::time::Duration;

use hip_device::abi::{Instance, Printer};

use crate::image::{Code, PrintSite};
use crate::order::{Outcome, Span, Ticket};
use crate::shape::Geometry;
use crate::tensor_map::Tiling;
use crate::{Limits, Platform, Result};

/// Every back end aligns its allocations to this many bytes.
pub(crate) const ALIGNMENT: usize = 256;

/// A back end's stream. It is never destroyed, so a copy of it is always valid.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RawStream(pub usize);

/// A back end's event.
#[derive(Clone, Copy)]
pub(crate) struct RawEvent(pub usize);

/// The two addresses of some host memory that a device can write.
pub(crate) struct Mapped {
    pub host: usize,
    pub device: usize,
}

/// What never changes about a device.
pub(crate) struct Properties {
    pub platform: Platform,
    pub ordinal: usize,
    pub name: String,
    pub architecture: String,
    pub warp_size: usize,
    /// The multiprocessors that a cooperative launch can use: all of them, or none.
    pub cooperating_units: usize,
    pub limits: Limits,
    /// Memory is allocated and freed in stream order.
    pub pooled: bool,
}

/// A kernel instance that is ready to launch on one device.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub name: &'static str,
    /// None on the CPU, which runs the host's own code.
    pub module: Option<Module>,
    pub max_threads: usize,
    /// The most bytes of shared memory that a launch can add to what the kernel declares.
    pub max_shared: usize,
    /// The device variables that follow its buffers.
    pub variables: &'static [Span],
}

impl Function {
    /// Where it prints through a [`Printer`], if it takes one.
    #[inline]
    pub fn prints(&self) -> Option<&'static [PrintSite]> {
        self.module.as_ref()?.code.prints
    }
}

/// GPU code that has been loaded, for good.
#[derive(Clone, Copy)]
pub(crate) struct Module {
    pub code: &'static Code,
    /// The back end's handle to the entry point.
    pub entry: usize,
    /// The driver's limit on a block, which follows from the registers that the code uses.
    pub max_threads: usize,
    /// The shared memory that the code declares.
    pub shared_bytes: usize,
}

/// A launch that has been validated and is not empty.
#[derive(Clone, Copy)]
pub(crate) struct Dispatch<'a> {
    pub describe: fn() -> Instance,
    pub function: &'static Function,
    /// At least one byte.
    pub arguments: &'a [MaybeUninit<u8>],
    /// Those among the arguments, and then the function's variables.
    pub buffers: &'a [Span],
    pub printer: Option<&'a Printer>,
    pub geometry: &'a Geometry,
}

/// One device. Any thread may call any method.
///
/// # Safety
/// For each unsafe method: handles must be live and come from this driver, sizes must not be zero, and
/// memory must stay valid and free of conflicting use until the stream has done the work.
pub(crate) trait Driver: Send + Sync {
    fn create_stream(&self) -> Result<RawStream>;
    /// Blocks until the stream is idle.
    unsafe fn synchronize(&self, stream: RawStream) -> Result<()>;

    /// Makes an event and records it. Only a `timed` one can be passed to `elapsed`.
    unsafe fn record(&self, stream: RawStream, timed: bool) -> Result<RawEvent>;
    /// Holds the stream's later work back until the event has happened.
    unsafe fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()>;
    unsafe fn is_done(&self, event: RawEvent) -> Result<bool>;
    unsafe fn synchronize_event(&self, event: RawEvent) -> Result<()>;
    /// Both must have happened. Zero if `end` came first.
    unsafe fn elapsed(&self, start: RawEvent, end: RawEvent) -> Result<Duration>;
    unsafe fn destroy_event(&self, event: RawEvent) -> Result<()>;

    /// An address that the stream's later work can use, or none if memory is exhausted.
    unsafe fn allocate(&self, stream: RawStream, bytes: usize) -> Result<Option<usize>>;
    /// Frees in stream order if the device is [pooled](Properties::pooled), and otherwise at once.
    unsafe fn free(&self, stream: RawStream, address: usize, bytes: usize) -> Result<()>;
    /// Gives back the memory that the pool holds unused.
    fn trim(&self) -> Result<()>;
    /// Uninitialised, and never freed.
    fn allocate_mapped(&self, bytes: usize) -> Result<Mapped>;

    unsafe fn zero(&self, stream: RawStream, address: usize, bytes: usize) -> Result<()>;
    /// Either address may be the host's, and then the call may block.
    unsafe fn copy(&self, stream: RawStream, to: usize, from: usize, bytes: usize) -> Result<()>;

    /// How well the device runs code for an architecture: higher is better, and none is not at all.
    fn rank(&self, architecture: &str) -> Option<u32>;
    /// Only for a device that runs sm_90.
    fn encode_tensor_map(&self, _: &Tiling) -> Result<[u64; 16]> {
        unreachable!("this device has no tensor maps")
    }
    /// The code must have a rank.
    unsafe fn load(&self, code: &'static Code, entry: &CStr) -> Result<Module>;
    /// How many blocks of a valid size one multiprocessor can run at once.
    unsafe fn occupancy(
        &self,
        function: &Function,
        threads: usize,
        shared_bytes: usize,
    ) -> Result<usize>;
    unsafe fn launch(
        &self,
        stream: RawStream,
        launch: &Dispatch,
        ticket: Ticket,
    ) -> Result<Outcome>;
}
