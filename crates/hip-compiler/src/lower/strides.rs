//! Decides whether the addresses in loops get counters of their own, by LLVM's strength reduction.
//!
//! An address in shared memory takes one register, and gains. One in a buffer takes two, and NVIDIA works it
//! out from a 32-bit index in a single instruction.

use anyhow::Result;

use super::flow::{Loop, Order};
use super::unroll::reads_buffer;
use crate::arch::Vendor;
use crate::llvm::{Machine, Module, Value};

pub fn reduce(module: &Module, machine: &Machine, kernel: Value, vendor: Vendor) -> Result<()> {
    let loops = Order::of(kernel).loops();
    let mut bodies = loops.iter().flat_map(Loop::instructions);
    if vendor == Vendor::Nvidia && bodies.any(|it| reads_buffer(&it)) {
        return Ok(());
    }
    machine.run(module, "function(loop(canon-freeze,loop-reduce))")
}
