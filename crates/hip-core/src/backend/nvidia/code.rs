//! Modules, launches and graphs.

use std::ffi::{CStr, c_void};
use std::ptr;

use hip_ffi::cuda::*;

use super::architecture;
use super::gpu::Gpu;
use crate::backend::gpu::{aligned, narrow, output, pointer, text, unless};
use crate::backend::{Entry, GpuDriver, RawGraph, RawModule, RawStream};
use crate::region::BoxCopy;
use crate::shape::Geometry;
use crate::tensor_map::Tiling;
use crate::{Error, Result};

impl GpuDriver for Gpu {
    fn make_current(&self) -> Result<()> {
        self.enter().map(drop)
    }

    fn takes_box(&self, copy: &BoxCopy) -> bool {
        copy.to.pitch.max(copy.from.pitch) <= i32::MAX as usize
    }

    unsafe fn copy_box(&self, stream: RawStream, copy: &BoxCopy) -> Result<()> {
        let (cuda, BoxCopy { to, from, size }) = (self.enter()?, copy);
        let copy = CUDA_MEMCPY3D {
            srcMemoryType: CU_MEMORYTYPE_UNIFIED,
            srcDevice: from.start as u64,
            srcPitch: from.pitch,
            srcHeight: from.rows,
            dstMemoryType: CU_MEMORYTYPE_UNIFIED,
            dstDevice: to.start as u64,
            dstPitch: to.pitch,
            dstHeight: to.rows,
            WidthInBytes: size.x,
            Height: size.y,
            Depth: size.z,
            ..Default::default()
        };
        // SAFETY: the caller lends both boxes.
        unsafe { call!(cuda, cuMemcpy3DAsync_v2(&copy, pointer(stream.0))) }
    }

    unsafe fn begin_capture(&self, stream: RawStream) -> Result<()> {
        let (cuda, mode) = (self.enter()?, CU_STREAM_CAPTURE_MODE_RELAXED);
        // SAFETY: the handle is live.
        unsafe { call!(cuda, cuStreamBeginCapture_v2(pointer(stream.0), mode)) }
    }

    unsafe fn end_capture(&self, stream: RawStream) -> Result<RawGraph> {
        let cuda = self.enter()?;
        // SAFETY: the stream is live, each call writes a handle, and an instance outlives its graph.
        unsafe {
            let graph = output(|graph| call!(cuda, cuStreamEndCapture(pointer(stream.0), graph)))?;
            let ready = output(|ready| call!(cuda, cuGraphInstantiateWithFlags(ready, graph, 0)));
            cuda.cuGraphDestroy(graph);
            Ok(RawGraph(ready?.expose_provenance()))
        }
    }

    unsafe fn launch_graph(&self, stream: RawStream, graph: RawGraph) -> Result<()> {
        let cuda = self.enter()?;
        // SAFETY: the handles are live, and the caller lends the graph's memory.
        unsafe { call!(cuda, cuGraphLaunch(pointer(graph.0), pointer(stream.0))) }
    }

    unsafe fn destroy_graph(&self, graph: RawGraph) -> Result<()> {
        let cuda = self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(cuda, cuGraphExecDestroy(pointer(graph.0))) }
    }

    fn rank(&self, architecture: &str) -> Option<u32> {
        architecture::rank(self.capability, architecture)
    }

    fn encode_tensor_map(&self, tiling: &Tiling) -> Result<[u64; 16]> {
        super::tensor_map::encode(self.enter()?, tiling)
    }

    /// An error carries what the driver's compiler said.
    unsafe fn load(&self, bytes: &[u8]) -> Result<RawModule> {
        let (cuda, mut log) = (self.enter()?, [0; 4096]);
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values: [*mut c_void; 2] =
            [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len())];
        let (image, options, values) = (aligned(bytes), options.as_mut_ptr(), values.as_mut_ptr());
        // SAFETY: the caller's duty; the call writes a handle, and no more of the log than there is room for.
        let mut module = unsafe {
            output(|module| call!(cuda, cuModuleLoadDataEx(module, image, 2, options, values)))
        };
        if let Err(Error::Driver { message, .. }) = &mut module
            && log[0] != 0
        {
            *message = format!("{message}: {}", text(&log).trim_end());
        }
        Ok(RawModule(module?.expose_provenance()))
    }

    unsafe fn entry(&self, module: RawModule, name: &CStr) -> Result<Option<Entry>> {
        let (cuda, module) = (self.enter()?, pointer(module.0));
        // SAFETY: the module is live, and each call writes a handle or an integer.
        unsafe {
            let found = output(|to| call!(cuda, cuModuleGetFunction(to, module, name.as_ptr())));
            let Some(entry) = unless(CUDA_ERROR_NOT_FOUND, found)? else { return Ok(None) };
            let fact = |name| output(|value| call!(cuda, cuFuncGetAttribute(value, name, entry)));
            let max_threads = fact(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as usize;
            let shared_bytes = fact(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize;
            // A launch gets more than 48 KiB only if its function has asked.
            let limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            let rest = self.shared_bytes.saturating_sub(shared_bytes) as i32;
            call!(cuda, cuFuncSetAttribute(entry, limit, rest))?;
            Ok(Some(Entry { handle: entry.expose_provenance(), max_threads, shared_bytes }))
        }
    }

    unsafe fn occupancy(&self, entry: usize, threads: usize, shared: usize) -> Result<usize> {
        let (cuda, entry, threads) = (self.enter()?, pointer(entry), threads as i32);
        // SAFETY: the handle is live, and the call writes an integer.
        let blocks = unsafe {
            output(|to| {
                call!(cuda, cuOccupancyMaxActiveBlocksPerMultiprocessor(to, entry, threads, shared))
            })
        };
        Ok(blocks? as usize)
    }

    #[inline]
    unsafe fn launch_entry(
        &self,
        stream: RawStream,
        entry: usize,
        geometry: &Geometry,
        parameters: &mut [*const c_void],
    ) -> Result<()> {
        let (cuda, stream, entry) = (self.enter()?, pointer(stream.0), pointer(entry));
        let ([gx, gy, gz], [bx, by, bz]) = (narrow(geometry.grid), narrow(geometry.block));
        let (shared, list) = (geometry.shared_bytes as u32, parameters.as_mut_ptr().cast());
        // SAFETY: the caller's duty.
        unsafe {
            if geometry.cooperative {
                return call!(
                    cuda,
                    cuLaunchCooperativeKernel(entry, gx, gy, gz, bx, by, bz, shared, stream, list)
                );
            }
            let extra = ptr::null_mut();
            call!(cuda, cuLaunchKernel(entry, gx, gy, gz, bx, by, bz, shared, stream, list, extra))
        }
    }
}
