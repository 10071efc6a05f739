//! Products of 16 by 16 tiles, on a GPU's matrix units where it has them.
//!
//! The lanes of a warp hold a tile between them. So every lane of a whole warp must make each call, with
//! the same arguments.

#[cfg(all(hip_device, target_arch = "amdgpu"))]
mod amd;
mod fragment;
pub(crate) mod layout;
mod memory;
#[cfg(all(hip_device, target_arch = "nvptx64"))]
mod nvidia;
mod plain;

#[cfg(all(hip_device, target_arch = "amdgpu"))]
use amd as unit;
use bytemuck::Pod;
pub use fragment::{A, Accumulator, B, Fragment, Role, role};
use half::{bf16, f16};
pub use memory::{Order, Source};
#[cfg(all(hip_device, target_arch = "nvptx64"))]
use nvidia as unit;
#[cfg(not(hip_device))]
use plain as unit;

/// The number of rows, and of columns, in a tile.
pub const SIZE: usize = 16;

/// What a matrix unit multiplies: `f16` or `bf16`.
pub trait Input: Pod + sealed::Input {}

impl Input for f16 {}
impl Input for bf16 {}

pub(crate) mod sealed {
    pub trait Input {
        const IS_BF16: bool;

        fn widen(self) -> f32;
    }
}

impl sealed::Input for f16 {
    const IS_BF16: bool = false;

    #[inline(always)]
    fn widen(self) -> f32 {
        self.to_f32()
    }
}

impl sealed::Input for bf16 {
    const IS_BF16: bool = true;

    #[inline(always)]
    fn widen(self) -> f32 {
        f32::from_bits(u32::from(self.to_bits()) << 16)
    }
}

/// A lane's share of an operand, two elements to a word. A layout may use only the first few.
type Words = [u32; 8];

/// A lane's share of an accumulator, likewise.
type Sums = [f32; 8];
