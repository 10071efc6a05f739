//! Runs a kernel against its twin.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use hip::prelude::*;
use hip::{Launch, Value};

use crate::bench::Bench;
use crate::cuda::{Function, Module};

/// Blocks in the grid, and threads in a block.
#[derive(Clone, Copy)]
pub struct Grid(Dim3, Dim3);

impl Grid {
    pub fn new(blocks: impl Into<Dim3>, threads: impl Into<Dim3>) -> Self {
        Self(blocks.into(), threads.into())
    }

    pub fn covering(extent: impl Into<Dim3>, threads: impl Into<Dim3>) -> Self {
        let (Dim3 { x, y, z }, threads) = (extent.into(), threads.into());
        Self(
            Dim3::new(x.div_ceil(threads.x), y.div_ceil(threads.y), z.div_ceil(threads.z)),
            threads,
        )
    }

    pub fn launch(self, stream: &Stream, call: Launch) -> Result<()> {
        Ok(call.launch(stream, Shape::new(self.0, self.1))?)
    }
}

/// A CUDA C++ kernel. There is none in a race that is not timed.
pub struct Twin(Option<Function>);

impl Twin {
    pub fn launch<const N: usize>(
        &self,
        stream: &Stream,
        grid: Grid,
        arguments: [u64; N],
    ) -> Result<()> {
        // SAFETY: each case passes its twin's arguments, for a shape that fits them.
        unsafe {
            self.0.as_ref().context("no twin was built")?.launch(stream, grid.0, grid.1, arguments)
        }
    }
}

pub struct Race<'a> {
    bench: &'a mut Bench,
    is_timed: bool,
    /// Whether the kernels that can opt into contraction do.
    pub contracts: bool,
    /// Our results, in a race that is not timed.
    pub outputs: Vec<(String, Vec<f64>)>,
}

impl<'a> Race<'a> {
    pub fn timed(bench: &'a mut Bench, contracts: bool) -> Self {
        Self { bench, is_timed: true, contracts, outputs: Vec::new() }
    }

    pub fn untimed(bench: &'a mut Bench) -> Self {
        Self { is_timed: false, ..Self::timed(bench, true) }
    }

    /// The sizes to run a case at, each with its twin, which `source` defines under the same name.
    pub fn sizes(
        &self,
        case: &'static str,
        source: &str,
        tiny: usize,
        range: RangeInclusive<usize>,
    ) -> Result<Vec<(usize, Case)>> {
        let sizes = if self.is_timed { self.bench.sizes(case, range) } else { vec![tiny] };
        let module =
            (self.is_timed && !sizes.is_empty()).then(|| Module::compile(source)).transpose()?;
        let with_twin = |size| {
            let twin = Twin(module.as_ref().map(|module| module.function(case)).transpose()?);
            Ok((size, Case { name: format!("{case} {size}"), twin }))
        };
        sizes.into_iter().map(with_twin).collect()
    }

    pub fn stream(&self) -> &Stream {
        &self.bench.stream
    }

    pub fn random<T: Value>(
        &self,
        purpose: &str,
        len: usize,
        draw: impl Fn(&mut Rng) -> T,
    ) -> Result<Buffer<T>> {
        self.bench.random(purpose, len, draw)
    }

    /// Runs both sides on a copy of `initial`, checks that they agree, and times them.
    pub fn run<T: Value + bytemuck::Zeroable + Into<f64>>(
        &mut self,
        Case { name, twin }: Case,
        initial: &Slice<T>,
        ours: impl Fn(&Stream, &mut Slice<T>) -> Result<()>,
        theirs: impl Fn(&Stream, &mut Slice<T>, &Twin) -> Result<()>,
    ) -> Result<()> {
        let stream = self.stream();
        let out = std::cell::RefCell::new(stream.zeros(initial.len())?);
        let result_of = |side: &dyn Fn(&Stream) -> Result<()>| -> Result<Vec<f64>> {
            stream.copy(&mut out.borrow_mut(), initial)?;
            side(stream)?;
            stream.synchronize()?;
            Ok(out.borrow().to_vec()?.into_iter().map(T::into).collect())
        };
        let ours = |stream: &Stream| ours(stream, &mut out.borrow_mut());
        let theirs = |stream: &Stream| theirs(stream, &mut out.borrow_mut(), &twin);
        let result = result_of(&ours)?;
        if !self.is_timed {
            self.outputs.push((name, result));
            return Ok(());
        }
        ensure!(agree(&result, &result_of(&theirs)?), "{name} differs from its twin");
        self.bench.time(name, ours, "nvcc", theirs)
    }
}

/// One size of one kernel.
pub struct Case {
    name: String,
    twin: Twin,
}

/// Whether two results differ by no more than a different order of roundings explains.
pub fn agree(seen: &[f64], expected: &[f64]) -> bool {
    let typical =
        (expected.iter().map(|value| value * value).sum::<f64>() / expected.len() as f64).sqrt();
    let is_close = |(seen, expected): (&f64, &f64)| {
        (seen - expected).abs() <= 1e-4 * expected.abs().max(typical)
    };
    typical > 0.0 && seen.len() == expected.len() && seen.iter().zip(expected).all(is_close)
}
