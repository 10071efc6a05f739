//! Safe Rust kernels beside CUDA C++ twins that have the same algorithm and launch shape.

mod matmul;
mod reduce;
mod saxpy;

use anyhow::{Result, ensure};
use hip::Launch;
use hip::prelude::*;

use crate::bench::Bench;
use crate::cuda::{Function, Module};

pub fn run(bench: &mut Bench) -> Result<()> {
    saxpy::run(bench)?;
    reduce::run(bench)?;
    matmul::run(bench)
}

/// A kernel's twin, with the shape that both are launched in.
struct Twin {
    function: Function,
    grid: Dim3,
    block: Dim3,
}

impl Twin {
    fn new(
        module: &Module,
        name: &str,
        grid: impl Into<Dim3>,
        block: impl Into<Dim3>,
    ) -> Result<Self> {
        Ok(Self { function: module.function(name)?, grid: grid.into(), block: block.into() })
    }

    /// Runs both sides on copies of `initial`, checks that they agree, and times them.
    fn race<'a, const N: usize>(
        &self,
        bench: &mut Bench,
        case: String,
        initial: &Slice<f32>,
        ours: impl Fn(&mut Slice<f32>, &dyn Fn(Launch) -> hip::Result<()>) -> hip::Result<()> + 'a,
        arguments: impl Fn(&Slice<f32>) -> [u64; N],
    ) -> Result<()> {
        let shape = Shape::new(self.grid, self.block);
        let run_ours = |out: &mut Slice<f32>, stream: &Stream| {
            Ok(ours(out, &|launch| launch.launch(stream, shape))?)
        };
        // SAFETY: each case passes its twin's arguments, for a shape that fits them.
        let run_twin = |words, stream: &Stream| unsafe {
            self.function.launch(stream, self.grid, self.block, words)
        };

        let (stream, mut out) = (&bench.stream, bench.stream.zeros(initial.len())?);
        let words = arguments(&out);
        stream.copy(&mut out, initial)?;
        run_twin(words, stream)?;
        stream.synchronize()?;
        let expected = out.to_vec()?;
        stream.copy(&mut out, initial)?;
        run_ours(&mut out, stream)?;
        let close =
            |(ours, twins): (&f32, &f32)| (ours - twins).abs() <= 1e-4 * twins.abs().max(1.0);
        ensure!(out.to_vec()?.iter().zip(&expected).all(close), "{case} differs from its twin");
        bench.time(
            case,
            |stream| run_ours(&mut out, stream),
            "nvcc",
            |stream| run_twin(words, stream),
        )
    }
}
