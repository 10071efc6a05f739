//! Streams, events and memory.

use std::sync::OnceLock;
use std::time::Duration;

use hip_ffi::cuda::*;

use crate::backend::gpu::{self, duration, output, pointer, unless};
use crate::backend::{Dispatch, Driver, DriverPool, GpuDriver, Memory, RawEvent, RawStream, Word};
use crate::order::{Outcome, Ticket};
use crate::{Error, Priority, Result};

/// One NVIDIA GPU.
pub(super) struct Gpu {
    cuda: &'static Cuda,
    device: CUdevice,
    pub capability: u32,
    /// The most shared memory that a block can have.
    pub shared_bytes: usize,
    /// The primary context, which other libraries share. Retained on first use, since that is slow.
    context: OnceLock<Result<usize>>,
    has_pools: bool,
    pool: OnceLock<Result<usize>>,
}

impl Gpu {
    pub fn new(
        cuda: &'static Cuda,
        device: CUdevice,
        capability: u32,
        shared_bytes: usize,
        has_pools: bool,
    ) -> Self {
        let (context, pool) = Default::default();
        Self { cuda, device, capability, shared_bytes, context, has_pools, pool }
    }

    /// Makes the context the calling thread's. Other code in the process may change that at any time.
    #[inline]
    pub fn enter(&self) -> Result<&'static Cuda> {
        let cuda = self.cuda;
        // SAFETY: the first two calls write a handle, and the context is never released.
        unsafe {
            let retain =
                || output(|context| call!(cuda, cuDevicePrimaryCtxRetain(context, self.device)));
            let context = self.context.get_or_init(|| Ok(retain()?.expose_provenance()));
            let context = pointer(*context.as_ref().map_err(Error::clone)?);
            if output(|current| call!(cuda, cuCtxGetCurrent(current)))? != context {
                call!(cuda, cuCtxSetCurrent(context))?;
            }
        }
        Ok(cuda)
    }

    /// A pool of our own, so that it can keep its memory without changing the default pool for others.
    fn own_pool(&self) -> Result<CUmemoryPool> {
        let create = || {
            let (cuda, mut keep) = (self.enter()?, u64::MAX);
            let properties = CUmemPoolProps {
                allocType: CU_MEM_ALLOCATION_TYPE_PINNED,
                location: CUmemLocation { type_: CU_MEM_LOCATION_TYPE_DEVICE, id: self.device },
                ..Default::default()
            };
            // SAFETY: the first call writes a handle, and this attribute is a `u64`.
            unsafe {
                let pool = output(|pool| call!(cuda, cuMemPoolCreate(pool, &properties)))?;
                let threshold = CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
                call!(cuda, cuMemPoolSetAttribute(pool, threshold, (&raw mut keep).cast()))?;
                Ok(pool.expose_provenance())
            }
        };
        self.pool.get_or_init(create).clone().map(pointer)
    }
}

impl Driver for Gpu {
    fn create_stream(&self, priority: Priority) -> Result<RawStream> {
        let cuda = self.enter()?;
        // SAFETY: the first call writes two integers, and the second a handle.
        let stream = unsafe {
            let level = gpu::level(priority, |low, high| {
                call!(cuda, cuCtxGetStreamPriorityRange(low, high))
            })?;
            output(|new| {
                call!(cuda, cuStreamCreateWithPriority(new, CU_STREAM_NON_BLOCKING, level))
            })
        };
        Ok(RawStream(stream?.expose_provenance()))
    }

