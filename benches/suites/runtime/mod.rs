//! What the runtime's own calls cost, beside those of CUDA C++.

mod launch;

use anyhow::Result;

use crate::bench::Bench;

pub fn run(bench: &mut Bench) -> Result<()> {
    launch::run(bench)
}
