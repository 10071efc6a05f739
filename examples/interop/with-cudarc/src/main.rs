//! Shares memory and streams with code on `cudarc`, in both directions. It needs an NVIDIA GPU.

use std::error::Error;

use cudarc::driver::{CudaContext, DevicePtrMut, result};
use hip::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[hip::kernel]
fn double(x: Disjoint<u32>) {
    x.for_each(|(_, x)| *x *= 2);
}

/// A Rust kernel runs on memory and a stream that `cudarc` made.
fn ours_on_theirs(device: &Device) -> Result<Vec<u32>> {
    // Both libraries use the device's primary context.
    let theirs = CudaContext::new(device.ordinal())?.new_stream()?;
    let mut memory = theirs.clone_htod(&[21; 4])?;
    // SAFETY: both belong to this device, and outlive the wrappers and their work.
    unsafe {
        // The guard tells `cudarc`, when it is dropped, that the stream has written the memory.
        let (address, _guard) = memory.device_ptr_mut(&theirs);
        let stream = Stream::from_raw(device, theirs.cu_stream().cast())?;
        let mut x = Buffer::from_raw_parts(device, address as *mut u32, 4)?;
        double(&mut x).launch(&stream, 4)?;
    }
    Ok(theirs.clone_dtoh(&memory)?)
}

/// `cudarc` copies between our buffers, in order with the kernels of another stream.
fn theirs_on_ours(device: &Device) -> Result<Vec<u32>> {
    let (kernels, copies) = (device.stream()?, device.stream()?);
    let (mut x, mut y) = (kernels.upload(&[1, 2, 3, 4])?, kernels.zeros::<u32>(4)?);
    double(&mut x).launch(&kernels, 4)?;
    let (from, to, bytes) = (x.as_ptr() as u64, y.as_mut_ptr() as u64, x.len() * size_of::<u32>());
    // SAFETY: the copy is queued on the given stream, and touches only the listed buffers.
    unsafe {
        copies.external(&[x.reading(), y.overwriting()], |stream| {
            result::memcpy_dtod_async(to, from, bytes, stream.cast())
        })??;
    }
    double(&mut y).launch(&kernels, 4)?;
    Ok(y.to_vec()?)
}

fn main() -> Result<()> {
    let device = &Device::of(hip::Platform::Nvidia)?[0];
    println!("{:?} {:?}", ours_on_theirs(device)?, theirs_on_ours(device)?);
    Ok(())
}
