//! NVIDIA GPUs, through the CUDA driver.

/// Calls a function of the driver, and turns its status into a `Result`.
macro_rules! call {
    ($cuda:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $crate::backend::nvidia::check($cuda, stringify!($function), $cuda.$function($($argument),*))
    };
}

mod architecture;
mod code;
mod gpu;
mod tensor_map;

use std::ffi::c_int;
use std::path::Path;
use std::ptr;

use hip_device::Dim3;
use hip_ffi::cuda::*;

use self::gpu::Gpu;
use super::Reason;
use super::gpu::{error, output, pci_address, text, unless};
use crate::properties::Properties;
use crate::{Device, Error, Features, Limits, Platform, Result, Version, Versions};

const OLDEST_VERSION: Version = Version { major: 12, minor: 0 };
const REMEDY: &str = "install an NVIDIA driver for CUDA 12.0 or later";

pub(super) fn open() -> Result<Vec<Device>, Reason> {
    let cuda = Cuda::load().map_err(|why| format!("{why}; {REMEDY}"))?;
    let cuda: &Cuda = Box::leak(Box::new(cuda));
    // SAFETY: the call writes an integer.
    let version = unsafe { output(|version| call!(cuda, cuDriverGetVersion(version))) }? as u32;
    let version = Version { major: version / 1000, minor: version / 10 % 100 };
    if version < OLDEST_VERSION {
        return Err(format!("the driver is for CUDA {version}; {REMEDY}").into());
    }
    // SAFETY: the first call takes no pointer, and the second writes an integer.
    let count = unsafe {
        call!(cuda, cuInit(0)).and_then(|()| output(|count| call!(cuda, cuDeviceGetCount(count))))
    };
    let count = unless(CUDA_ERROR_NO_DEVICE, count)?
        .ok_or("the driver finds no device; check CUDA_VISIBLE_DEVICES")?;
    Ok((0..count).map(|ordinal| device(cuda, version, ordinal)).collect::<Result<_>>()?)
}

pub(super) fn has_hardware() -> bool {
    Path::new("/dev/nvidiactl").exists()
}

fn device(cuda: &'static Cuda, version: Version, ordinal: c_int) -> Result<Device> {
    let mut name = [0; 256];
    // SAFETY: each call writes an integer, or no more of the name than there is room for.
    let (device, memory_bytes) = unsafe {
        let device = output(|device| call!(cuda, cuDeviceGet(device, ordinal)))?;
        call!(cuda, cuDeviceGetName(name.as_mut_ptr(), name.len() as c_int, device))?;
        (device, output(|bytes| call!(cuda, cuDeviceTotalMem_v2(bytes, device)))?)
    };
    let fact = |attribute| {
        // SAFETY: the call writes an integer.
        unsafe { output(|value| call!(cuda, cuDeviceGetAttribute(value, attribute, device))) }
            .map(|value| value as usize)
    };
    let capability = fact(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? * 10
        + fact(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let multiprocessors = fact(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
    let properties = Properties {
        platform: Platform::Nvidia,
        ordinal: ordinal as usize,
        name: text(&name),
        architecture: format!("sm_{capability}"),
        warp_size: fact(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
        multiprocessors,
        cooperating_units: fact(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)?.min(1) * multiprocessors,
        cache_bytes: Some(fact(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?),
        pci_address: pci_address([
            fact(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID)?,
            fact(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID)?,
            fact(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID)?,
        ]),
        limits: Limits {
            block_threads: Limits::BLOCK_THREADS
                .min(fact(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?),
            block: Dim3::new(
                fact(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                fact(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                fact(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ),
            grid: Dim3::new(
                fact(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                fact(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                fact(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ),
            axis_threads: Limits::LAUNCH_THREADS,
            shared_bytes: fact(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            memory_bytes,
        },
        features: Features {
            cooperative_launch: fact(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)? != 0,
            // Without this, the host faults on managed memory whenever any kernel is running.
            managed_memory: fact(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)? != 0,
            integrated: fact(CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0,
        },
        versions: Versions { runtime: None, driver: Some(version) },
    };
    let has_pools = fact(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0;
    let shared_bytes = properties.limits.shared_bytes;
    let gpu = Gpu::new(cuda, device, capability as u32, shared_bytes, has_pools);
    Ok(Device::new(Box::new(gpu), properties))
}

#[inline]
fn check(cuda: &Cuda, call: &'static str, status: CUresult) -> Result<()> {
    if status == CUDA_SUCCESS { Ok(()) } else { Err(failure(cuda, call, status)) }
}

#[cold]
fn failure(cuda: &Cuda, call: &'static str, status: CUresult) -> Error {
    let mut description = ptr::null();
    // SAFETY: the call writes a static string, or null.
    unsafe {
        cuda.cuGetErrorString(status, &mut description);
        error(call, status, description)
    }
}
