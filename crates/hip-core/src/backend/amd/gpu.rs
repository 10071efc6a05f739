use std::ffi::{CStr, c_int};
use std::ptr;
use std::sync::OnceLock;
use std::time::Duration;

use hip_ffi::runtime::*;

use super::architecture;
use crate::Result;
use crate::backend::gpu::{self, duration, output, pointer, unless};
use crate::backend::{Dispatch, Driver, Mapped, Module, Properties, RawEvent, RawStream};
use crate::image::Code;
use crate::order::{Outcome, Ticket};

/// One AMD GPU.
pub(super) struct Gpu {
    runtime: &'static Runtime,
    ordinal: c_int,
    processor: String,
    /// Made on first use, if the device has pools.
    pool: Option<OnceLock<Result<usize>>>,
}

impl Gpu {
    pub fn new(runtime: &'static Runtime, properties: &Properties) -> Self {
        let (ordinal, processor) = (properties.ordinal as c_int, properties.architecture.clone());
        Self { runtime, ordinal, processor, pool: properties.pooled.then(OnceLock::new) }
    }

    /// Makes this the calling thread's device. Other code in the process may change that at any time.
    fn enter(&self) -> Result<&'static Runtime> {
        // SAFETY: the call takes no pointer.
        unsafe { call!(self.runtime, hipSetDevice(self.ordinal)) }.map(|()| self.runtime)
    }

    fn pool(&self) -> Result<Option<hipMemPool_t>> {
        let pool = self.pool.as_ref().map(|pool| pool.get_or_init(|| self.create_pool()).clone());
        Ok(pool.transpose()?.map(pointer))
    }

    /// A pool of our own, so that it can keep its memory without changing the default pool for others.
    fn create_pool(&self) -> Result<usize> {
        let hip = self.enter()?;
        let properties = hipMemPoolProps {
            allocType: hipMemAllocationTypePinned,
            location: hipMemLocation { type_: hipMemLocationTypeDevice, id: self.ordinal },
            ..Default::default()
        };
        let mut keep = u64::MAX;
        // SAFETY: the first call writes a handle, and this attribute is a `u64`.
        unsafe {
            let pool = output(|pool| call!(hip, hipMemPoolCreate(pool, &properties)))?;
            let threshold = hipMemPoolAttrReleaseThreshold;
            call!(hip, hipMemPoolSetAttribute(pool, threshold, (&raw mut keep).cast()))?;
            Ok(pool.expose_provenance())
        }
    }
}

impl Driver for Gpu {
    fn create_stream(&self) -> Result<RawStream> {
        let hip = self.enter()?;
        // SAFETY: the call writes a handle.
        unsafe {
            output(|stream| call!(hip, hipStreamCreateWithFlags(stream, hipStreamNonBlocking)))
        }
        .map(|stream| RawStream(stream.expose_provenance()))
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

    unsafe fn allocate(&self, stream: RawStream, bytes: usize) -> Result<Option<usize>> {
        let (hip, pool, stream) = (self.enter()?, self.pool()?, pointer(stream.0));
        // SAFETY: the handles are live, and either call writes an address.
        let start = unsafe {
            output(|start| match pool {
                Some(pool) => call!(hip, hipMallocFromPoolAsync(start, bytes, pool, stream)),
                None => call!(hip, hipMalloc(start, bytes)),
            })
        };
        Ok(unless(hipErrorOutOfMemory, start)?.map(|start| start.expose_provenance()))
    }

    unsafe fn free(&self, stream: RawStream, address: usize, _: usize) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the memory came from the matching call in `allocate`.
        unsafe {
            match self.pool {
                Some(_) => call!(hip, hipFreeAsync(pointer(address), pointer(stream.0))),
                None => call!(hip, hipFree(pointer(address))),
            }
        }
    }

    fn trim(&self) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the pool is never destroyed.
        self.pool()?.map_or(Ok(()), |pool| unsafe { call!(hip, hipMemPoolTrimTo(pool, 0)) })
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<Mapped> {
        let (hip, flags) = (self.enter()?, hipHostMallocMapped | hipHostMallocCoherent);
        // SAFETY: each call writes an address.
        unsafe {
            let host = output(|host| call!(hip, hipHostMalloc(host, bytes, flags)))?;
            let device = output(|device| call!(hip, hipHostGetDevicePointer(device, host, 0)))?;
            Ok(Mapped { host: host.expose_provenance(), device: device.expose_provenance() })
        }
    }

    unsafe fn zero(&self, stream: RawStream, address: usize, bytes: usize) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the caller lends the memory.
        unsafe { call!(hip, hipMemsetAsync(pointer(address), 0, bytes, pointer(stream.0))) }
    }

    unsafe fn copy(&self, stream: RawStream, to: usize, from: usize, bytes: usize) -> Result<()> {
        let (hip, to, from, stream) =
            (self.enter()?, pointer(to), pointer(from), pointer(stream.0));
        // SAFETY: the caller lends both ranges.
        unsafe { call!(hip, hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream)) }
    }

    fn rank(&self, architecture: &str) -> Option<u32> {
        architecture::rank(&self.processor, architecture)
    }

    unsafe fn load(&self, code: &'static Code, entry: &CStr) -> Result<Module> {
        let hip = self.enter()?;
        // The loader reads the ELF headers in place, and may go back to them later.
        let words = vec![0u64; code.bytes.len().div_ceil(8)].leak();
        bytemuck::cast_slice_mut(words)[..code.bytes.len()].copy_from_slice(code.bytes);
        let aligned = words.as_ptr().cast();
        let limit = HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
        // SAFETY: the bytes are a whole code object, and each call writes a handle or an integer.
        unsafe {
            let module = output(|module| call!(hip, hipModuleLoadData(module, aligned)))?;
            let entry =
                output(|found| call!(hip, hipModuleGetFunction(found, module, entry.as_ptr())))?;
            let threads = output(|threads| call!(hip, hipFuncGetAttribute(threads, limit, entry)))?;
            Ok(Module { code, entry: entry.expose_provenance(), max_threads: threads as usize })
        }
    }

    unsafe fn launch(
        &self,
        stream: RawStream,
        launch: &Dispatch,
        ticket: Ticket,
    ) -> Result<Outcome> {
        let (hip, stream, extra) = (self.enter()?, pointer(stream.0), ptr::null_mut());
        gpu::launch(launch, ticket, |entry, [gx, gy, gz], [bx, by, bz], parameters| {
            let entry = pointer(entry);
            // SAFETY: the parameters are the kernel's, and the caller lends its buffers.
            unsafe {
                call!(
                    hip,
                    hipModuleLaunchKernel(
                        entry, gx, gy, gz, bx, by, bz, 0, stream, parameters, extra
                    )
                )
            }
        })
    }
}
