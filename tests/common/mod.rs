//! What the tests of kernels share. They run on whichever platform `HIP_PLATFORM` or the machine picks.

#![allow(dead_code, reason = "each test program uses its own few")]

use std::io::Write;
use std::sync::Arc;

use hip::prelude::*;
use hip::{Error, KernelPanic};

/// Says that a test could not run, past the harness, which would hide it.
pub fn skip(reason: impl std::fmt::Display) {
    let thread = std::thread::current();
    writeln!(std::io::stderr(), "{}: skipped, since {reason}", thread.name().unwrap()).unwrap();
}

pub fn stream() -> Stream {
    Device::best().and_then(|device| device.stream()).unwrap()
}

/// Launches a thread for each of `len` zeros, and returns what they become.
pub fn output<T: hip::Value + bytemuck::Zeroable>(
    len: usize,
    call: impl FnOnce(&mut Slice<T>) -> hip::Launch<'_>,
) -> hip::Result<Vec<T>> {
    shaped_output(len, len, call)
}

pub fn shaped_output<T: hip::Value + bytemuck::Zeroable>(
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
pub fn input<T: hip::Value>(values: &[T]) -> &'static Slice<T> {
    Box::leak(Box::new(stream().upload(values).unwrap()))
}

pub fn panic_of<T: std::fmt::Debug>(result: hip::Result<T>) -> Arc<KernelPanic> {
    match result {
        Err(Error::Panic(panic)) => panic,
        other => panic!("expected a kernel's panic, not {other:?}"),
    }
}
