//! What the runtime asks of a back end.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::panic::Location;
use std::time::Duration;

use hip_device::abi::{Instance, Printer};

use crate::image::{Code, PrintSite};
use crate::order::{Outcome, Span, Ticket};
use crate::region::BoxCopy;
use crate::shape::Geometry;
use crate::tensor_map::Tiling;
use crate::{Device, Priority, Result};

/// Every back end aligns its allocations to this many bytes.
pub(crate) const ALIGNMENT: usize = 256;

/// A back end's stream. Those that the runtime makes are never destroyed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RawStream(pub usize);

/// A back end's event.
#[derive(Clone, Copy)]
pub(crate) struct RawEvent(pub usize);

/// A back end's graph, ready to launch.
#[derive(Clone, Copy)]
pub(crate) struct RawGraph(pub usize);

/// A back end's module. It is never unloaded.
#[derive(Clone, Copy)]
pub(crate) struct RawModule(pub usize);

/// Where memory lives. The host and the device use one address for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Memory {
    Device,
    /// On the host, where the device can reach it.
    Pinned,
    /// Wherever it was last used.
    Managed,
}

/// What a fill repeats. The address is a multiple of its size.
#[derive(Clone, Copy)]
pub(crate) enum Word {
    U8(u8),
    U16(u16),
    U32(u32),
}

/// A kernel instance that is ready to launch on one device.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    pub name: &'static str,
    /// None on the CPU, which runs the host's own code, and for another compiler's kernel.
    pub code: Option<&'static Code>,
    /// The back end's handle to the entry point.
    pub entry: usize,
    pub max_threads: usize,
    /// The most bytes of shared memory that a launch can add to what the kernel declares.
    pub max_shared: usize,
    /// The device variables that follow its buffers.
    pub variables: &'static [Span],
}

impl Function {
    pub fn new(device: &Device, name: &'static str, entry: Entry) -> Self {
        Self {
            name,
            code: None,
            entry: entry.handle,
            max_threads: entry.max_threads.min(device.limits().block_threads),
            max_shared: device.limits().shared_bytes.saturating_sub(entry.shared_bytes),
            variables: &[],
        }
    }

    /// Where it prints through a [`Printer`], if it takes one.
    #[inline]
    pub fn prints(&self) -> Option<&'static [PrintSite]> {
        self.code?.prints
    }
}

/// An entry point of a module.
pub(crate) struct Entry {
    pub handle: usize,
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
    pub site: &'static Location<'static>,
}

/// One device. Any thread may call any method.
///
/// # Safety
/// For each unsafe method: handles must be live and come from this driver, sizes must not be zero, and
/// memory must stay valid and free of conflicting use until the stream has done the work.
pub(crate) trait Driver: Send + Sync {
    fn create_stream(&self, priority: Priority) -> Result<RawStream>;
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
    unsafe fn allocate(
        &self,
        stream: RawStream,
        memory: Memory,
        bytes: usize,
    ) -> Result<Option<usize>>;
    /// Frees memory that nothing uses. It may wait for the whole device.
    unsafe fn free(&self, memory: Memory, address: usize, bytes: usize) -> Result<()>;
    /// The bytes that no process has taken.
    fn free_memory(&self) -> Result<usize>;
    /// The driver's own pool of device memory.
    fn pool(&self) -> Option<&dyn DriverPool> {
        None
    }

    unsafe fn fill(&self, stream: RawStream, to: usize, word: Word, count: usize) -> Result<()>;
    /// Either address may be the host's or a peer's. With ordinary host memory the call may block.
    unsafe fn copy(&self, stream: RawStream, to: usize, from: usize, bytes: usize) -> Result<()>;

    unsafe fn launch(
        &self,
        stream: RawStream,
        launch: &Dispatch,
        ticket: Ticket,
    ) -> Result<Outcome>;

    /// None on the CPU.
    fn gpu(&self) -> Option<&dyn GpuDriver>;
}

/// Memory that a driver allocates and frees in stream order.
pub(crate) trait DriverPool {
    /// # Safety
    /// The stream's work so far must come after every use of the memory.
    unsafe fn free_in_order(&self, stream: RawStream, address: usize) -> Result<()>;
    /// Gives back what the pool holds unused.
    fn trim(&self) -> Result<()>;
}

/// What only a GPU does. The duties are those of [`Driver`].
pub(crate) trait GpuDriver {
    /// Makes this the calling thread's device.
    fn make_current(&self) -> Result<()>;

    /// Whether `copy_box` can take it.
    fn takes_box(&self, copy: &BoxCopy) -> bool;
    /// As [`Driver::copy`].
    unsafe fn copy_box(&self, stream: RawStream, copy: &BoxCopy) -> Result<()>;

    /// From now on the stream's work is recorded, not run. Other streams and threads go on as usual.
    unsafe fn begin_capture(&self, stream: RawStream) -> Result<()>;
    unsafe fn end_capture(&self, stream: RawStream) -> Result<RawGraph>;
    unsafe fn launch_graph(&self, stream: RawStream, graph: RawGraph) -> Result<()>;
    unsafe fn destroy_graph(&self, graph: RawGraph) -> Result<()>;

    /// How well the device runs code for an architecture: higher is better, and none is not at all.
    fn rank(&self, architecture: &str) -> Option<u32>;
    /// Only for a device that runs sm_90.
    fn encode_tensor_map(&self, _: &Tiling) -> Result<[u64; 16]> {
        unreachable!("this device has no tensor maps")
    }
    /// The bytes must be a whole module for this platform. PTX ends with a zero.
    unsafe fn load(&self, bytes: &[u8]) -> Result<RawModule>;
    /// None if the module has no such kernel.
    unsafe fn entry(&self, module: RawModule, name: &CStr) -> Result<Option<Entry>>;
    /// How many blocks of a valid size one multiprocessor can run at once.
    unsafe fn occupancy(&self, entry: usize, threads: usize, shared_bytes: usize) -> Result<usize>;
    /// The geometry must be valid, and `parameters` must point to each of the kernel's.
    unsafe fn launch_entry(
        &self,
        stream: RawStream,
        entry: usize,
        geometry: &Geometry,
        parameters: &mut [*const c_void],
    ) -> Result<()>;
}
