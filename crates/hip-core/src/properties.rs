//! What never changes about a device.

use std::fmt;

use crate::{Limits, Platform};

pub(crate) struct Properties {
    pub platform: Platform,
    pub ordinal: usize,
    pub name: String,
    pub architecture: String,
    pub warp_size: usize,
    pub multiprocessors: usize,
    /// The multiprocessors that a cooperative launch can use.
    pub cooperating_units: usize,
    pub cache_bytes: Option<usize>,
    pub pci_address: Option<String>,
    pub limits: Limits,
    pub features: Features,
    pub versions: Versions,
}

/// What not every device has. For instructions, see [`Device::runs`](crate::Device::runs).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// It takes a [cooperative](crate::Shape::cooperative) launch.
    pub cooperative_launch: bool,
    /// It has [managed](crate::Stream::managed) memory.
    pub managed_memory: bool,
    /// Its memory is the host's.
    pub integrated: bool,
}

/// The versions of the vendor's software. The CPU has neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Versions {
    /// That of the HIP runtime. On NVIDIA no runtime library is used.
    pub runtime: Option<Version>,
    /// The newest version of HIP or CUDA that the driver supports.
    pub driver: Option<Version>,
}

/// A version such as 6.4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The number before the point.
    pub major: u32,
    /// The number after it.
    pub minor: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