    unsafe fn synchronize(&self, stream: RawStream) -> Result<()> {
        let cuda = self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(cuda, cuStreamSynchronize(pointer(stream.0))) }
    }

    unsafe fn record(&self, stream: RawStream, timed: bool) -> Result<RawEvent> {
        let cuda = self.enter()?;
        let flags = if timed { CU_EVENT_DEFAULT } else { CU_EVENT_DISABLE_TIMING };
        // SAFETY: the stream is live, and the first call writes the event's handle.
        unsafe {
            let event = output(|event| call!(cuda, cuEventCreate(event, flags)))?;
            call!(cuda, cuEventRecord(event, pointer(stream.0)))
                .inspect_err(|_| _ = cuda.cuEventDestroy_v2(event))?;
            Ok(RawEvent(event.expose_provenance()))
        }
    }

    unsafe fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()> {
        let cuda = self.enter()?;
        // SAFETY: the handles are live.
        unsafe { call!(cuda, cuStreamWaitEvent(pointer(stream.0), pointer(event.0), 0)) }
    }

    unsafe fn is_done(&self, event: RawEvent) -> Result<bool> {
        let cuda = self.enter()?;
        // SAFETY: the handle is live.
        let status = unsafe { call!(cuda, cuEventQuery(pointer(event.0))) };
        Ok(unless(CUDA_ERROR_NOT_READY, status)?.is_some())
    }

    unsafe fn synchronize_event(&self, event: RawEvent) -> Result<()> {
        let cuda = self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(cuda, cuEventSynchronize(pointer(event.0))) }
    }

    unsafe fn elapsed(&self, start: RawEvent, end: RawEvent) -> Result<Duration> {
        let (cuda, start, end) = (self.enter()?, pointer(start.0), pointer(end.0));
        // SAFETY: the handles are live, and the call writes a float.
        unsafe { output(|time| call!(cuda, cuEventElapsedTime(time, start, end))) }.map(duration)
    }

    unsafe fn destroy_event(&self, event: RawEvent) -> Result<()> {
        let cuda = self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(cuda, cuEventDestroy_v2(pointer(event.0))) }
    }

    unsafe fn allocate(
        &self,
        stream: RawStream,
        memory: Memory,
        bytes: usize,
    ) -> Result<Option<usize>> {
        let (cuda, stream) = (self.enter()?, pointer(stream.0));
        // SAFETY: the handles are live, and each call writes an address.
        let start = unsafe {
            output(|start| match memory {
                Memory::Device if self.has_pools => {
                    let pool = self.own_pool()?;
                    call!(cuda, cuMemAllocFromPoolAsync(start, bytes, pool, stream))
                }
                Memory::Device => call!(cuda, cuMemAlloc_v2(start, bytes)),
                Memory::Pinned => {
                    let flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
                    call!(cuda, cuMemHostAlloc(start.cast(), bytes, flags))
                }
                Memory::Managed => {
                    call!(cuda, cuMemAllocManaged(start, bytes, CU_MEM_ATTACH_GLOBAL))
                }
            })
        };
        Ok(unless(CUDA_ERROR_OUT_OF_MEMORY, start)?.map(|start| start as usize))
    }

    unsafe fn free(&self, memory: Memory, address: usize, _: usize) -> Result<()> {
        let cuda = self.enter()?;
        // SAFETY: the memory came from the matching call in `allocate`.
        unsafe {
            match memory {
                Memory::Pinned => call!(cuda, cuMemFreeHost(pointer(address))),
                Memory::Device | Memory::Managed => call!(cuda, cuMemFree_v2(address as u64)),
            }
        }
    }

    fn free_memory(&self) -> Result<usize> {
        let cuda = self.enter()?;
        // SAFETY: the call writes two integers.
        unsafe { output(|free| call!(cuda, cuMemGetInfo_v2(free, &mut 0))) }
    }

    fn pool(&self) -> Option<&dyn DriverPool> {
        self.has_pools.then_some(self)
    }

    unsafe fn fill(&self, stream: RawStream, to: usize, word: Word, count: usize) -> Result<()> {
        let (cuda, to, stream) = (self.enter()?, to as u64, pointer(stream.0));
        // SAFETY: the caller lends the memory.
        unsafe {
            match word {
                Word::U8(word) => call!(cuda, cuMemsetD8Async(to, word, count, stream)),
                Word::U16(word) => call!(cuda, cuMemsetD16Async(to, word, count, stream)),
                Word::U32(word) => call!(cuda, cuMemsetD32Async(to, word, count, stream)),
            }
        }
    }

    unsafe fn copy(&self, stream: RawStream, to: usize, from: usize, bytes: usize) -> Result<()> {
        let cuda = self.enter()?;
        // SAFETY: the caller lends both ranges, and unified addressing tells whose they are.
        unsafe { call!(cuda, cuMemcpyAsync(to as u64, from as u64, bytes, pointer(stream.0))) }
    }

    unsafe fn launch(
        &self,
        stream: RawStream,
        launch: &Dispatch,
        ticket: Ticket,
    ) -> Result<Outcome> {
        // SAFETY: the caller's duty.
        unsafe { gpu::launch(self, stream, launch, ticket) }
    }

    fn gpu(&self) -> Option<&dyn GpuDriver> {
        Some(self)
    }
}

impl DriverPool for Gpu {
    unsafe fn free_in_order(&self, stream: RawStream, address: usize) -> Result<()> {
        let cuda = self.enter()?;
        // SAFETY: the caller's duty.
        unsafe { call!(cuda, cuMemFreeAsync(address as u64, pointer(stream.0))) }
    }

    fn trim(&self) -> Result<()> {
        let (cuda, pool) = (self.enter()?, self.own_pool()?);
        // SAFETY: the pool is never destroyed.
        unsafe { call!(cuda, cuMemPoolTrimTo(pool, 0)) }
    }
}
