//! NVIDIA GPUs, through the CUDA driver.

/// Calls a function of the driver, and turns its status into a `Result`.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::backend::nvidia::library::check(
            stringify!($function),
            $crate::backend::nvidia::library::$function($($argument),*),
        )
    };
}

mod architecture;
mod gpu;
mod library;
mod tensor_map;

use std::ffi::c_int;
use std::path::Path;

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::CUresult::CUDA_ERROR_NO_DEVICE;
use hip_device::Dim3;

use self::gpu::Gpu;
use super::gpu::{output, text, unless};
use super::{Properties, Reason};
use crate::{Device, Limits, Platform, Result};

pub(super) fn open() -> Result<Vec<Device>, Reason> {
    library::load()?;
    // SAFETY: the first call takes no pointer, and the second writes an integer.
    let count =
        unsafe { call!(cuInit(0)).and_then(|()| output(|count| call!(cuDeviceGetCount(count)))) };
    let count = unless(CUDA_ERROR_NO_DEVICE as u32, count)?
        .ok_or("the driver finds no device; check CUDA_VISIBLE_DEVICES")?;
    Ok((0..count).map(device).collect::<Result<_>>()?)
}

pub(super) fn has_hardware() -> bool {
    Path::new("/dev/nvidiactl").exists()
}

fn device(ordinal: c_int) -> Result<Device> {
    let mut name = [0; 256];
    // SAFETY: each call writes an integer, or no more of the name than there is room for.
    let (device, memory_bytes) = unsafe {
        let device = output(|device| call!(cuDeviceGet(device, ordinal)))?;
        call!(cuDeviceGetName(name.as_mut_ptr(), name.len() as c_int, device))?;
        (device, output(|bytes| call!(cuDeviceTotalMem_v2(bytes, device)))?)
    };
    let fact = |attribute| {
        // SAFETY: the call writes an integer.
        unsafe { output(|value| call!(cuDeviceGetAttribute(value, attribute, device))) }
            .map(|value| value as usize)
    };
    let capability = fact(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? * 10
        + fact(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let properties = Properties {
        platform: Platform::Nvidia,
        ordinal: ordinal as usize,
        name: text(&name),
        architecture: format!("sm_{capability}"),
        warp_size: fact(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
        cooperating_units: fact(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)?.min(1)
            * fact(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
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
        pooled: fact(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0,
    };
    Ok(Device::new(Box::new(Gpu::new(device, capability as u32, &properties)), properties))
}
