//! HIP for Rust.

// The macros write `::hip::`, also in this crate's own tests.
extern crate self as hip;

pub use hip_core::*;
pub use hip_device::*;
pub use hip_macros::{device, func, host, kernel, kernels};

/// What most programs need: `use hip::prelude::*;`.
pub mod prelude {
    pub use hip_core::{Buffer, Device, Func, Shape, Slice, Stream};
    pub use hip_device::{
        Dim3, Disjoint, Scatter, Slot, barrier, block, block_dim, block_idx, global_id, global_idx,
        global_size, grid_dim, shared, thread_idx, warp,
    };
}

#[doc(hidden)]
pub mod __private {
    pub use hip_core::func::{Capture, closure};
    pub use hip_core::{build, image};
    pub use hip_device::abi;
    pub use inventory::submit;
}
