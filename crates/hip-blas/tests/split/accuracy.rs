use std::thread;

use fastrand::Rng;
use hip::prelude::*;
use hip_blas::{Blas, Engine, Matrix, MatrixMut, Precision, gemm};

use crate::{hopper, multiply};

/// The smallest that is split by default.
const SIZE: [usize; 3] = [2048, 2048, 512];

type Draw = fn(&mut Rng) -> f32;

fn normal(rng: &mut Rng) -> f32 {
    (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (std::f32::consts::TAU * rng.f32()).cos()
}

fn signed(rng: &mut Rng, value: f32) -> f32 {
    if rng.bool() { value } else { -value }
}

fn wide(rng: &mut Rng) -> f32 {
    (1.0 + rng.f32()) * 2f32.powi(rng.i32(-40..40))
}

#[rustfmt::skip]
const INPUTS: [(&str, Draw); 8] = [
    ("normal", normal),
    ("positive", |rng| rng.f32()),
    ("cancelling", |rng| { let value = 1.0 + rng.f32() / 1024.0; signed(rng, value) }),
    ("wide", |rng| { let value = wide(rng); signed(rng, value) }),
    ("wide and positive", wide),
    ("as wide as is split", |rng| (1.0 + rng.f32()) * 2f32.powi(rng.i32(-12..12))),
    ("subnormal products", |rng| normal(rng) * 1e-21),
    ("some subnormal", |rng| normal(rng) * if rng.u8(..) == 0 { 1e-40 } else { 1.0 }),
];

fn factors([m, n, k]: [usize; 3], draw: Draw) -> [Vec<f32>; 2] {
    let mut rng = Rng::with_seed(1);
    [m * k, k * n].map(|len| (0..len).map(|_| draw(&mut rng)).collect())
}

fn sgemm(stream: &Stream) -> Blas<'_> {
    Blas::on(stream).engine(Engine::Vendor).precision(Precision::Plain)
}

/// The largest and the root-mean-square error of the default, over those of SGEMM.
fn error_ratios(size: [usize; 3], draw: Draw) -> [f64; 2] {
    let (stream, [a, b]) = (&crate::common::stream(), &factors(size, draw));
    let [exact, scale] = [|x| x, f64::abs].map(|f: fn(f64) -> f64| {
        let [a, b] = [a, b].map(|x| x.iter().map(|&x| f(x.into())).collect::<Vec<_>>());
        multiply(stream, sgemm(stream), size, &a, &b)
    });
    let [ours, peer] = [Blas::on(stream), sgemm(stream)].map(|on| {
        let c = multiply(stream, on, size, a, b);
        let errors = (0..c.len()).map(|i| ((f64::from(c[i]) - exact[i]) / scale[i]).abs());
        errors
            .fold([0.0_f64; 2], |[most, squares], error| [most.max(error), squares + error * error])
    });
    [ours[0] / peer[0], (ours[1] / peer[1]).sqrt()]
}

#[test]
fn the_default_is_as_accurate_as_sgemm() {
    let Some(_) = hopper() else { return };
    let sizes = [SIZE, [2048, 2048, 8], [2048; 3], [2051, 2177, 4001], [2200, 2100, 7000]];
    let mut worst = 0.0_f64;
    for size in sizes {
        let ratios = thread::scope(|scope| {
            INPUTS
                .map(|(_, draw)| scope.spawn(move || error_ratios(size, draw)))
                .map(|job| job.join().unwrap())
        });
        for ((name, _), [most, typical]) in INPUTS.iter().zip(ratios) {
            println!("{size:?} {name}: {most:.2} at most, {typical:.2} in the mean");
            assert!(typical.is_finite());
            worst = worst.max(most).max(typical);
        }
    }
    assert!(worst <= 1.1, "{worst}");
}

