//! The runtime: devices, memory, streams and launches.
//!
//! The public types validate each request once. Below them, `order` keeps track of the work in flight,
//! and a thin `backend` for each platform translates calls.

// The device pass only type-checks this crate, and leaves the back ends out.
#![cfg_attr(hip_device, allow(dead_code, unused_imports))]

mod allocation;
mod backend;
mod buffer;
#[doc(hidden)]
pub mod build;
mod callback;
mod catalog;
mod cut;
mod device;
mod discovery;
mod environment;
mod error;
mod event;
mod fill;
mod foreign;
#[doc(hidden)]
pub mod func;
mod functions;
mod graph;
mod host;
#[doc(hidden)]
pub mod image;
mod kernel_panic;
mod launch;
mod limits;
mod module;
mod occupancy;
mod order;
mod platform;
mod properties;
mod region;
mod shape;
mod slice;
mod staging;
mod stream;
mod tensor_map;
mod timing;
#[doc(hidden)]
pub mod trace;
mod transfer;
#[doc(hidden)]
pub mod variables;

use std::sync::{LockResult, PoisonError};

pub use buffer::Buffer;
pub use catalog::architectures;
pub use cut::{ChunksMut, RowsMut};
pub use device::Device;
pub use error::{Error, Result};
pub use event::Event;
pub use foreign::Use;
pub use func::Func;
pub use graph::Graph;
pub use host::{HostBuffer, HostView};
pub use kernel_panic::KernelPanic;
pub use launch::Launch;
pub use limits::Limits;
pub use module::{Module, ModuleCall, ModuleKernel};
pub use platform::Platform;
pub use properties::{Features, Version, Versions};
pub use region::Region;
pub use shape::Shape;
pub use slice::Slice;
pub use stream::{Priority, Stream};
pub use timing::Timing;
pub use trace::{Call, Range, range};

/// Destructors take our locks, so one thread's panic must not make them panic in the others.
fn unpoisoned<Guard>(result: LockResult<Guard>) -> Guard {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// Which of so many places in a cache an address takes.
#[inline]
fn bucket(address: usize, places: usize) -> usize {
    // The high half of a product with the golden ratio depends on all the low bits.
    ((address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize % places
}
