//! Kernels, run on whichever platform `HIP_PLATFORM` or the machine picks.

mod arguments;
mod blocks;
mod closures;
mod indices;
mod language;
mod launches;
mod ordering;
mod panics;

use hip::prelude::*;

fn stream() -> Stream {
    Device::best().and_then(|device| device.stream()).unwrap()
}

/// Launches a thread for each of `len` zeros, and returns what they become.
fn output<T: hip::Value + bytemuck::Zeroable>(
    len: usize,
    call: impl FnOnce(&mut Slice<T>) -> hip::Launch<'_>,
) -> hip::Result<Vec<T>> {
    shaped_output(len, len, call)
}

fn shaped_output<T: hip::Value + bytemuck::Zeroable>(
    len: usize,
    shape: impl Into<Shape>,
    call: impl FnOnce(&mut Slice<T>) -> hip::Launch<'_>,
) -> hip::Result<Vec<T>> {
    let stream = stream();
    let mut out = stream.zeros(len)?;
    call(&mut out).launch(&stream, shape)?;
    out.to_vec()
}

/// A buffer that lives as long as the test program, so that any launch can borrow it.
fn input<T: hip::Value>(values: &[T]) -> &'static Slice<T> {
    Box::leak(Box::new(stream().upload(values).unwrap()))
}

#[hip::kernel]
fn count_up(out: Disjoint<u32>) {
    for (i, out) in out {
        *out += i as u32 + 1;
    }
}

fn counted_up(len: u32) -> Vec<u32> {
    (1..=len).collect()
}
