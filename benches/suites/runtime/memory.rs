//! Allocations, and copies between the host and the device.

use std::ffi::{c_int, c_void};

use anyhow::{Result, ensure};
use hip::prelude::*;
use libloading::Library;

use super::{PEER, check};
use crate::bench::Bench;

type KeepPool = unsafe extern "C" fn() -> c_int;
type AllocateAndFree = unsafe extern "C" fn(*mut c_void, usize) -> c_int;
type CopyAsync = unsafe extern "C" fn(*mut c_void, *mut u8, *const u8, usize) -> c_int;
type CopyBlocking = unsafe extern "C" fn(*mut u8, *const u8, usize) -> c_int;

pub fn run(bench: &mut Bench, library: &Library) -> Result<()> {
    // SAFETY: these are the functions' types.
    unsafe {
        check(library.get::<KeepPool>("keep_pool")?())?;
        allocations(bench, *library.get("allocate_and_free")?)?;
        pinned(bench, *library.get("copy_async")?)?;
        pageable(bench, *library.get("copy_blocking")?)
    }
}

fn allocations(bench: &mut Bench, peer: AllocateAndFree) -> Result<()> {
    for bytes in bench.sizes("allocate", 1 << 10..=1 << 30) {
        let ours = |stream: &Stream| Ok(stream.unspecified::<u8>(bytes).map(drop)?);
        // SAFETY: the stream is live.
        let peer = |stream: &Stream| check(unsafe { peer(stream.as_raw(), bytes) });
        bench.time(format!("allocate {bytes}"), ours, PEER, peer)?;
    }
    Ok(())
}

fn random_bytes(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(0).fill(&mut bytes);
    bytes
}

fn pinned(bench: &mut Bench, copy: CopyAsync) -> Result<()> {
    for bytes in bench.sizes("pinned", 1 << 12..=1 << 28) {
        let (stream, expected) = (&bench.stream, random_bytes(bytes));
        let (mut host, mut device) = (stream.pinned(bytes)?, stream.upload(&expected)?);
        stream.copy(&mut host, &device)?;
        ensure!(*host.view()? == expected, "the copy is wrong");
        let (on_host, on_device) = (host.as_mut_ptr(), device.as_mut_ptr());
        // SAFETY: both buffers have this size, and outlive the stream's work.
        let peer = |to, from| move |s: &Stream| check(unsafe { copy(s.as_raw(), to, from, bytes) });
        let up = |stream: &Stream| Ok(stream.copy(&mut device, &host)?);
        bench.time(format!("pinned_up {bytes}"), up, PEER, peer(on_device, on_host))?;
        let down = |stream: &Stream| Ok(stream.copy(&mut host, &device)?);
        bench.time(format!("pinned_down {bytes}"), down, PEER, peer(on_host, on_device))?;
    }
    Ok(())
}

fn pageable(bench: &mut Bench, copy: CopyBlocking) -> Result<()> {
    for bytes in bench.sizes("vec", 1 << 16..=1 << 30) {
        let mut host = random_bytes(bytes);
        let mut device = bench.stream.upload(&host)?;
        ensure!(device.to_vec()? == host, "the copy is wrong");
        let (on_host, on_device) = (host.as_mut_ptr(), device.as_mut_ptr());
        // SAFETY: both sides have this size, and the stream is idle.
        let peer = |to, from| move |_: &Stream| check(unsafe { copy(to, from, bytes) });
        let up = |stream: &Stream| Ok(stream.write(&mut device, &host)?);
        bench.time(format!("vec_up {bytes}"), up, PEER, peer(on_device, on_host))?;
        let down = |stream: &Stream| Ok(stream.read(&mut host, &device)?);
        bench.time(format!("vec_down {bytes}"), down, PEER, peer(on_host, on_device))?;

        // Both sides fault in the pages of a new vector, and free it.
        let ours = |_: &Stream| Ok(device.to_vec().map(drop)?);
        let fresh = |stream: &Stream| {
            let mut vector = Vec::with_capacity(bytes);
            peer(vector.as_mut_ptr(), on_device)(stream)
        };
        bench.time(format!("vec_new {bytes}"), ours, PEER, fresh)?;
    }
    Ok(())
}
