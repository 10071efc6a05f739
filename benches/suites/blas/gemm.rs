//! The products that our own kernels take: large, fused, batched and skinny.

use anyhow::{Result, ensure};
use hip::prelude::*;
use hip_blas::{Batch, BatchMut, Matrix, MatrixMut, gemm_batched, gemm_fused};

use super::{Cublas, Number, compare, random, word};
use crate::bench::Bench;

const LARGE: [usize; 2] = [2048, 8192];
const SMALL: [usize; 5] = [2, 4, 8, 16, 32];
/// What the three operands of a batch take together: ten times the cache.
const BATCH_BYTES: usize = 1 << 29;
const ROWS: [usize; 2] = [1 << 20, 1 << 22];

/// Column-major products, with each factor transposed or not.
#[derive(Clone, Copy)]
struct Case {
    size: [usize; 3],
    transposed: [bool; 2],
    count: usize,
}

impl Case {
    fn one(size: [usize; 3], transposed: [bool; 2]) -> Self {
        Self { size, transposed, count: 1 }
    }

    fn name(self, group: &str) -> String {
        let ([m, n, k], [a, b]) = (self.size, self.transposed.map(|is| if is { 'T' } else { 'N' }));
        format!("{group} {m}x{n}x{k} {a}{b}")
    }
}

/// Room for the operands of every case.
struct Race<T> {
    cublas: Cublas,
    a: Buffer<T>,
    b: Buffer<T>,
    ours: Buffer<T>,
    peers: Buffer<T>,
}

impl<T: Number> Race<T> {
    fn new(bench: &Bench, len: usize) -> Result<Self> {
        let (ours, peers) = (bench.stream.zeros(len)?, bench.stream.zeros(len)?);
        let (a, b) = (random(bench, "a", len)?, random(bench, "b", len)?);
        Ok(Self { cublas: Cublas::on(&bench.stream)?, a, b, ours, peers })
    }

    fn multiply(&mut self, stream: &Stream, case: Case) -> Result<()> {
        let Case { size: [m, n, k], transposed, count } = case;
        let factor = |memory, rows, columns, is_transposed| match is_transposed {
            true => Batch::row_major(memory, [count, rows, columns]),
            false => Batch::column_major(memory, [count, rows, columns]),
        };
        let a = factor(&self.a[..count * m * k], m, k, transposed[0])?;
        let b = factor(&self.b[..count * k * n], k, n, transposed[1])?;
        let c = BatchMut::column_major(&mut self.ours[..count * m * n], [count, m, n])?;
        Ok(gemm_batched(stream, T::one(), a, b, T::zero(), c)?)
    }

    /// Checks our product against cuBLAS's, and gives the call that makes that.
    fn checked_peer(
        &mut self,
        stream: &Stream,
        case: Case,
    ) -> Result<impl Fn(&Stream) -> Result<()> + use<T>> {
        let Case { size: [m, n, k], transposed: [ta, tb], count } = case;
        let [one, zero] =
            Box::leak(Box::new([T::one(), T::zero()])).each_ref().map(|value| word(value));
        let [a, b, c] = [&self.a, &self.b, &self.peers].map(|buffer| word(buffer.as_ptr()));
        let (lda, ldb, ta, tb) =
            (if ta { k } else { m }, if tb { n } else { k }, ta.into(), tb.into());
        // SAFETY: these are the functions' arguments, and the buffers are large enough.
        let peer = unsafe {
            let (name, arguments): (_, &[_]) = match count {
                1 => ("gemm_v2", &[ta, tb, m, n, k, one, a, lda, b, ldb, zero, c, m]),
                _ => (
                    "gemmStridedBatched",
                    &[ta, tb, m, n, k, one, a, lda, m * k, b, ldb, k * n, zero, c, m, m * n, count],
                ),
            };
            self.cublas.call(&format!("cublas{}{name}", T::LETTER), arguments)?
        };
        peer(stream)?;
        self.multiply(stream, case)?;
        stream.synchronize()?;
        compare(&case.name("gemm"), &self.ours[..count * m * n], &self.peers[..count * m * n])?;
        Ok(peer)
    }

    fn run(&mut self, bench: &mut Bench, group: &str, case: Case) -> Result<()> {
        let peer = self.checked_peer(&bench.stream, case)?;
        bench.time(case.name(group), |stream| self.multiply(stream, case), "cuBLAS", peer)
    }
}

/// Sizes whose three lengths the seed picks.
fn oblongs(bench: &Bench, purpose: &str, [low, high]: [usize; 2], count: usize) -> Vec<[usize; 3]> {
    let mut picks = bench.picks(purpose, low..=high);
    (0..count).map(|_| [(); 3].map(|()| picks.next().expect("they never end"))).collect()
}

fn transposes() -> impl Iterator<Item = [bool; 2]> {
    [[false, false], [true, false], [false, true], [true, true]].into_iter().cycle()
}

pub fn large(bench: &mut Bench) -> Result<()> {
    let mut race = Race::<f32>::new(bench, LARGE[1] * LARGE[1])?;
    for n in bench.sizes("square", LARGE[0]..=LARGE[1]) {
        transposes().take(4).try_for_each(|t| race.run(bench, "square", Case::one([n; 3], t)))?;
    }
    let fixed = [[2048, 8192, 4096], [8192, 2048, 2048], [4096, 4096, 8192], [4097, 2049, 8191]];
    let sizes = fixed.into_iter().chain(oblongs(bench, "oblong", LARGE, fixed.len()));
    sizes.zip(transposes()).try_for_each(|(size, t)| race.run(bench, "oblong", Case::one(size, t)))
}

