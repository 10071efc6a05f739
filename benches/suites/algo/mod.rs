//! `hip-algo` beside CUB. Our time includes allocating scratch memory, and CUB's does not.

mod blocks;
mod cub;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use cub::Peer;
use fastrand::Rng;
use hip::Value;
use hip::prelude::*;
use hip_algo::Order::Ascending;
use hip_algo::{histogram, inclusive_sum, select, sort, sort_pairs, sum};
use libloading::Library;

use crate::bench::Bench;
use crate::cuda;

const BINS: usize = 256;

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut suite = Suite { bench, library: cuda::shared_library(include_str!("cub.cu"), &[])? };
    let word = |rng: &mut Rng| rng.u32(..);

    suite.simple(
        "block_reduce_f32",
        Rng::f32,
        |len| len.div_ceil(blocks::THREADS),
        |stream, x, out| blocks::row_sums(x, out).launch(stream, blocks::shape(x.len())),
        close,
    )?;
    suite.simple(
        "block_scan_f32",
        Rng::f32,
        |len| len,
        |stream, x, out| blocks::row_scans(x, out).launch(stream, blocks::shape(x.len())),
        close,
    )?;
    suite.simple("reduce_u32", word, |_| 1, sum, u32::eq)?;
    suite.simple("reduce_f32", Rng::f32, |_| 1, sum, close)?;
    suite.simple("scan_u32", word, |len| len, inclusive_sum, u32::eq)?;
    suite.simple("scan_f32", Rng::f32, |len| len, inclusive_sum, close)?;
    suite.simple("sort_u32", word, |len| len, |s, x, out| sort(s, x, Ascending, out), u32::eq)?;
    let long = |rng: &mut Rng| rng.u64(..);
    suite.simple("sort_u64", long, |len| len, |s, x, out| sort(s, x, Ascending, out), u64::eq)?;
    suite.case(
        "sort_pairs_u32",
        word,
        |len| [len, len],
        |stream, [keys, values], out| sort_pairs(stream, (keys, values), Ascending, out),
        |ours: &Outputs<u32, u32>, cubs| ours == cubs,
    )?;
    suite.case(
        "select_u32",
        word,
        |len| [len, 1],
        |stream, [x, _], (out, count)| {
            select(stream, x, hip::func!(|x: u32| x % 2 == 1), out, count)
        },
        |ours, cubs| ours == cubs,
    )?;
    // CUB writes its 32-bit counts to the first output, and we write ours to the second.
    suite.case(
        "histogram_u32",
        |rng| rng.u32(..1 << 16),
        |_| [BINS, BINS],
        |stream, [x, _], (_, counts)| {
            histogram(stream, x, hip::func!(|x: u32| x as usize / 256), counts)
        },
        |(_, ours), (cubs, _)| ours.iter().copied().eq(cubs.iter().map(|&count| count as usize)),
    )
}

/// The two sides add in different orders.
fn close(ours: &f32, cubs: &f32) -> bool {
    (ours - cubs).abs() <= 1e-4 * cubs.abs().max(1.0)
}

type Outputs<T, U> = (Vec<T>, Vec<U>);

struct Suite<'a> {
    bench: &'a mut Bench,
    library: &'static Library,
}

impl Suite<'_> {
    /// A case with one input and one output.
    fn simple<T: Value + Pod>(
        &mut self,
        name: &str,
        draw: impl Fn(&mut Rng) -> T,
        out_len: impl Fn(usize) -> usize,
        ours: impl Fn(&Stream, &Slice<T>, &mut Slice<T>) -> hip::Result<()>,
        agree: impl Fn(&T, &T) -> bool,
    ) -> Result<()> {
        self.case::<T, u8>(
            name,
            draw,
            |len| [out_len(len), 0],
            |stream, [x, _], (out, _)| ours(stream, x, out),
            |(ours, _), (cubs, _)| ours.iter().zip(cubs).all(|(a, b)| agree(a, b)),
        )
    }

    /// Checks and times each size.
    fn case<T: Value + Pod, U: Value + Pod>(
        &mut self,
        name: &str,
        draw: impl Fn(&mut Rng) -> T,
        out_lens: impl Fn(usize) -> [usize; 2],
        ours: impl Fn(&Stream, [&Slice<T>; 2], (&mut Slice<T>, &mut Slice<U>)) -> hip::Result<()>,
        agree: impl Fn(&Outputs<T, U>, &Outputs<T, U>) -> bool,
    ) -> Result<()> {
        let sizes =
            [1 << 10..=1 << 23, 1 << 24..=1 << 28].map(|range| self.bench.sizes(name, range));
        let Some(&most) = sizes[1].last() else { return Ok(()) };
        let (x, mut y) = (self.bench.random(name, most, draw)?, self.bench.stream.zeros(most)?);
        // Values that differ from their keys, in memory of their own.
        self.bench.stream.copy(&mut y[1..], &x[..most - 1])?;
        for len in sizes.concat() {
            let (stream, [first_len, second_len]) = (&self.bench.stream, out_lens(len));
            let inputs = [&x[..len], &y[..len]];
            let (mut first, mut second) = (stream.zeros(first_len)?, stream.zeros(second_len)?);
            // SAFETY: each case has the buffers of its namesake, and they outlive the peer.
            let mut peer = unsafe {
                Peer::new(self.library, name, stream, inputs, (&mut first, &mut second))
            }?;
            peer.run()?;
            stream.synchronize()?;
            let expected = (first.to_vec()?, second.to_vec()?);
            stream.fill_zeros(&mut first)?;
            stream.fill_zeros(&mut second)?;
            ours(stream, inputs, (&mut first, &mut second))?;
            let case = format!("{name} {len}");
            ensure!(
                agree(&(first.to_vec()?, second.to_vec()?), &expected),
                "{case} differs from CUB"
            );
            let ours = |stream: &Stream| Ok(ours(stream, inputs, (&mut first, &mut second))?);
            self.bench.time(case, ours, "CUB", |_| peer.run())?;
        }
        Ok(())
    }
}
