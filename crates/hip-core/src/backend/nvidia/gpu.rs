use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::OnceLock;
use std::time::Duration;

use cudarc::driver::sys::CUfunction_attribute::*;
use cudarc::driver::sys::CUresult::{CUDA_ERROR_NOT_READY, CUDA_ERROR_OUT_OF_MEMORY};
use cudarc::driver::sys::{
    CU_MEMHOSTALLOC_DEVICEMAP, CUdevice, CUevent_flags, CUjit_option, CUmemAllocationType,
    CUmemLocationType, CUmemPool_attribute, CUmemPoolProps, CUmemoryPool, CUmodule, CUstream_flags,
};

use super::architecture;
use crate::backend::gpu::{self, duration, output, pointer, text, unless};
use crate::backend::{Dispatch, Driver, Function, Mapped, Module, Properties, RawEvent, RawStream};
use crate::image::Code;
use crate::order::{Outcome, Ticket};
use crate::tensor_map::Tiling;
use crate::{Error, Result};

/// One NVIDIA GPU.
pub(super) struct Gpu {
    device: CUdevice,
    capability: u32,
    /// The most shared memory that a block can have.
    shared_bytes: usize,
    /// The primary context, which other libraries share. Retained on first use, since that is slow.
    context: OnceLock<Result<usize>>,
    /// Made on first use, if the device has pools.
    pool: Option<OnceLock<Result<usize>>>,
}

impl Gpu {
    pub fn new(device: CUdevice, capability: u32, properties: &Properties) -> Self {
        let (shared_bytes, pool) =
            (properties.limits.shared_bytes, properties.pooled.then(OnceLock::new));
        Self { device, capability, shared_bytes, context: OnceLock::new(), pool }
    }

    /// Makes the context the calling thread's. Other code in the process may change that at any time.
    #[inline]
    fn enter(&self) -> Result<()> {
        // SAFETY: the first two calls write a handle, and the context is never released.
        unsafe {
            let retain = || output(|context| call!(cuDevicePrimaryCtxRetain(context, self.device)));
            let context = self.context.get_or_init(|| Ok(retain()?.expose_provenance()));
            let context = pointer(*context.as_ref().map_err(Error::clone)?);
            if output(|current| call!(cuCtxGetCurrent(current)))? != context {
                call!(cuCtxSetCurrent(context))?;
            }
        }
        Ok(())
    }

    fn pool(&self) -> Result<Option<CUmemoryPool>> {
        self.enter()?;
        let pool = self.pool.as_ref().map(|pool| pool.get_or_init(|| self.create_pool()).clone());
        Ok(pool.transpose()?.map(pointer))
    }

    /// A pool of our own, so that it can keep its memory without changing the default pool for others.
    fn create_pool(&self) -> Result<usize> {
        let (threshold, mut keep) =
            (CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64::MAX);
        // SAFETY: zero is valid for each property, the first call writes a handle, and this attribute is
        // a `u64`.
        unsafe {
            let mut properties: CUmemPoolProps = std::mem::zeroed();
            properties.allocType = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
            properties.location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
            properties.location.id = self.device;
            let pool = output(|pool| call!(cuMemPoolCreate(pool, &properties)))?;
            call!(cuMemPoolSetAttribute(pool, threshold, (&raw mut keep).cast()))?;
            Ok(pool.expose_provenance())
        }
    }
}

/// Has the driver compile PTX. An error carries what its compiler said.
///
/// # Safety
/// A context must be current, and the text must end with a zero byte.
unsafe fn compile(ptx: &[u8]) -> Result<CUmodule> {
    let mut log = [0; 4096];
    let mut options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values: [*mut c_void; 2] =
        [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len())];
    let (ptx, options, values) = (ptx.as_ptr().cast(), options.as_mut_ptr(), values.as_mut_ptr());
    // SAFETY: the caller's duty; the call writes a handle, and no more of the log than there is room for.
    let mut module =
        unsafe { output(|module| call!(cuModuleLoadDataEx(module, ptx, 2, options, values))) };
    if let Err(Error::Driver { message, .. }) = &mut module
        && log[0] != 0
    {
        *message = format!("{message}: {}", text(&log).trim_end());
    }
    module
}

impl Driver for Gpu {
    fn create_stream(&self) -> Result<RawStream> {
        self.enter()?;
        let flags = CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        // SAFETY: the call writes a handle.
        let stream = unsafe { output(|stream| call!(cuStreamCreate(stream, flags))) }?;
        Ok(RawStream(stream.expose_provenance()))
    }

