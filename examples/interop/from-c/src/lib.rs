//! A static library of kernels, which `main.c` links.

mod kernels;

use std::slice;

use hip::prelude::*;

/// Writes the dot product of `x` and `y` to `result`. On failure it prints why, and returns `false`.
///
/// # Safety
/// `x` and `y` must each point to `len` floats in host memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dot(x: *const f32, y: *const f32, len: usize, result: &mut f32) -> bool {
    // SAFETY: the caller's duty.
    let (x, y) = unsafe { (slice::from_raw_parts(x, len), slice::from_raw_parts(y, len)) };
    on_device(x, y).map(|sum| *result = sum).inspect_err(|error| eprintln!("{error}")).is_ok()
}

fn on_device(x: &[f32], y: &[f32]) -> hip::Result<f32> {
    let stream = Device::best()?.stream()?;
    let (x, mut y, mut sum) = (stream.upload(x)?, stream.upload(y)?, stream.zeros(1)?);
    kernels::multiply(&x, &mut y).launch(&stream, x.len())?;
    hip_algo::sum(&stream, &y, &mut sum)?;
    Ok(sum.to_vec()?[0])
}
