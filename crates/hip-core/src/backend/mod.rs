//! One thin layer for each platform. A back end translates calls and checks nothing.

#[cfg(not(hip_device))]
mod cpu;
mod driver;

pub(crate) use driver::{
    ALIGNMENT, Dispatch, Driver, Function, Mapped, Module, Properties, RawEvent, RawStream,
};

use crate::{Device, Platform};

/// Why a platform cannot be used.
pub(crate) type Reason = Box<dyn std::error::Error>;

/// Loads a platform's library and lists its devices. Called once for each platform.
pub(crate) fn open(platform: Platform) -> Result<Vec<Device>, Reason> {
    match platform {
        #[cfg(not(hip_device))]
        Platform::Cpu => Ok(vec![cpu::open()]),
        _ => Err("this build has no back end for it".into()),
    }
}

/// Whether the operating system shows a GPU of this platform, whatever libraries are installed.
pub(crate) fn has_hardware(_: Platform) -> bool {
    false
}
