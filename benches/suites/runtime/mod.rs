//! What the runtime's own calls cost, beside those of CUDA C++.

pub mod first;
mod launch;
mod memory;

use std::ffi::c_int;

use anyhow::{Result, ensure};

use crate::bench::Bench;
use crate::cuda::shared_library;

const PEER: &str = "CUDA C++";

pub fn run(bench: &mut Bench) -> Result<()> {
    let library = shared_library(include_str!("peer.cu"), &[])?;
    launch::run(bench, library)?;
    memory::run(bench, library)
}

fn check(status: c_int) -> Result<()> {
    ensure!(status == 0, "the peer failed with error {status}");
    Ok(())
}
