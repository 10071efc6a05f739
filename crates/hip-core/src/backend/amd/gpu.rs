use std::ffi::{CStr, c_int};
use std::ptr;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use hip_ffi::runtime::*;

use super::architecture;
use super::pool::Pool;
use crate::backend::gpu::{self, duration, output, pointer, unless};
use crate::backend::{Dispatch, Driver, Function, Mapped, Module, Properties, RawEvent, RawStream};
use crate::image::Code;
use crate::order::{Outcome, Ticket};
use crate::{Result, unpoisoned};

/// One AMD GPU.
pub(super) struct Gpu {
    runtime: &'static Runtime,
    ordinal: c_int,
    processor: String,
    pool: Mutex<Pool>,
    /// A pool beyond this size is emptied before more is allocated, to leave room for other libraries.
    pool_limit: usize,
}

impl Gpu {
    pub fn new(runtime: &'static Runtime, properties: &Properties) -> Self {
        let (ordinal, processor) = (properties.ordinal as c_int, properties.architecture.clone());
        let pool_limit = properties.limits.memory_bytes / 4;
        Self { runtime, ordinal, processor, pool: Mutex::default(), pool_limit }
    }

    /// Makes this the calling thread's device. Other code in the process may change that at any time.
    fn enter(&self) -> Result<&'static Runtime> {
        // SAFETY: the call takes no pointer.
        unsafe { call!(self.runtime, hipSetDevice(self.ordinal)) }.map(|()| self.runtime)
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        unpoisoned(self.pool.lock())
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
        let size = Pool::block_size(bytes);
        if let Some(address) = self.pool().take(stream, size) {
            return Ok(Some(address));
        }
        if self.pool().bytes() > self.pool_limit {
            self.trim()?;
        }
        let hip = self.enter()?;
        // SAFETY: the call writes an address.
        let start = unsafe { output(|start| call!(hip, hipMalloc(start, size))) };
        Ok(unless(hipErrorOutOfMemory, start)?.map(|start| start.expose_provenance()))
    }

    unsafe fn free(&self, stream: RawStream, address: usize, bytes: usize) -> Result<()> {
        self.pool().put(stream, Pool::block_size(bytes), address);
        Ok(())
    }

    fn trim(&self) -> Result<()> {
        let hip = self.enter()?;
        let pool = std::mem::take(&mut *self.pool());
        // SAFETY: each block came from `hipMalloc`, and only earlier work on its stream can use it.
        pool.into_blocks().try_for_each(|(stream, address)| unsafe {
            call!(hip, hipStreamSynchronize(pointer(stream.0)))?;
            call!(hip, hipFree(pointer(address)))
        })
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
        // SAFETY: the bytes are a whole code object, and each call writes a handle or an integer.
        unsafe {
            let module = output(|module| call!(hip, hipModuleLoadData(module, aligned)))?;
            let entry =
                output(|found| call!(hip, hipModuleGetFunction(found, module, entry.as_ptr())))?;
            let fact = |name| output(|value| call!(hip, hipFuncGetAttribute(value, name, entry)));
            Ok(Module {
                code,
                entry: entry.expose_provenance(),
                max_threads: fact(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as usize,
                shared_bytes: fact(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
            })
        }
    }

    unsafe fn occupancy(
        &self,
        function: &Function,
        threads: usize,
        shared_bytes: usize,
    ) -> Result<usize> {
        let (hip, entry, threads) =
            (self.enter()?, pointer(gpu::entry(function)), threads as c_int);
        // SAFETY: the handle is live, and the call writes an integer.
        let blocks = unsafe {
            output(|blocks| {
                call!(
                    hip,
                    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
                        blocks,
                        entry,
                        threads,
                        shared_bytes
                    )
                )
            })
        };
        Ok(blocks? as usize)
    }

    unsafe fn launch(
        &self,
        stream: RawStream,
        launch: &Dispatch,
        ticket: Ticket,
    ) -> Result<Outcome> {
        let (hip, stream, extra) = (self.enter()?, pointer(stream.0), ptr::null_mut());
        gpu::launch(launch, ticket, |entry, header, parameters| {
            let ([gx, gy, gz], [bx, by, bz]) = (header.grid, header.block);
            let (entry, shared) = (pointer(entry), header.shared_bytes);
            // SAFETY: the parameters are the kernel's, and the caller lends its buffers.
            unsafe {
                if header.cooperative {
                    return call!(
                        hip,
                        hipModuleLaunchCooperativeKernel(
                            entry, gx, gy, gz, bx, by, bz, shared, stream, parameters
                        )
                    );
                }
                call!(
                    hip,
                    hipModuleLaunchKernel(
                        entry, gx, gy, gz, bx, by, bz, shared, stream, parameters, extra
                    )
                )
            }
        })
    }
}