pub fn fused(bench: &mut Bench) -> Result<()> {
    let Race { cublas, a, b, mut ours, peers } = Race::<f32>::new(bench, LARGE[1] * LARGE[1])?;
    let bias = random::<f32>(bench, "bias", LARGE[1])?;
    let fixed = [[2048; 3], [4096; 3], [8192; 3]];
    for size @ [m, n, k] in fixed.into_iter().chain(oblongs(bench, "fused", LARGE, fixed.len())) {
        let [pa, pb, pc] = [&a, &b, &peers].map(|buffer| word(buffer.as_ptr()));
        // SAFETY: these are the functions' arguments, and a cuBLAS handle holds one of cuBLASLt.
        let peer = unsafe {
            let plan = cublas.bind("plan_fused", &[m, n, k, word(bias.as_ptr())])?();
            ensure!(plan != 0, "cuBLASLt has no algorithm for {size:?}");
            cublas.call("run_fused", &[plan, pa, pb, pc, word(bench.stream.as_raw())])?
        };
        let (a, b) = (
            Matrix::column_major(&a[..m * k], [m, k])?,
            Matrix::column_major(&b[..k * n], [k, n])?,
        );
        let layer = |stream: &Stream, c: &mut Slice<f32>| -> Result<()> {
            let relu =
                hip::func!([bias] |row: usize, _column: usize, x: f32| (x + bias[row]).max(0.0));
            Ok(gemm_fused(stream, 1.0, a, b, 0.0, MatrixMut::column_major(c, [m, n])?, relu)?)
        };
        let (case, c) = (Case::one(size, [false; 2]).name("bias_relu"), &mut ours[..m * n]);
        peer(&bench.stream)?;
        layer(&bench.stream, c)?;
        compare(&case, c, &peers[..m * n])?;
        bench.time(case, |stream| layer(stream, c), "cuBLASLt", peer)?;
    }
    Ok(())
}

/// Hands each batched case to `time`.
fn batches<T: Number>(
    bench: &mut Bench,
    time: impl Fn(&mut Race<T>, &mut Bench, &str, Case) -> Result<()>,
) -> Result<()> {
    let mut race = Race::<T>::new(bench, BATCH_BYTES / size_of::<T>())?;
    let squares =
        bench.sizes_among("square", &SMALL).into_iter().map(|n| ("square", [n; 3], [false; 2]));
    let fixed = [[32, 4, 8], [3, 24, 16], [12, 2, 32]];
    let sizes = fixed.into_iter().chain(oblongs(bench, "oblong", [2, 33], fixed.len()));
    for (group, size, transposed) in
        squares.chain(sizes.zip(transposes()).map(|(size, t)| ("oblong", size, t)))
    {
        let [m, n, k] = size;
        let count = BATCH_BYTES / size_of::<T>() / (m * k + k * n + m * n);
        time(&mut race, bench, &format!("{group}_{}", T::NAME), Case { size, transposed, count })?;
    }
    Ok(())
}

pub fn batched(bench: &mut Bench) -> Result<()> {
    batches::<f32>(bench, Race::run)?;
    batches::<f64>(bench, Race::run)
}

/// The same cases, beside a copy that moves as many bytes as they must.
pub fn batched_floor(bench: &mut Bench) -> Result<()> {
    fn time<T: Number>(
        race: &mut Race<T>,
        bench: &mut Bench,
        group: &str,
        case: Case,
    ) -> Result<()> {
        drop(race.checked_peer(&bench.stream, case)?);
        let len = BATCH_BYTES / 2 / size_of::<T>();
        let (mut to, mut from) = (bench.stream.unspecified(len)?, bench.stream.unspecified(len)?);
        bench.stream.copy(&mut from, &race.a[..len])?;
        let copy = |stream: &Stream| Ok(stream.copy(&mut to, &from)?);
        bench.time(case.name(group), |stream| race.multiply(stream, case), "copy", copy)
    }
    batches::<f32>(bench, time)?;
    batches::<f64>(bench, time)
}

pub fn skinny(bench: &mut Bench) -> Result<()> {
    fn run<T: Number>(bench: &mut Bench) -> Result<()> {
        let mut race = Race::<T>::new(bench, ROWS[1] * 32)?;
        let widths = bench.sizes_among("columns", &SMALL);
        let mut heights = bench.picks("rows", ROWS[0]..=ROWS[1]);
        for (index, n) in widths.into_iter().enumerate() {
            let rows =
                if SMALL.contains(&n) { ROWS[1] } else { heights.next().expect("they never end") };
            // The tall matrices are row-major and column-major in turns.
            let (product, gram) = match index % 2 {
                0 => (Case::one([n, rows, n], [false; 2]), Case::one([n, n, rows], [false, true])),
                _ => (Case::one([rows, n, n], [false; 2]), Case::one([n, n, rows], [true, false])),
            };
            race.run(bench, &format!("ab_{}", T::NAME), product)?;
            race.run(bench, &format!("atb_{}", T::NAME), gram)?;
        }
        Ok(())
    }
    run::<f32>(bench)?;
    run::<f64>(bench)
}