    unsafe fn synchronize(&self, stream: RawStream) -> Result<()> {
        self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(cuStreamSynchronize(pointer(stream.0))) }
    }

    unsafe fn record(&self, stream: RawStream, timed: bool) -> Result<RawEvent> {
        self.enter()?;
        let flags = match timed {
            true => CUevent_flags::CU_EVENT_DEFAULT,
            false => CUevent_flags::CU_EVENT_DISABLE_TIMING,
        };
        // SAFETY: the stream is live, and the first call writes the event's handle.
        unsafe {
            let event = output(|event| call!(cuEventCreate(event, flags as u32)))?;
            call!(cuEventRecord(event, pointer(stream.0)))
                .inspect_err(|_| _ = call!(cuEventDestroy_v2(event)))?;
            Ok(RawEvent(event.expose_provenance()))
        }
    }

    unsafe fn wait(&self, stream: RawStream, event: RawEvent) -> Result<()> {
        self.enter()?;
        // SAFETY: the handles are live.
        unsafe { call!(cuStreamWaitEvent(pointer(stream.0), pointer(event.0), 0)) }
    }

    unsafe fn is_done(&self, event: RawEvent) -> Result<bool> {
        self.enter()?;
        // SAFETY: the handle is live.
        let status = unsafe { call!(cuEventQuery(pointer(event.0))) };
        Ok(unless(CUDA_ERROR_NOT_READY as u32, status)?.is_some())
    }

    unsafe fn synchronize_event(&self, event: RawEvent) -> Result<()> {
        self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(cuEventSynchronize(pointer(event.0))) }
    }

    unsafe fn elapsed(&self, start: RawEvent, end: RawEvent) -> Result<Duration> {
        self.enter()?;
        let (start, end) = (pointer(start.0), pointer(end.0));
        // SAFETY: the handles are live, and the call writes a float.
        unsafe { output(|time| call!(cuEventElapsedTime(time, start, end))) }.map(duration)
    }

    unsafe fn destroy_event(&self, event: RawEvent) -> Result<()> {
        self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(cuEventDestroy_v2(pointer(event.0))) }
    }

    unsafe fn allocate(&self, stream: RawStream, bytes: usize) -> Result<Option<usize>> {
        let (pool, stream) = (self.pool()?, pointer(stream.0));
        // SAFETY: the handles are live, and either call writes an address.
        let start = unsafe {
            output(|start| match pool {
                Some(pool) => call!(cuMemAllocFromPoolAsync(start, bytes, pool, stream)),
                None => call!(cuMemAlloc_v2(start, bytes)),
            })
        };
        Ok(unless(CUDA_ERROR_OUT_OF_MEMORY as u32, start)?.map(|start| start as usize))
    }

    unsafe fn free(&self, stream: RawStream, address: usize, _: usize) -> Result<()> {
        // SAFETY: the memory came from the matching call in `allocate`.
        unsafe {
            match self.pool()? {
                Some(_) => call!(cuMemFreeAsync(address as u64, pointer(stream.0))),
                None => call!(cuMemFree_v2(address as u64)),
            }
        }
    }

    fn trim(&self) -> Result<()> {
        // SAFETY: the pool is never destroyed.
        self.pool()?.map_or(Ok(()), |pool| unsafe { call!(cuMemPoolTrimTo(pool, 0)) })
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<Mapped> {
        self.enter()?;
        // SAFETY: each call writes an address.
        unsafe {
            let host =
                output(|host| call!(cuMemHostAlloc(host, bytes, CU_MEMHOSTALLOC_DEVICEMAP)))?;
            let device = output(|device| call!(cuMemHostGetDevicePointer_v2(device, host, 0)))?;
            Ok(Mapped { host: host.expose_provenance(), device: device as usize })
        }
    }

    unsafe fn zero(&self, stream: RawStream, address: usize, bytes: usize) -> Result<()> {
        self.enter()?;
        // SAFETY: the caller lends the memory.
        unsafe { call!(cuMemsetD8Async(address as u64, 0, bytes, pointer(stream.0))) }
    }

    unsafe fn copy(&self, stream: RawStream, to: usize, from: usize, bytes: usize) -> Result<()> {
        self.enter()?;
        // SAFETY: the caller lends both ranges, and unified addressing tells the host's from the device's.
        unsafe { call!(cuMemcpyAsync(to as u64, from as u64, bytes, pointer(stream.0))) }
    }

    fn rank(&self, architecture: &str) -> Option<u32> {
        architecture::rank(self.capability, architecture)
    }

    fn encode_tensor_map(&self, tiling: &Tiling) -> Result<[u64; 16]> {
        self.enter()?;
        super::tensor_map::encode(tiling)
    }

    unsafe fn load(&self, code: &'static Code, entry: &CStr) -> Result<Module> {
        self.enter()?;
        // SAFETY: the bytes are PTX that ends with a zero, and each call writes a handle or an integer.
        unsafe {
            let module = compile(code.bytes)?;
            let entry = output(|found| call!(cuModuleGetFunction(found, module, entry.as_ptr())))?;
            let fact = |name| output(|value| call!(cuFuncGetAttribute(value, name, entry)));
            let max_threads = fact(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as usize;
            let shared_bytes = fact(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize;
            // A launch gets more than 48 KiB only if its function has asked.
            let rest = self.shared_bytes.saturating_sub(shared_bytes) as i32;
            call!(cuFuncSetAttribute(
                entry,
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                rest
            ))?;
            Ok(Module { code, entry: entry.expose_provenance(), max_threads, shared_bytes })
        }
    }

    unsafe fn occupancy(
        &self,
        function: &Function,
        threads: usize,
        shared_bytes: usize,
    ) -> Result<usize> {
        self.enter()?;
        let (entry, threads) = (pointer(gpu::entry(function)), threads as i32);
        // SAFETY: the handle is live, and the call writes an integer.
        let blocks = unsafe {
            output(|blocks| {
                call!(cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    blocks,
                    entry,
                    threads,
                    shared_bytes
                ))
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
        self.enter()?;
        let (stream, extra) = (pointer(stream.0), ptr::null_mut());
        gpu::launch(launch, ticket, |entry, header, parameters| {
            let ([gx, gy, gz], [bx, by, bz]) = (header.grid, header.block);
            let (entry, shared) = (pointer(entry), header.shared_bytes);
            // SAFETY: the parameters are the kernel's, and the caller lends its buffers.
            unsafe {
                if header.cooperative {
                    return call!(cuLaunchCooperativeKernel(
                        entry, gx, gy, gz, bx, by, bz, shared, stream, parameters
                    ));
                }
                call!(cuLaunchKernel(
                    entry, gx, gy, gz, bx, by, bz, shared, stream, parameters, extra
                ))
            }
        })
    }
}
