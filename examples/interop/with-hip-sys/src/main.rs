//! Shares memory and streams with code on `hip-sys`, in both directions. It needs an AMD GPU.

use std::ptr::null_mut;

use hip::prelude::*;
use hip_sys::hiprt::*;

#[hip::kernel]
fn double(x: Disjoint<u32>) {
    x.for_each(|(_, x)| *x *= 2);
}

fn check(status: hipError_t) {
    assert_eq!(status, hipError_t::hipSuccess);
}

/// A Rust kernel runs on memory and a stream that `hip-sys` made.
fn ours_on_theirs(device: &Device) -> hip::Result<[u32; 4]> {
    let (mut stream, mut memory, mut values) = (null_mut(), null_mut(), [0; 4]);
    let (len, bytes) = (values.len(), size_of_val(&values));
    // SAFETY: the calls fill these handles, and the memory has room for `len` words.
    unsafe {
        check(hipStreamCreate(&mut stream));
        check(hipMalloc(&mut memory, bytes));
        check(hipMemsetD32Async(memory, 21, len, stream));
    }
    // SAFETY: both belong to this device, and outlive the wrappers and their work.
    unsafe {
        let stream = Stream::from_raw(device, stream.cast())?;
        let mut x = Buffer::from_raw_parts(device, memory.cast(), len)?;
        double(&mut x).launch(&stream, len)?;
    }
    // SAFETY: the stream orders the copy after the kernel, and is idle before anything is freed.
    unsafe {
        let to_host = hipMemcpyKind::hipMemcpyDeviceToHost;
        check(hipMemcpyAsync(values.as_mut_ptr().cast(), memory, bytes, to_host, stream));
        check(hipStreamSynchronize(stream));
        check(hipFree(memory));
        check(hipStreamDestroy(stream));
    }
    Ok(values)
}

/// `hip-sys` copies between our buffers, in order with the kernels of another stream.
fn theirs_on_ours(device: &Device) -> hip::Result<Vec<u32>> {
    let (kernels, copies) = (device.stream()?, device.stream()?);
    let (mut x, mut y) = (kernels.upload(&[1, 2, 3, 4])?, kernels.zeros::<u32>(4)?);
    double(&mut x).launch(&kernels, 4)?;
    let (from, to, bytes) = (x.as_ptr(), y.as_mut_ptr(), x.len() * size_of::<u32>());
    // SAFETY: the copy is queued on the given stream, and touches only the listed buffers.
    check(unsafe {
        copies.external(&[x.reading(), y.overwriting()], |stream| {
            let within = hipMemcpyKind::hipMemcpyDeviceToDevice;
            hipMemcpyAsync(to.cast(), from.cast(), bytes, within, stream.cast())
        })
    }?);
    double(&mut y).launch(&kernels, 4)?;
    y.to_vec()
}

fn main() -> hip::Result<()> {
    let device = &Device::of(hip::Platform::Amd)?[0];
    println!("{:?} {:?}", ours_on_theirs(device)?, theirs_on_ours(device)?);
    Ok(())
}
