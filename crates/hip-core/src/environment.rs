//! The variables that a running program reads.

use crate::{Error, Result};

/// What a variable's value stands for, unless it is unset or empty.
pub(crate) fn choice<T: Copy>(
    variable: &'static str,
    values: &[(&'static str, T)],
) -> Result<Option<T>> {
    let Some(value) = std::env::var_os(variable).filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    match values.iter().find(|(name, _)| value == *name) {
        Some(&(_, meaning)) => Ok(Some(meaning)),
        None => Err(Error::Environment {
            variable,
            value: value.to_string_lossy().into(),
            expected: values.iter().map(|&(name, _)| name).collect(),
        }),
    }
}

/// How the CPU runs kernels.
#[derive(Clone, Copy)]
pub(crate) struct CpuOptions {
    pub is_checked: bool,
    pub warp_size: usize,
}

impl CpuOptions {
    pub const DEFAULT: Self = Self { is_checked: false, warp_size: 32 };

    pub fn requested() -> Result<Self> {
        let is_checked = choice("HIP_CHECK", &[("0", false), ("1", true)])?;
        let warp_size = choice("HIP_WAVE_SIZE", &[("32", 32), ("64", 64)])?;
        Ok(Self {
            is_checked: is_checked.unwrap_or(Self::DEFAULT.is_checked),
            warp_size: warp_size.unwrap_or(Self::DEFAULT.warp_size),
        })
    }
}
