//! STREAM's operations on each element, and saxpy. Its dot product is among the reductions.

use anyhow::Result;
use fastrand::Rng;
use hip::prelude::*;

use super::race::{Grid, Race};
use crate::cuda::Word;

#[hip::kernel]
fn copy(a: &[f32], c: Disjoint<f32>) {
    c.for_each(|(i, c)| *c = a[i]);
}

#[hip::kernel]
fn scale(s: f32, a: &[f32], c: Disjoint<f32>) {
    c.for_each(|(i, c)| *c = s * a[i]);
}

#[hip::kernel]
fn add(a: &[f32], b: &[f32], c: Disjoint<f32>) {
    c.for_each(|(i, c)| *c = a[i] + b[i]);
}

#[hip::kernel]
fn triad(s: f32, a: &[f32], b: &[f32], c: Disjoint<f32>) {
    c.for_each(|(i, c)| *c = a[i] + s * b[i]);
}

#[hip::kernel]
fn saxpy(a: f32, x: &[f32], y: Disjoint<f32>) {
    for (i, y) in y {
        *y += a * x[i];
    }
}

const FACTOR: f32 = 0.4;

type Call = for<'a> fn(&'a Slice<f32>, &'a Slice<f32>, &'a mut Slice<f32>) -> hip::Launch<'a>;

pub fn run(race: &mut Race) -> Result<()> {
    let operations: [(_, Call); _] = [
        ("copy", |a, _, c| copy(a, c)),
        ("scale", |a, _, c| scale(FACTOR, a, c)),
        ("add", |a, b, c| add(a, b, c)),
        ("triad", |a, b, c| triad(FACTOR, a, b, c)),
        ("saxpy", |x, _, y| saxpy(FACTOR, x, y)),
    ];
    for (name, call) in operations {
        for (n, case) in race.sizes(name, include_str!("stream.cu"), 1000, 1 << 20..=1 << 26)? {
            let (a, b) = (race.random("a", n, Rng::f32)?, race.random("b", n, Rng::f32)?);
            let grid = Grid::covering(n, 256);
            race.run(
                case,
                &b,
                |stream, c| grid.launch(stream, call(&a, &b, c)),
                |stream, c, twin| {
                    twin.launch(
                        stream,
                        grid,
                        [n.word(), a.word(), b.word(), c.word(), FACTOR.word()],
                    )
                },
            )?;
        }
    }
    Ok(())
}
