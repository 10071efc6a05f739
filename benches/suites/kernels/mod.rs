//! Safe Rust kernels beside CUDA C++ twins that have the same algorithm and launch shape.

mod bfs;
mod black_scholes;
mod histogram;
mod hotspot;
mod matmul;
mod nbody;
mod needleman_wunsch;
mod pathfinder;
mod race;
mod reduce;
mod rows;
mod stencil;
mod stream;
mod transpose;

use anyhow::{Result, ensure};
use hip::Device;
use race::Race;

use crate::bench::Bench;

const CASES: [fn(&mut Race) -> Result<()>; 13] = [
    stream::run,
    reduce::run,
    transpose::run,
    stencil::run,
    histogram::run,
    nbody::run,
    black_scholes::run,
    rows::run,
    matmul::run,
    hotspot::run,
    pathfinder::run,
    needleman_wunsch::run,
    bfs::run,
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut race = Race::timed(bench, true);
    CASES.iter().try_for_each(|case| case(&mut race))
}

/// The kernels that opt into contraction, without it.
pub fn run_uncontracted(bench: &mut Bench) -> Result<()> {
    let mut race = Race::timed(bench, false);
    [nbody::run, black_scholes::run, rows::run, hotspot::run]
        .iter()
        .try_for_each(|case| case(&mut race))
}

/// Runs each kernel once at a tiny size, and compares the device with the CPU. It needs no nvcc.
pub fn check(device: &Device) -> Result<()> {
    let outputs = |device: &Device| {
        let mut bench = Bench::new(device.stream()?, 1, None);
        let mut race = Race::untimed(&mut bench);
        CASES.iter().try_for_each(|case| case(&mut race)).map(|()| race.outputs)
    };
    for ((case, seen), (_, expected)) in outputs(device)?.into_iter().zip(outputs(&Device::cpu())?)
    {
        ensure!(race::agree(&seen, &expected), "{case} differs from the CPU's result");
        println!("{case}: ok");
    }
    Ok(())
}
