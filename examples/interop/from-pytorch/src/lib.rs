//! A shared library whose kernel runs on PyTorch's tensors and streams. `saxpy.py` calls it.

use std::ffi::c_void;

use hip::prelude::*;

#[hip::kernel]
fn add_scaled(a: f32, x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y += a * x[i];
    }
}

/// Queues `y += a * x` on a stream of the device with this index. On failure it prints why, and
/// returns `false`.
///
/// # Safety
/// `x` and `y` must be arrays of `len` floats on that device, ready in the order of `stream`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn saxpy(
    index: usize,
    stream: *mut c_void,
    a: f32,
    x: *mut f32,
    y: *mut f32,
    len: usize,
) -> bool {
    // SAFETY: the caller's duty.
    let launched = Device::get(index).and_then(|device| unsafe {
        let stream = Stream::from_raw(&device, stream)?;
        let x = Buffer::from_raw_parts(&device, x, len)?;
        let mut y = Buffer::from_raw_parts(&device, y, len)?;
        add_scaled(a, &x, &mut y).launch(&stream, len)
    });
    launched.inspect_err(|error| eprintln!("{error}")).is_ok()
}
