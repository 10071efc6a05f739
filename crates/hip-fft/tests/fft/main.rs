//! Plans, on each engine of the device that `HIP_PLATFORM` picks.

mod case;
mod errors;
mod layouts;
mod lengths;
mod reference;
mod streams;

use hip::Platform;
use hip::prelude::*;
use hip_fft::Engine;

fn stream() -> Stream {
    Device::best().unwrap().stream().unwrap()
}

/// The device's engine other than our own kernels.
fn library() -> Engine {
    if Device::best().unwrap().platform() == Platform::Cpu { Engine::Cpu } else { Engine::Vendor }
}

#[track_caller]
fn assert_none(failures: impl IntoIterator<Item = String>) {
    let failures: Vec<_> = failures.into_iter().collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}
