use std::fmt;

use crate::{Error, Result};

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
        const VARIABLE: &str = "HIP_PLATFORM";
        const VALUES: [(&str, Platform); 3] =
            [("amd", Platform::Amd), ("nvidia", Platform::Nvidia), ("cpu", Platform::Cpu)];

        let Some(value) = std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) else {
            return Ok(None);
        };
        match VALUES.into_iter().find(|(name, _)| value == *name) {
            Some((_, platform)) => Ok(Some(platform)),
            None => Err(Error::Environment {
                variable: VARIABLE,
                value: value.to_string_lossy().into(),
                expected: VALUES.map(|(name, _)| name).into(),
            }),
        }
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
