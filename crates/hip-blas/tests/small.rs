//! Our kernels for batches of small products and for tall, wide and deep ones, against plain loops.
//!
//! The elements are small integers, so every sum is exact in any order.

use fastrand::Rng;
use hip::prelude::*;
use hip::{DevicePtr, Result};
use hip_blas::{Blas, Engine, Factor, Multiplies, Op, Scalar, raw};
use num_traits::Float;

/// Both sides of each vector, each tile and the choice between tiles, and the longest short side.
const SIDES: [usize; 12] = [1, 2, 3, 4, 5, 6, 8, 9, 16, 17, 31, 32];
/// Both sides of one piece and of two.
const LENGTHS: [usize; 6] = [33, 63, 64, 65, 129, 700];
/// What lies around and between the matrices of `c`.
const GUARD: f32 = 77.0;

trait Real: Scalar + Multiplies + Float + From<f32> {}

impl<T: Scalar + Multiplies + Float + From<f32>> Real for T {}

/// How the matrices of a batch follow each other.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Spacing {
    Even,
    Gaps,
    /// One factor has a stride of zero.
    Repeated,
    Listed,
}

/// A batch on the host, at any alignment and with any padding.
struct Matrices<T> {
    elements: Vec<T>,
    first: usize,
    leading: usize,
    stride: usize,
    op: Op,
}

impl<T: Real> Matrices<T> {
    /// `around` fills the rest, and `draw` the matrices.
    fn new(
        rng: &mut Rng,
        op: Op,
        [count, rows, columns]: [usize; 3],
        gap: Option<usize>,
        around: f32,
        draw: fn(&mut Rng) -> f32,
    ) -> Self {
        let (len, lines) = if op == Op::None { (rows, columns) } else { (columns, rows) };
        let (first, leading) = (rng.usize(1..=4), len + rng.usize(0..=1) * rng.usize(1..=3));
        let stride = gap.map_or(0, |gap| leading * lines + gap);
        let elements = vec![around.into(); first + count * stride + leading * lines + 4];
        let mut matrices = Self { elements, first, leading, stride, op };
        for position in positions([count, rows, columns]) {
            *matrices.at(position) = draw(rng).into();
        }
        matrices
    }

    fn at(&mut self, [matrix, row, column]: [usize; 3]) -> &mut T {
        let (offset, line) = if self.op == Op::None { (row, column) } else { (column, row) };
        &mut self.elements[self.first + matrix * self.stride + line * self.leading + offset]
    }
}

fn positions([count, rows, columns]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..count * rows * columns).map(move |i| [i / rows / columns, i % rows, i / rows % columns])
}

/// Makes one product, with the transposes, layouts and factors that `rng` picks.
fn check<T: Real>(
    stream: &Stream,
    rng: &mut Rng,
    [m, n, k, count]: [usize; 4],
    spacing: Spacing,
) -> Result<()> {
    let ops = [(); 2].map(|()| [Op::None, Op::None, Op::Transpose, Op::Adjoint][rng.usize(..4)]);
    let (alpha, beta) =
        [(1.0, 0.0), (-2.0, 0.0), (1.0, 1.0), (3.0, -2.0), (0.0, 2.0), (0.0, 0.0)][rng.usize(..6)];
    let mut gaps =
        [(); 3].map(|()| Some(if spacing == Spacing::Gaps { rng.usize(1..9) } else { 0 }));
    if spacing == Spacing::Repeated {
        gaps[rng.usize(..2)] = None;
    }
    // What a factor of zero multiplies must not matter.
    let draw = |factor: f32| -> fn(&mut Rng) -> f32 {
        if factor == 0.0 { |_| f32::NAN } else { |rng| rng.i8(-4..=4).into() }
    };
    let mut a = Matrices::<T>::new(rng, ops[0], [count, m, k], gaps[0], f32::NAN, draw(alpha));
    let mut b = Matrices::<T>::new(rng, ops[1], [count, k, n], gaps[1], f32::NAN, draw(alpha));
    let mut c = Matrices::<T>::new(rng, Op::None, [count, m, n], gaps[2], GUARD, draw(beta));
    let (alpha, beta): (T, T) = (alpha.into(), beta.into());

    let buffers =
        [stream.upload(&a.elements)?, stream.upload(&b.elements)?, stream.upload(&c.elements)?];
    let start = |side: usize, matrix: usize| {
        let Matrices { first, stride, .. } = [&a, &b, &c][side];
        buffers[side].as_ptr().wrapping_add(first + matrix * stride)
    };
    let on_device = stream.upload(&[alpha, beta])?;
    let [x, y] = match rng.bool() {
        true => [alpha, beta].map(Factor::Host),
        false => [0, 1].map(|i| Factor::Device(DevicePtr::new(on_device[i..].as_ptr()))),
    };
    let list = |side| (0..count).rev().map(move |matrix| DevicePtr::new(start(side, matrix)));
    let lists = stream.upload(&(0..3).flat_map(list).collect::<Vec<_>>())?;
    let (on, [lda, ldb, ldc]) =
        (Blas::on(stream).engine(Engine::Own), [a.leading, b.leading, c.leading]);
    // SAFETY: the buffers hold these matrices, and outlive the wait.
    unsafe {
        if spacing == Spacing::Listed {
            let [a, b, c] = [0, 1, 2].map(|side| lists[side * count..].as_ptr());
            raw::gemm_batched::<T, T>(
                on, ops[0], ops[1], m, n, k, x, a, lda, b, ldb, y, c, ldc, count,
            )?;
        } else {
            let [left, right, out] = [0, 1, 2].map(|side| start(side, 0));
            raw::gemm_strided_batched(
                on,
                ops[0],
                ops[1],
                m,
                n,
                k,
                x,
                left,
                lda,
                a.stride,
                right,
                ldb,
                b.stride,
                y,
                out.cast_mut(),
                ldc,
                c.stride,
                count,
            )?;
        }
    }
    stream.synchronize()?;

    let scaled = |factor: T, value: T| if factor.is_zero() { factor } else { factor * value };
    for [matrix, row, column] in positions([count, m, n]) {
        let products = (0..k).map(|l| *a.at([matrix, row, l]) * *b.at([matrix, l, column]));
        let sum = products.fold(T::zero(), |sum, product| sum + product);
        let element = c.at([matrix, row, column]);
        *element = scaled(alpha, sum) + scaled(beta, *element);
    }
    let wrong =
        buffers[2].to_vec()?.iter().zip(&c.elements).position(|(got, expected)| got != expected);
    assert_eq!(
        wrong, None,
        "{count} of {m} by {n} by {k}, {spacing:?}, {ops:?}, {alpha:?}, {beta:?}"
    );
    Ok(())
}

