//! AMD GPUs, through the HIP runtime.

/// Calls a function of the runtime, and turns its status into a `Result`.
macro_rules! call {
    ($runtime:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $crate::backend::amd::check($runtime, stringify!($function), $runtime.$function($($argument),*))
    };
}

mod architecture;
mod code;
mod gpu;

use std::ffi::c_int;
use std::fs;
use std::path::Path;

use hip_device::Dim3;
use hip_ffi::runtime::{Runtime, hipDeviceProp_tR0600, hipError_t, hipErrorNoDevice, hipSuccess};

use self::gpu::Gpu;
use super::Reason;
use super::gpu::{error, output, pci_address, text, unless};
use crate::properties::Properties;
use crate::{Device, Features, Limits, Platform, Result, Version, Versions};

/// Older runtimes cannot load code for the generic architectures.
const OLDEST_VERSION: Version = Version { major: 6, minor: 4 };

pub(super) fn open() -> Result<Vec<Device>, Reason> {
    let runtime = Runtime::load().map_err(|why| format!("{why}; install ROCm 6.4 or later"))?;
    let runtime: &Runtime = Box::leak(Box::new(runtime));
    // SAFETY: the call writes an integer.
    let own = version(unsafe { output(|own| call!(runtime, hipRuntimeGetVersion(own))) }?);
    if own < OLDEST_VERSION {
        return Err(format!("the HIP runtime is {own}; install ROCm 6.4 or later").into());
    }
    // SAFETY: the first call takes no pointer, and the second writes an integer.
    let count = unsafe {
        call!(runtime, hipInit(0))
            .and_then(|()| output(|count| call!(runtime, hipGetDeviceCount(count))))
    };
    let count = unless(hipErrorNoDevice, count)?.ok_or(
        "the HIP runtime finds no device; check HIP_VISIBLE_DEVICES, and that this user may open \
         /dev/kfd (usually the `render` group)",
    )?;
    // SAFETY: the call writes an integer.
    let driver = unsafe { output(|driver| call!(runtime, hipDriverGetVersion(driver))) }?;
    let versions = Versions { runtime: Some(own), driver: Some(version(driver)) };
    Ok((0..count).map(|ordinal| device(runtime, versions, ordinal)).collect::<Result<_>>()?)
}

fn version(number: c_int) -> Version {
    Version { major: number as u32 / 10_000_000, minor: number as u32 / 100_000 % 100 }
}

/// The kernel driver lists processors too, as nodes without SIMD units.
pub(super) fn has_hardware() -> bool {
    let is_gpu = |node: fs::DirEntry| {
        let properties = fs::read_to_string(node.path().join("properties")).unwrap_or_default();
        properties.lines().any(|line| line.strip_prefix("simd_count ").is_some_and(|n| n != "0"))
    };
    let nodes = fs::read_dir("/sys/class/kfd/kfd/topology/nodes");
    Path::new("/dev/kfd").exists() && nodes.is_ok_and(|nodes| nodes.flatten().any(is_gpu))
}

fn device(runtime: &'static Runtime, versions: Versions, ordinal: c_int) -> Result<Device> {
    // SAFETY: the call fills a struct of integers.
    let facts: hipDeviceProp_tR0600 =
        unsafe { output(|facts| call!(runtime, hipGetDevicePropertiesR0600(facts, ordinal))) }?;
    let size = |axes: [c_int; 3]| Dim3::from(axes.map(c_int::cast_unsigned));
    let properties = Properties {
        platform: Platform::Amd,
        ordinal: ordinal as usize,
        name: text(&facts.name),
        architecture: architecture::processor(&text(&facts.gcnArchName)).into(),
        warp_size: facts.warpSize as usize,
        multiprocessors: facts.multiProcessorCount as usize,
        cache_bytes: Some(facts.l2CacheSize as usize),
        pci_address: pci_address(
            [facts.pciDomainID, facts.pciBusID, facts.pciDeviceID].map(|part| part as usize),
        ),
        cooperating_units: (facts.cooperativeLaunch.min(1) * facts.multiProcessorCount) as usize,
        limits: Limits {
            block_threads: Limits::BLOCK_THREADS.min(facts.maxThreadsPerBlock as usize),
            block: size(facts.maxThreadsDim),
            // Kernels count the rows of a grid in 32 bits.
            grid: size([
                facts.maxGridSize[0],
                facts.maxGridSize[1].min(65535),
                facts.maxGridSize[2].min(65535),
            ]),
            // The hardware is told a launch's size in threads, with 32 bits for each axis.
            axis_threads: u32::MAX as usize,
            shared_bytes: facts.sharedMemPerBlock,
            memory_bytes: facts.totalGlobalMem,
        },
        features: Features {
            cooperative_launch: facts.cooperativeLaunch != 0,
            managed_memory: facts.managedMemory != 0,
            integrated: facts.integrated != 0,
        },
        versions,
    };
    let gpu = Gpu { runtime, ordinal, processor: properties.architecture.clone() };
    Ok(Device::new(Box::new(gpu), properties))
}

fn check(runtime: &Runtime, call: &'static str, status: hipError_t) -> Result<()> {
    if status == hipSuccess {
        return Ok(());
    }
    // SAFETY: the runtime describes any code with a static string.
    Err(unsafe { error(call, status, runtime.hipGetErrorString(status)) })
}
