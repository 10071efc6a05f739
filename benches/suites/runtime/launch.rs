//! Launches of kernels so short that the host sets the pace, beside `<<<..>>>`.

use std::ffi::{c_int, c_void};

use anyhow::{Result, ensure};
use hip::prelude::*;
use libloading::Library;

use super::{PEER, check};
use crate::bench::Bench;

const LEN: usize = 256;

type LaunchEmpty = unsafe extern "C" fn(*mut c_void) -> c_int;
type LaunchAdd = unsafe extern "C" fn(*mut c_void, usize, *const f32, *mut f32) -> c_int;
type CaptureAdds = unsafe extern "C" fn(*mut c_void, usize, usize, *const f32, *mut f32) -> c_int;

#[hip::kernel]
fn empty() {}

#[hip::kernel]
pub fn add(x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y += x[i];
    }
}

pub fn run(bench: &mut Bench, library: &Library) -> Result<()> {
    if bench.wants("launch") {
        launches(bench, library)?;
    }
    bench.sizes("graph", 2..=1000).into_iter().try_for_each(|size| graph(bench, library, size))
}

fn launches(bench: &mut Bench, library: &Library) -> Result<()> {
    // SAFETY: these are the functions' types.
    let (launch_empty, launch_add) = unsafe {
        (*library.get::<LaunchEmpty>("launch_empty")?, *library.get::<LaunchAdd>("launch_add")?)
    };
    bench.time(
        "launch empty".into(),
        |stream| Ok(empty().launch(stream, LEN)?),
        PEER,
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
    bench.time("launch two buffers".into(), ours, PEER, peer)
}

fn graph(bench: &mut Bench, library: &Library, launches: usize) -> Result<()> {
    // SAFETY: these are the functions' types.
    let (capture, replay) = unsafe {
        (*library.get::<CaptureAdds>("capture_adds")?, *library.get::<LaunchEmpty>("replay")?)
    };
    let stream = &bench.stream;
    let (x, mut y) = (stream.upload(&[1.0; LEN])?, stream.zeros(LEN)?);
    // SAFETY: both buffers have this length, and outlive the replays.
    check(unsafe { capture(stream.as_raw(), launches, LEN, x.as_ptr(), y.as_mut_ptr()) })?;
    // SAFETY: the stream is live.
    let peer = |stream: &Stream| check(unsafe { replay(stream.as_raw()) });
    let record =
        |stream: &Stream| (0..launches).try_for_each(|_| add(&x, &mut y).launch(stream, LEN));
    let mut graph = stream.capture(record)?;
    peer(stream)?;
    graph.launch(stream)?;
    ensure!(y.to_vec()? == [2.0 * launches as f32; LEN], "the two replays did not each add up");
    bench.time(format!("graph {launches}"), |stream| Ok(graph.launch(stream)?), PEER, peer)
}