#[test]
fn a_product_with_a_permutation_is_exact() {
    let Some(stream) = hopper() else { return };
    let n = SIZE[0];
    let mut order: Vec<_> = (0..n).collect();
    Rng::with_seed(1).shuffle(&mut order);
    let permutation: Vec<_> = (0..n * n).map(|i| f32::from(order[i / n] == i % n)).collect();
    for (name, draw) in INPUTS {
        let [x, _] = factors([n, 0, n], draw);
        let rows = multiply(&stream, Blas::on(&stream), [n; 3], &permutation, &x);
        assert!((0..n * n).all(|i| rows[i] == x[order[i / n] * n + i % n]), "{name}");
        let columns = multiply(&stream, Blas::on(&stream), [n; 3], &x, &permutation);
        assert!((0..n * n).all(|i| columns[i / n * n + order[i % n]] == x[i]), "{name}");
    }
}

#[test]
fn infinities_and_nans_come_out_where_sgemm_puts_them() {
    let Some(stream) = hopper() else { return };
    let kind = |x: &f32| (x.is_nan(), *x == f32::INFINITY, *x == f32::NEG_INFINITY);
    for special in [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MAX] {
        let [mut a, mut b] = factors(SIZE, normal);
        (a[5000], b[77_777]) = (special, special);
        let [ours, peer] =
            [Blas::on(&stream), sgemm(&stream)].map(|on| multiply(&stream, on, SIZE, &a, &b));
        assert!(ours.iter().map(kind).eq(peer.iter().map(kind)), "{special}");
        assert!(ours.iter().any(|x| !x.is_finite()));
    }
}

/// Small integers make every sum exact. The sizes cross the edges of tiles, chunks, rounds and blocks.
#[test]
fn each_layout_and_scaling_is_exact_and_touches_only_its_output() {
    let Some(stream) = hopper() else { return };
    let mut rng = Rng::with_seed(1);
    let sizes = [
        [128, 128, 512],
        [129, 383, 577],
        [1500, 1601, 700],
        [8200, 130, 513],
        [130, 8300, 520],
        [200, 300, 8333],
    ];
    for (index, [m, n, k]) in sizes.into_iter().cycle().take(16).enumerate() {
        let mut padded = |bit: usize, [rows, columns]: [usize; 2]| {
            let strides = if index >> bit & 1 == 0 { [columns + 3, 1] } else { [1, rows + 3] };
            let values: Vec<_> =
                (0..(rows + 3) * (columns + 3)).map(|_| f32::from(rng.i8(-4..5))).collect();
            (values, strides)
        };
        let (a, b, c) = (padded(0, [m, k]), padded(1, [k, n]), padded(2, [m, n]));
        let (alpha, beta) = [(1.0, 0.0), (-2.0, 3.0), (0.0, 1.0)][index % 3];
        let [ours, peer] = [Blas::on(&stream).engine(Engine::Own), sgemm(&stream)].map(|on| {
            let [x, y, mut z] = [&a.0, &b.0, &c.0].map(|values| stream.upload(values).unwrap());
            let (x, y) = (
                Matrix::strided(&x, [m, k], a.1).unwrap(),
                Matrix::strided(&y, [k, n], b.1).unwrap(),
            );
            gemm(on, alpha, x, y, beta, MatrixMut::strided(&mut z, [m, n], c.1).unwrap()).unwrap();
            z.to_vec().unwrap()
        });
        assert!(ours == peer, "case {index}");
    }
}

#[test]
fn a_product_gives_the_same_bits_each_time_and_in_a_graph() {
    let Some(stream) = hopper() else { return };
    let size @ [m, n, k] = [2200, 2100, 1500];
    let [a, b] = factors(size, normal);
    let first = multiply(&stream, Blas::on(&stream), size, &a, &b);
    let (a, b, mut c) =
        (stream.upload(&a).unwrap(), stream.upload(&b).unwrap(), stream.zeros(m * n).unwrap());
    let record = |stream: &Stream| {
        let (a, b) = (Matrix::row_major(&a, [m, k])?, Matrix::row_major(&b, [k, n])?);
        gemm(stream, 1.0, a, b, 0.0, MatrixMut::row_major(&mut c, [m, n])?)
    };
    let mut graph = stream.capture(record).unwrap();
    for _ in 0..3 {
        graph.launch(&stream).unwrap();
        assert!(c.to_vec().unwrap() == first);
    }
}
