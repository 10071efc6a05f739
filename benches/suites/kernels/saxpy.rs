use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::Twin;
use crate::bench::Bench;
use crate::cuda::{Module, Word};

#[hip::kernel]
fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y += a * x[i];
    }
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let module = Module::compile(include_str!("saxpy.cu"))?;
    for n in bench.sizes("saxpy", 1 << 20..=1 << 27) {
        let (x, y) = (bench.random("x", n, Rng::f32)?, bench.random("y", n, Rng::f32)?);
        Twin::new(&module, "saxpy", n.div_ceil(256), 256)?.race(
            bench,
            format!("saxpy {n}"),
            &y,
            |y, launch| launch(saxpy(2.0, &x, y)),
            |y| [n.word(), 2.0.word(), x.word(), y.word()],
        )?;
    }
    Ok(())
}
