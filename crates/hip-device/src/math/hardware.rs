//! The approximate `f32` instructions of each GPU. They flush subnormals to zero.

#[cfg(hip_device)]
pub use platform::saturate;
pub use platform::{cos, exp2, log2, reciprocal, rsqrt, sin};

/// `1 / x`, correctly rounded if both are far from overflow.
#[inline]
pub fn rounded_reciprocal(x: f32) -> f32 {
    if cfg!(all(hip_device, target_arch = "nvptx64")) {
        // A division compiles to this step of Newton's method, behind a range check of twice the cost.
        let seed = reciprocal(x);
        seed.mul_add(-x.mul_add(seed, -1.0), seed)
    } else {
        1.0 / x
    }
}

/// As [`rsqrt`], but right for subnormals too.
#[inline]
pub fn rsqrt_of_any(x: f32) -> f32 {
    #[cfg(hip_device)]
    if crate::target::is_never_subnormal(x) {
        return rsqrt(x);
    }
    scaled_rsqrt(x)
}

#[cfg(not(all(hip_device, target_arch = "nvptx64")))]
#[inline]
fn scaled_rsqrt(x: f32) -> f32 {
    let scale = if x.abs() < f32::MIN_POSITIVE { 4096.0 } else { 1.0 };
    rsqrt(x * (scale * scale)) * scale
}

#[cfg(all(hip_device, target_arch = "nvptx64"))]
use platform::scaled_rsqrt;

#[cfg(all(hip_device, target_arch = "nvptx64"))]
mod platform {
    unsafe extern "unadjusted" {
        #[link_name = "llvm.nvvm.rsqrt.approx.f"]
        pub safe fn scaled_rsqrt(x: f32) -> f32;
        /// Clamps to `0..=1` as part of the instruction before.
        #[link_name = "llvm.nvvm.saturate.f"]
        pub safe fn saturate(x: f32) -> f32;
        #[link_name = "llvm.nvvm.ex2.approx.ftz.f32"]
        pub safe fn exp2(x: f32) -> f32;
        #[link_name = "llvm.nvvm.lg2.approx.ftz.f"]
        pub safe fn log2(x: f32) -> f32;
        #[link_name = "llvm.nvvm.rcp.approx.ftz.f"]
        pub safe fn reciprocal(x: f32) -> f32;
        #[link_name = "llvm.nvvm.rsqrt.approx.ftz.f"]
        pub safe fn rsqrt(x: f32) -> f32;
        #[link_name = "llvm.nvvm.sin.approx.ftz.f"]
        pub safe fn sin(x: f32) -> f32;
        #[link_name = "llvm.nvvm.cos.approx.ftz.f"]
        pub safe fn cos(x: f32) -> f32;
    }
}

#[cfg(all(hip_device, target_arch = "amdgpu"))]
mod platform {
    const TURNS_PER_RADIAN: f32 = std::f32::consts::FRAC_1_PI / 2.0;

    unsafe extern "unadjusted" {
        #[link_name = "llvm.amdgcn.exp2.f32"]
        pub safe fn exp2(x: f32) -> f32;
        #[link_name = "llvm.amdgcn.log.f32"]
        pub safe fn log2(x: f32) -> f32;
        #[link_name = "llvm.amdgcn.rcp.f32"]
        pub safe fn reciprocal(x: f32) -> f32;
        #[link_name = "llvm.amdgcn.rsq.f32"]
        pub safe fn rsqrt(x: f32) -> f32;
        #[link_name = "llvm.amdgcn.sin.f32"]
        safe fn sin_of_turns(turns: f32) -> f32;
        #[link_name = "llvm.amdgcn.cos.f32"]
        safe fn cos_of_turns(turns: f32) -> f32;
    }

    /// Clamps to `0..=1` as part of the instruction before.
    #[inline]
    #[expect(clippy::manual_clamp, reason = "the hardware turns a NaN into zero")]
    pub fn saturate(x: f32) -> f32 {
        x.max(0.0).min(1.0)
    }

    #[inline]
    pub fn sin(x: f32) -> f32 {
        sin_of_turns(x * TURNS_PER_RADIAN)
    }

    #[inline]
    pub fn cos(x: f32) -> f32 {
        cos_of_turns(x * TURNS_PER_RADIAN)
    }
}

#[cfg(not(hip_device))]
mod platform {
    pub use crate::math::portable::{cos, exp2, log2, rsqrt, sin};

    #[inline]
    pub fn reciprocal(x: f32) -> f32 {
        1.0 / x
    }
}
