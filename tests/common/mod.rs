//! What the tests of kernels share. They run on whichever platform `HIP_PLATFORM` or the machine picks.

#![allow(dead_code, reason = "each test program uses its own few")]

use std::io::Write;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, thread};

use hip::prelude::*;
use hip::{Error, KernelPanic};

/// Says that a test could not run, past the harness, which would hide it.
#[allow(clippy::explicit_write, reason = "the harness captures `eprintln!`")]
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

const CHILD: &str = "TEST_IS_CHILD";

/// A command that runs the calling test again, in a process of its own where [`is_child`] holds.
pub fn child() -> Command {
    // Under an emulator, a loader and its options come before the program.
    let command = fs::read_to_string("/proc/self/cmdline").unwrap();
    let command: Vec<_> = command.split_terminator('\0').collect();
    let mut child = Command::new(command[0]);
    child.args(&command[1..=command.len() - env::args().len()]);
    child.args([thread::current().name().unwrap(), "--exact", "--nocapture"]).env(CHILD, "1");
    child
}

pub fn is_child() -> bool {
    env::var_os(CHILD).is_some()
}

/// The standard output and error of a command, which must succeed.
pub fn output_of(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{}: {err}", output.status);
    (out, err)
}
