//! Modules, launches and graphs.

use std::ffi::{CStr, c_int, c_void};
use std::ptr;

use hip_ffi::runtime::*;

use super::architecture;
use super::gpu::Gpu;
use crate::Result;
use crate::backend::gpu::{aligned, narrow, output, pointer, unless};
use crate::backend::{Entry, GpuDriver, RawGraph, RawModule, RawStream};
use crate::region::{BoxCopy, Pitched};
use crate::shape::Geometry;

impl GpuDriver for Gpu {
    fn make_current(&self) -> Result<()> {
        self.enter().map(drop)
    }

    /// Where the pitches are multiples of four HIP uses the copy engine, which throws on an unaligned start.
    fn takes_box(&self, &BoxCopy { to, from, .. }: &BoxCopy) -> bool {
        (to.start | from.start).is_multiple_of(4) || !(to.pitch | from.pitch).is_multiple_of(4)
    }

    unsafe fn copy_box(&self, stream: RawStream, copy: &BoxCopy) -> Result<()> {
        let (hip, &BoxCopy { to, from, size }) = (self.enter()?, copy);
        let side = |Pitched { start, pitch, rows }| hipPitchedPtr {
            ptr: pointer(start),
            pitch,
            xsize: pitch,
            ysize: rows,
        };
        let copy = hipMemcpy3DParms {
            srcPtr: side(from),
            dstPtr: side(to),
            extent: hipExtent { width: size.x, height: size.y, depth: size.z },
            kind: hipMemcpyDefault,
            ..Default::default()
        };
        // SAFETY: the caller lends both boxes.
        unsafe { call!(hip, hipMemcpy3DAsync(&copy, pointer(stream.0))) }
    }

    unsafe fn begin_capture(&self, stream: RawStream) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(hip, hipStreamBeginCapture(pointer(stream.0), hipStreamCaptureModeRelaxed)) }
    }

    unsafe fn end_capture(&self, stream: RawStream) -> Result<RawGraph> {
        let hip = self.enter()?;
        // SAFETY: the stream is live, each call writes a handle, and an instance outlives its graph.
        unsafe {
            let graph = output(|graph| call!(hip, hipStreamEndCapture(pointer(stream.0), graph)))?;
            let ready = output(|ready| call!(hip, hipGraphInstantiateWithFlags(ready, graph, 0)));
            hip.hipGraphDestroy(graph);
            Ok(RawGraph(ready?.expose_provenance()))
        }
    }

    unsafe fn launch_graph(&self, stream: RawStream, graph: RawGraph) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the handles are live, and the caller lends the graph's memory.
        unsafe { call!(hip, hipGraphLaunch(pointer(graph.0), pointer(stream.0))) }
    }

    unsafe fn destroy_graph(&self, graph: RawGraph) -> Result<()> {
        let hip = self.enter()?;
        // SAFETY: the handle is live.
        unsafe { call!(hip, hipGraphExecDestroy(pointer(graph.0))) }
    }

    fn rank(&self, architecture: &str) -> Option<u32> {
        architecture::rank(&self.processor, architecture)
    }

    unsafe fn load(&self, bytes: &[u8]) -> Result<RawModule> {
        let hip = self.enter()?;
        // SAFETY: the bytes are a whole module, and the call writes a handle.
        let module = unsafe { output(|to| call!(hip, hipModuleLoadData(to, aligned(bytes)))) }?;
        Ok(RawModule(module.expose_provenance()))
    }

    unsafe fn entry(&self, module: RawModule, name: &CStr) -> Result<Option<Entry>> {
        let (hip, module) = (self.enter()?, pointer(module.0));
        // SAFETY: the module is live, and each call writes a handle or an integer.
        unsafe {
            let found = output(|to| call!(hip, hipModuleGetFunction(to, module, name.as_ptr())));
            let Some(entry) = unless(hipErrorNotFound, found)? else { return Ok(None) };
            let fact = |name| output(|value| call!(hip, hipFuncGetAttribute(value, name, entry)));
            Ok(Some(Entry {
                handle: entry.expose_provenance(),
                max_threads: fact(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as usize,
                shared_bytes: fact(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
            }))
        }
    }

    unsafe fn occupancy(&self, entry: usize, threads: usize, shared: usize) -> Result<usize> {
        let (hip, entry, threads) = (self.enter()?, pointer(entry), threads as c_int);
        // SAFETY: the handle is live, and the call writes an integer.
        let blocks = unsafe {
            output(|to| {
                call!(
                    hip,
                    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(to, entry, threads, shared)
                )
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
        let (hip, stream, entry) = (self.enter()?, pointer(stream.0), pointer(entry));
        let ([gx, gy, gz], [bx, by, bz]) = (narrow(geometry.grid), narrow(geometry.block));
        let (shared, list) = (geometry.shared_bytes as u32, parameters.as_mut_ptr().cast());
        // SAFETY: the caller's duty.
        unsafe {
            if geometry.cooperative {
                return call!(
                    hip,
                    hipModuleLaunchCooperativeKernel(
                        entry, gx, gy, gz, bx, by, bz, shared, stream, list
                    )
                );
            }
            let extra = ptr::null_mut();
            call!(
                hip,
                hipModuleLaunchKernel(entry, gx, gy, gz, bx, by, bz, shared, stream, list, extra)
            )
        }
    }
}
