use std::fmt;

use crate::Result;
use crate::environment::{self, CpuOptions};

/// A kind of device. `HIP_PLATFORM=amd|nvidia|cpu` picks one when the program starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Platform {
    /// An AMD GPU, through the HIP runtime of ROCm 6.4 or later.
    Amd,
    /// An NVIDIA GPU, through a driver for CUDA 12.0 or later.
    Nvidia,
    /// All the cores of the host.
    Cpu,
}

impl Platform {
    /// In order of preference.
    pub(crate) const GPUS: [Self; 2] = [Self::Amd, Self::Nvidia];

    /// The platform that the environment asks for, if any.
    pub(crate) fn requested() -> Result<Option<Self>> {
        let for_checking = CpuOptions::requested()?.is_checked.then_some(Self::Cpu);
        Ok(environment::PLATFORM.choice()?.or(for_checking))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Amd => "AMD",
            Self::Nvidia => "NVIDIA",
            Self::Cpu => "CPU",
        })
    }
}