/// Checks both types at each size.
fn check_all(seed: u64, cases: impl Fn(&mut Rng) -> Vec<([usize; 4], Spacing)>) -> Result<()> {
    let (stream, mut rng) = (Device::best()?.stream()?, Rng::with_seed(seed));
    for (sizes, spacing) in cases(&mut rng) {
        check::<f32>(&stream, &mut rng, sizes, spacing)?;
        check::<f64>(&stream, &mut rng, sizes, spacing)?;
    }
    Ok(())
}

/// Sizes among which each axis has each short side.
fn short_sides(rng: &mut Rng) -> impl Iterator<Item = [usize; 3]> + use<> {
    let mut axes = [SIDES; 3];
    axes.iter_mut().for_each(|axis| rng.shuffle(axis));
    (0..SIDES.len()).map(move |i| axes.map(|axis| axis[i])).chain([[32; 3]])
}

#[test]
fn batches_are_right_however_they_are_spaced() -> Result<()> {
    check_all(1, |rng| {
        let mut cases = Vec::new();
        for spacing in [Spacing::Even, Spacing::Gaps, Spacing::Repeated, Spacing::Listed] {
            cases.extend(short_sides(rng).map(|[m, n, k]| ([m, n, k, rng.usize(1..=5)], spacing)));
        }
        cases
    })
}

#[test]
fn tall_wide_and_deep_products_are_right() -> Result<()> {
    check_all(2, |rng| {
        let mut cases = Vec::new();
        for axis in 0..3 {
            for ([m, n, k], len) in short_sides(rng).zip(LENGTHS.into_iter().cycle()) {
                let mut sizes = [m, n, k, 1];
                sizes[axis] = len;
                cases.push((sizes, Spacing::Even));
            }
        }
        cases
    })
}

/// Only a product that fills the device has several matrices or strips to a piece, or pieces to a block.
#[test]
fn products_that_fill_the_device_are_right() -> Result<()> {
    let device = Device::best()?;
    if device.platform() == hip::Platform::Amd {
        println!("skipped: AMD may be an emulator, where this takes minutes");
        return Ok(());
    }
    let units = device.multiprocessors();
    check_all(3, |_| {
        let (count, len) = (35 * units + 1, 1100 * units + 3);
        let spacings = [Spacing::Even, Spacing::Gaps, Spacing::Repeated, Spacing::Listed];
        let batches = spacings
            .into_iter()
            .flat_map(|spacing| [([3, 2, 5, 9 * count], spacing), ([7, 13, 6, count], spacing)]);
        let singles =
            [[len, 2, 1], [len, 7, 6], [3, len, 2], [6, len, 9], [2, 3, 11 * len], [9, 6, 4 * len]];
        batches.chain(singles.map(|[m, n, k]| ([m, n, k, 1], Spacing::Even))).collect()
    })
}

#[test]
fn a_long_sum_is_accurate_and_the_same_on_every_run() -> Result<()> {
    let (stream, mut rng, [n, k]) = (Device::best()?.stream()?, Rng::with_seed(4), [6, 50_001]);
    let tall: Vec<f32> = (0..n * k).map(|_| rng.f32()).collect();
    let (a, on) = (stream.upload(&tall)?, Blas::on(&stream).engine(Engine::Own));
    let gram = || {
        let (a, mut c) = (a.as_ptr(), stream.zeros::<f32>(n * n)?);
        // SAFETY: the buffers hold these matrices, and outlive the wait.
        unsafe {
            raw::gemm(
                on,
                Op::Transpose,
                Op::None,
                n,
                n,
                k,
                1.0.into(),
                a,
                k,
                a,
                k,
                0.0.into(),
                c.as_mut_ptr(),
                n,
            )
        }?;
        stream.synchronize()?;
        c.to_vec()
    };
    let first = gram()?;
    assert_eq!(gram()?, first);
    for (index, &got) in first.iter().enumerate() {
        let [left, right] = [index % n, index / n].map(|column| &tall[column * k..][..k]);
        let exact: f64 = left.iter().zip(right).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum();
        let error = (f64::from(got) / exact - 1.0).abs();
        assert!(error < 3.0 * f64::from(f32::EPSILON), "element {index} is off by {error:e}");
    }
    Ok(())
}
