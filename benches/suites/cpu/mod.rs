//! Kernels with no barrier on the CPU, beside the same loops under rayon.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use fastrand::Rng;
use hip::Launch;
use hip::prelude::*;
use rayon::prelude::*;

use crate::bench::Bench;

const LENGTHS: RangeInclusive<usize> = 1 << 14..=1 << 25;
const SIDES: RangeInclusive<usize> = 128..=4096;
/// What a case's name ends with, and its blocks.
const BLOCKS_2D: [(&str, (usize, usize)); 2] = [("", (64, 1)), ("_16x16", (16, 16))];

#[hip::kernel]
fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y += a * x[i];
    }
}

/// Thirty-two steps of the logistic map.
#[inline(always)]
fn logistic(mut x: f32) -> f32 {
    for _ in 0..32 {
        x = 3.7 * x * (1.0 - x);
    }
    x
}

#[hip::kernel]
fn map(x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y = logistic(x[i]);
    }
}

/// Five points around `[y + 1, x + 1]`.
#[inline(always)]
fn smooth(u: Array<f32, 2>, [y, x]: [usize; 2]) -> f32 {
    let around = u[[y, x + 1]] + u[[y + 1, x]] + u[[y + 1, x + 2]] + u[[y + 2, x + 1]];
    0.6 * u[[y + 1, x + 1]] + 0.1 * around
}

#[hip::kernel]
fn stencil(u: &[f32], out: Disjoint2d<f32>) {
    let u = Array::new(u, out.shape().map(|side| side + 2));
    for (at, out) in out {
        *out = smooth(u, at);
    }
}

#[hip::kernel]
fn outer(u: &[f32], out: Disjoint2d<f32>) {
    for ([y, x], out) in out {
        *out += u[y] * u[x];
    }
}

pub fn run(bench: &mut Bench) -> Result<()> {
    for n in bench.sizes("saxpy", LENGTHS) {
        let peer =
            |x: &[f32], y: &mut [f32]| y.par_iter_mut().zip(x).for_each(|(y, x)| *y += 2.5 * x);
        race(bench, format!("saxpy {n}"), [n, n], n.into(), |x, y| saxpy(2.5, x, y), peer)?;
    }
    for n in bench.sizes("map", LENGTHS) {
        let peer = |x: &[f32], y: &mut [f32]| {
            y.par_iter_mut().zip(x).for_each(
                #[inline(always)]
                |(y, &x)| *y = logistic(x),
            )
        };
        race(bench, format!("map {n}"), [n, n], n.into(), map, peer)?;
    }
    BLOCKS_2D.into_iter().try_for_each(|(suffix, block)| run_2d(bench, suffix, block))
}

fn run_2d(bench: &mut Bench, suffix: &str, block: (usize, usize)) -> Result<()> {
    for n in bench.sizes(&format!("stencil{suffix}"), SIDES) {
        let peer = |u: &[f32], out: &mut [f32]| {
            let u = Array::new(u, [n + 2; 2]);
            each_of_matrix(
                out,
                n,
                #[inline(always)]
                move |at, out| *out = smooth(u, at),
            );
        };
        let (lengths, shape) = ([(n + 2).pow(2), n * n], Shape::covering((n, n), block));
        race(
            bench,
            format!("stencil{suffix} {n}"),
            lengths,
            shape,
            |u, out| stencil(u, out.rows_mut(n)),
            peer,
        )?;
    }
    for n in bench.sizes(&format!("outer{suffix}"), SIDES) {
        let peer = |u: &[f32], out: &mut [f32]| {
            each_of_matrix(out, n, move |[y, x], out| *out += u[y] * u[x])
        };
        let shape = Shape::covering((n, n), block);
        race(
            bench,
            format!("outer{suffix} {n}"),
            [n, n * n],
            shape,
            |u, out| outer(u, out.rows_mut(n)),
            peer,
        )?;
    }
    Ok(())
}

/// Rows in parallel, and a plain loop along each.
fn each_of_matrix(matrix: &mut [f32], width: usize, visit: impl Fn([usize; 2], &mut f32) + Sync) {
    matrix.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
        row.iter_mut().enumerate().for_each(
            #[inline(always)]
            |(x, element)| visit([y, x], element),
        );
    });
}

/// Makes sure that both sides give the same bits, and times them.
fn race(
    bench: &mut Bench,
    case: String,
    [inputs, outputs]: [usize; 2],
    shape: Shape,
    ours: impl for<'a> Fn(&'a Slice<f32>, &'a mut Slice<f32>) -> Launch<'a>,
    peer: impl Fn(&[f32], &mut [f32]),
) -> Result<()> {
    let (x, mut y) = (bench.random("x", inputs, Rng::f32)?, bench.random("y", outputs, Rng::f32)?);
    let (peer_x, mut peer_y) = (x.to_vec()?, y.to_vec()?);
    ours(&x, &mut y).launch(&bench.stream, shape)?;
    peer(&peer_x, &mut peer_y);
    ensure!(y.to_vec()? == peer_y, "{case} differs from rayon's result");
    let peer = |_: &Stream| {
        peer(&peer_x, &mut peer_y);
        Ok(())
    };
    bench.time(case, |stream| Ok(ours(&x, &mut y).launch(stream, shape)?), "rayon", peer)
}
