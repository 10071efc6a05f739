use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::Twin;
use crate::bench::Bench;
use crate::cuda::{Module, Word};

const THREADS: usize = 256;
const ITEMS: usize = 8;

fn warp_sum(value: f32) -> f32 {
    (0..warp::size().ilog2()).fold(value, |sum, step| sum + warp::shuffle_xor(sum, 1 << step))
}

#[hip::kernel]
fn reduce(x: &[f32], total: Scatter<f32>) {
    let partial = shared!([f32; THREADS / 32]);
    let thread = thread_idx().x;
    let first = block_idx().x * THREADS * ITEMS + thread;
    let sum = warp_sum(
        (0..ITEMS).map(|item| x.get(first + item * THREADS).copied().unwrap_or(0.0)).sum(),
    );
    if warp::lane() == 0 {
        partial[thread / warp::size()].set(sum);
    }
    barrier();
    if thread == 0 {
        total[0].atomic_add(partial[..THREADS / warp::size()].iter().map(Slot::get).sum());
    }
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let module = Module::compile(include_str!("reduce.cu"))?;
    for n in bench.sizes("reduce", 1 << 20..=1 << 27) {
        let (x, zero) = (bench.random("x", n, Rng::f32)?, bench.stream.zeros(1)?);
        Twin::new(&module, "reduce", n.div_ceil(THREADS * ITEMS), THREADS)?.race(
            bench,
            format!("reduce {n}"),
            &zero,
            |total, launch| launch(reduce(&x, total)),
            |total| [n.word(), x.word(), total.word()],
        )?;
    }
    Ok(())
}
