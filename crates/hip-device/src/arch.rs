//! What the calling code runs on. Each answer is a constant, so the other branch costs nothing.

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
