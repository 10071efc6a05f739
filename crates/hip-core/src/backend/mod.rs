//! One thin layer for each platform. A back end translates calls and checks nothing.

#[cfg(not(hip_device))]
mod amd;
#[cfg(not(hip_device))]
mod cpu;
mod driver;
#[cfg(not(hip_device))]
mod gpu;
#[cfg(not(hip_device))]
mod nvidia;

pub(crate) use driver::{
    ALIGNMENT, Dispatch, Driver, DriverPool, Entry, Function, GpuDriver, Memory, RawEvent,
    RawGraph, RawModule, RawStream, Word,
};

use crate::{Device, Platform};

/// Why a platform cannot be used.
pub(crate) type Reason = Box<dyn std::error::Error>;

/// Loads a platform's library and lists its devices. Called once for each platform.
pub(crate) fn open(platform: Platform) -> Result<Vec<Device>, Reason> {
    #[cfg(hip_device)]
    unreachable!("a kernel cannot open the {platform} platform");
    #[cfg(not(hip_device))]
    match platform {
        Platform::Amd => amd::open(),
        Platform::Nvidia => nvidia::open(),
        Platform::Cpu => Ok(vec![cpu::open()]),
    }
}

/// Whether the operating system shows a GPU of this platform, whatever libraries are installed.
pub(crate) fn has_hardware(platform: Platform) -> bool {
    match platform {
        #[cfg(not(hip_device))]
        Platform::Amd => amd::has_hardware(),
        #[cfg(not(hip_device))]
        Platform::Nvidia => nvidia::has_hardware(),
        _ => false,
    }
}
