//! Launches of kernels so short that the host sets the pace, beside `<<<..>>>`.

use std::ffi::{c_int, c_void};

use anyhow::{Result, ensure};
use hip::prelude::*;

use crate::bench::Bench;
use crate::cuda::shared_library;

const LEN: usize = 256;

type LaunchEmpty = unsafe extern "C" fn(*mut c_void) -> c_int;
type LaunchAdd = unsafe extern "C" fn(*mut c_void, usize, *const f32, *mut f32) -> c_int;

#[hip::kernel]
fn empty() {}

#[hip::kernel]
fn add(x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y += x[i];
    }
}

pub fn run(bench: &mut Bench) -> Result<()> {
    if !bench.wants("launch") {
        return Ok(());
    }
    let library = shared_library(include_str!("launch.cu"))?;
    // SAFETY: these are the functions' types.
    let (launch_empty, launch_add) = unsafe {
        (*library.get::<LaunchEmpty>("launch_empty")?, *library.get::<LaunchAdd>("launch_add")?)
    };
    bench.time(
        "launch empty".into(),
        |stream| Ok(empty().launch(stream, LEN)?),
        "CUDA C++",
        // SAFETY: the stream is live.
        |stream| check(unsafe { launch_empty(stream.as_raw()) }),
    )?;

    let (x, mut y) = (bench.stream.upload(&[1.0; LEN])?, bench.stream.zeros(LEN)?);
    let (from, to) = (x.as_ptr(), y.as_mut_ptr());
    // SAFETY: both buffers have this length, and outlive the stream's work.
    let peer = |stream: &Stream| check(unsafe { launch_add(stream.as_raw(), LEN, from, to) });
    peer(&bench.stream)?;
    add(&x, &mut y).launch(&bench.stream, LEN)?;
    ensure!(y.to_vec()? == [2.0; LEN], "the two launches did not each add one");
    let ours = |stream: &Stream| Ok(add(&x, &mut y).launch(stream, LEN)?);
    bench.time("launch two buffers".into(), ours, "CUDA C++", peer)
}

fn check(status: c_int) -> Result<()> {
    ensure!(status == 0, "the peer's launch failed with error {status}");
    Ok(())
}
