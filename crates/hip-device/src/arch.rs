//! Which architecture a kernel is running on.
//!
//! On a GPU each answer is a constant, in debug builds too. The branch that is not taken is removed
//! before code is generated, so it may hold what that architecture lacks.

#[cfg(hip_device)]
unsafe extern "C" {
    safe fn __hip_arch() -> u32;
    safe fn __hip_sm_at_least(capability: u32) -> bool;
}

/// What a kernel's code was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arch {
    /// The host's processor.
    Cpu,
    /// An AMD GPU, by the digits of its name: `0x90a` is gfx90a. A family has those of its first member,
    /// so gfx9-4-generic is `0x942` and gfx11-generic is `0x1100`.
    Gfx(u32),
    /// An NVIDIA GPU: `80` is sm_80. The GPU itself may be newer than its code.
    Sm(u32),
}

/// What this code was compiled for.
#[inline(always)]
pub fn current() -> Arch {
    cfg_select! {
        all(hip_device, target_arch = "amdgpu") => Arch::Gfx(__hip_arch()),
        hip_device => Arch::Sm(__hip_arch()),
        _ => Arch::Cpu,
    }
}

/// Whether this is an NVIDIA GPU of at least this compute capability, where `80` is 8.0.
///
/// Unlike [`current`], this asks for code: a kernel that calls it also gets PTX for that capability.
#[cfg_attr(hip_device, inline(never))]
#[cfg_attr(not(hip_device), inline)]
pub fn sm_at_least<const CAPABILITY: u32>() -> bool {
    cfg_select! {
        hip_device => __hip_sm_at_least(CAPABILITY),
        _ => false,
    }
}

/// Whether this runs on an AMD GPU.
#[inline(always)]
pub fn is_amd() -> bool {
    cfg!(all(hip_device, target_arch = "amdgpu"))
}

/// Whether this runs on an NVIDIA GPU.
#[inline(always)]
pub fn is_nvidia() -> bool {
    cfg!(all(hip_device, target_arch = "nvptx64"))
}

/// Whether this runs on the CPU, in a kernel or as host code.
#[inline(always)]
pub fn is_cpu() -> bool {
    cfg!(not(hip_device))
}
