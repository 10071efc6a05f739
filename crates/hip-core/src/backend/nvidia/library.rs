//! The driver's functions. `cudarc` panics on a missing library or symbol, so they are checked first.

use std::ptr;

use cudarc::driver::sys::{self, CUresult};

use crate::backend::Reason;
use crate::backend::gpu::{error, output};
use crate::{Error, Result};

/// `call!` reaches only the functions listed here, so none can escape the check.
macro_rules! functions {
    ($($name:ident)*) => {
        pub(super) use sys::{$($name),*};
        const SYMBOLS: &[&str] = &[$(stringify!($name)),*];
    };
}

functions! {
    cuDriverGetVersion cuGetErrorString cuInit
    cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem_v2
    cuDevicePrimaryCtxRetain cuCtxGetCurrent cuCtxSetCurrent
    cuStreamCreate cuStreamSynchronize cuStreamWaitEvent
    cuEventCreate cuEventRecord cuEventQuery cuEventSynchronize cuEventElapsedTime cuEventDestroy_v2
    cuMemAlloc_v2 cuMemFree_v2 cuMemHostAlloc cuMemHostGetDevicePointer_v2
    cuMemPoolCreate cuMemPoolSetAttribute cuMemPoolTrimTo cuMemAllocFromPoolAsync cuMemFreeAsync
    cuTensorMapEncodeTiled
    cuMemsetD8Async cuMemcpyAsync
    cuModuleLoadDataEx cuModuleGetFunction cuFuncGetAttribute cuFuncSetAttribute cuLaunchKernel
    cuOccupancyMaxActiveBlocksPerMultiprocessor cuLaunchCooperativeKernel
}

const OLDEST_VERSION: i32 = 12_000;
const REMEDY: &str = "install an NVIDIA driver for CUDA 12.0 or later";

/// Must succeed before any function is called.
pub(super) fn load() -> Result<(), Reason> {
    // SAFETY: the library with this name is the driver, which is safe to load.
    let Some(library) = (unsafe { sys::is_culib_present().then(|| sys::culib()) }) else {
        return Err(format!("cannot load libcuda.so.1; {REMEDY}").into());
    };
    // SAFETY: the symbol is not used.
    let is_missing =
        |symbol: &&&str| unsafe { library.get::<*const ()>(symbol.as_bytes()) }.is_err();
    if let Some(symbol) = SYMBOLS.iter().find(is_missing) {
        return Err(format!("libcuda.so.1 lacks the symbol {symbol}; {REMEDY}").into());
    }
    // SAFETY: the call writes an integer.
    let version = unsafe { output(|version| call!(cuDriverGetVersion(version))) }?;
    if version < OLDEST_VERSION {
        let (major, minor) = (version / 1000, version / 10 % 100);
        return Err(format!("the driver is for CUDA {major}.{minor}; {REMEDY}").into());
    }
    Ok(())
}

#[inline]
pub(super) fn check(call: &'static str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(failure(call, status)) }
}

#[cold]
fn failure(call: &'static str, status: CUresult) -> Error {
    let mut description = ptr::null();
    // SAFETY: the call writes a static string, or null.
    unsafe {
        let _ = cuGetErrorString(status, &mut description);
        error(call, status as u32, description)
    }
}
