//! Streams, events and memory.

use std::ffi::c_int;
use std::time::Duration;

use hip_ffi::runtime::*;

use crate::backend::gpu::{self, duration, output, pointer, unless};
use crate::backend::{Dispatch, Driver, GpuDriver, Memory, RawEvent, RawStream, Word};
use crate::order::{Outcome, Ticket};
use crate::{Priority, Result};

/// One AMD GPU.
///
/// HIP's memory pools are not used. On the emulator that we test with, HIP 7.2's fault on their first use,
/// or with virtual memory turned off hand a block to a second stream while the first still reads it.
pub(super) struct Gpu {
    pub runtime: &'static Runtime,
    pub ordinal: c_int,
    pub processor: String,
}

impl Gpu {
    /// Makes this the calling thread's device. Other code in the process may change that at any time.
    pub fn enter(&self) -> Result<&'static Runtime> {
        // SAFETY: the call takes no pointer.
        unsafe { call!(self.runtime, hipSetDevice(self.ordinal)) }.map(|()| self.runtime)
    }
}

impl Driver for Gpu {
    fn create_stream(&self, priority: Priority) -> Result<RawStream> {
        let hip = self.enter()?;
        // SAFETY: the first call writes two integers, and the second a handle.
        let stream = unsafe {
            let level = gpu::level(priority, |low, high| {
                call!(hip, hipDeviceGetStreamPriorityRange(low, high))
            })?;
            output(|new| call!(hip, hipStreamCreateWithPriority(new, hipStreamNonBlocking, level)))
        };
        Ok(RawStream(stream?.expose_provenance()))
    }

    unsafe fn synchronize(&self, stream: RawStream) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(hip, hipStreamSynchronize(pointer(stream.0))) }
    }

    unsafe fn record(&self, stream: RawStream, timed: bool) -> Result<RawEvent> {
        let hip = self.enter()?;
        let flags = if timed { hipEventDefault } else { hipEventDisableTiming };
        // SAFETY: the stream is live, and the first call writes the event's handle.
        unsafe {
            let event = output(|event| call!(hip, hipEventCreateWithFlags(event, flags)))?;
            call!(hip, hipEventRecord(event, pointer(stream.0)))
                .inspect_err(|_| _ = hip.hipEventDestroy(event))?;
            Ok(RawEvent(event.expose_provenance()))
        }
    }

    unsafe fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the handles are live.
        unsafe { call!(hip, hipStreamWaitEvent(pointer(stream.0), pointer(event.0), 0)) }
    }

    unsafe fn is_done(&self, event: RawEvent) -> Result<bool> {
        let hip = self.enter()?;
        // SAFETY: the handle is live.
        let status = unsafe { call!(hip, hipEventQuery(pointer(event.0))) };
        Ok(unless(hipErrorNotReady, status)?.is_some())
    }

    unsafe fn synchronize_event(&self, event: RawEvent) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(hip, hipEventSynchronize(pointer(event.0))) }
    }

    unsafe fn elapsed(&self, start: RawEvent, end: RawEvent) -> Result<Duration> {
        let (hip, start, end) = (self.enter()?, pointer(start.0), pointer(end.0));
        // SAFETY: the handles are live, and the call writes a float.
        unsafe { output(|time| call!(hip, hipEventElapsedTime(time, start, end))) }.map(duration)
    }

    unsafe fn destroy_event(&self, event: RawEvent) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(hip, hipEventDestroy(pointer(event.0))) }
    }

    unsafe fn allocate(&self, _: RawStream, memory: Memory, bytes: usize) -> Result<Option<usize>> {
        let hip = self.enter()?;
        let pinned = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;
        // SAFETY: each call writes an address.
        let start = unsafe {
            output(|start| match memory {
                Memory::Device => call!(hip, hipMalloc(start, bytes)),
                Memory::Pinned => call!(hip, hipHostMalloc(start, bytes, pinned)),
                Memory::Managed => call!(hip, hipMallocManaged(start, bytes, hipMemAttachGlobal)),
            })
        };
        Ok(unless(hipErrorOutOfMemory, start)?.map(|start| start.expose_provenance()))
    }

    unsafe fn free(&self, memory: Memory, address: usize, _: usize) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the memory came from the matching call in `allocate`.
        unsafe {
            match memory {
                Memory::Pinned => call!(hip, hipHostFree(pointer(address))),
                Memory::Device | Memory::Managed => call!(hip, hipFree(pointer(address))),
            }
        }
    }

    fn free_memory(&self) -> Result<usize> {
        let hip = self.enter()?;
        // SAFETY: the call writes two integers.
        unsafe { output(|free| call!(hip, hipMemGetInfo(free, &mut 0))) }
    }

    unsafe fn fill(&self, stream: RawStream, to: usize, word: Word, count: usize) -> Result<()> {
        let (hip, to, stream) = (self.enter()?, pointer(to), pointer(stream.0));
        // SAFETY: the caller lends the memory.
        unsafe {
            match word {
                Word::U8(word) => call!(hip, hipMemsetD8Async(to, word, count, stream)),
                Word::U16(word) => call!(hip, hipMemsetD16Async(to, word, count, stream)),
                Word::U32(word) => call!(hip, hipMemsetD32Async(to, word as c_int, count, stream)),
            }
        }
    }

    unsafe fn copy(&self, stream: RawStream, to: usize, from: usize, bytes: usize) -> Result<()> {
        let (hip, to, from, stream) =
            (self.enter()?, pointer(to), pointer(from), pointer(stream.0));
        // SAFETY: the caller lends both ranges.
        unsafe { call!(hip, hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream)) }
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
