//! Convolutions, filters with a closure, and a block's transform in a kernel of the user's.

#[path = "../../../tests/common/mod.rs"]
mod common;

use std::f64::consts::TAU;

use common::{panic_of, stream};
use hip::prelude::*;
use hip::{Error, Platform};
use hip_fft::block::{Fft, Layout, Pair, THREADS};
use hip_fft::{Complex32, Complex64, Convolution, Engine, Filter, Sample};

trait Number: Sample {
    const TOLERANCE: f64 = if size_of::<Self::Real>() == 4 { 1e-6 } else { 1e-14 };
    fn of(value: Complex64) -> Self;
    fn widen(self) -> Complex64;
}

macro_rules! numbers {
    ($($number:ty, $of:expr, $widen:expr;)*) => {$(
        impl Number for $number {
            fn of(value: Complex64) -> Self {
                $of(value)
            }

            fn widen(self) -> Complex64 {
                $widen(self)
            }
        }
    )*};
}

numbers! {
    f32, |z: Complex64| z.re as f32, |x| f64::from(x).into();
    f64, |z: Complex64| z.re, Complex64::from;
    Complex32, |z: Complex64| Complex32::new(z.re as f32, z.im as f32), |z: Self| Complex64::new(z.re.into(), z.im.into());
    Complex64, |z| z, |z| z;
}

fn random<S: Number>(seed: u64, len: usize) -> Vec<S> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| S::of(Complex64::new(rng.f64() - 0.5, rng.f64() - 0.5))).collect()
}

fn engines(stream: &Stream) -> [Engine; 2] {
    [
        Engine::Own,
        if stream.device().platform() == Platform::Cpu { Engine::Cpu } else { Engine::Vendor },
    ]
}

/// Compares some hundred values, with the first and the last, against `exact`.
fn check<S: Number>(case: &str, values: &[S], exact: impl Fn(usize) -> Complex64) {
    let places = (0..values.len()).step_by((values.len() / 100) | 1).chain([values.len() - 1]);
    let terms = places.map(|i| (exact(i), values[i].widen()));
    let sums = terms.fold([0.0; 2], |[errors, sizes], (exact, value)| {
        [errors + (value - exact).norm_sqr(), sizes + exact.norm_sqr()]
    });
    let error = (sums[0] / sums[1]).sqrt();
    assert!(error < S::TOLERANCE, "{case}: {error:e}");
}

/// With no `filter_len` it is circular.
fn convolve<S: Number>(len: usize, filter_len: Option<usize>, batch: usize) {
    let stream = stream();
    let (x, filter) = (random::<S>(1, len * batch), random::<S>(2, filter_len.unwrap_or(len)));
    let (signals, taps) = (stream.upload(&x).unwrap(), stream.upload(&filter).unwrap());
    for engine in engines(&stream) {
        let convolution = match filter_len {
            None => Convolution::circular((&stream, engine), &taps, batch).unwrap(),
            Some(_) => Convolution::linear((&stream, engine), &taps, len, batch).unwrap(),
        };
        let result_len = convolution.result_len();
        let mut results = stream.zeros(result_len * batch + 1).unwrap();
        convolution.apply(&stream, &signals, &mut results[..result_len * batch]).unwrap();
        let mut results = results.to_vec().unwrap();
        assert_eq!(results.pop().map(S::widen), Some(0.0.into()));
        check(&format!("{engine:?}, {len}, {filter_len:?}"), &results, |i| {
            let (signal, n) = (&x[i / result_len * len..][..len], i % result_len);
            let tap = |m: usize| {
                if filter_len.is_some() { n.checked_sub(m) } else { Some((n + len - m) % len) }
            };
            (0..len).filter_map(|m| Some(signal[m].widen() * filter.get(tap(m)?)?.widen())).sum()
        });
    }
}

#[test]
fn a_circular_convolution_agrees_with_the_definition() {
    convolve::<Complex32>(1, None, 2);
    convolve::<Complex32>(256, None, 17);
    convolve::<f32>(100, None, 3);
    convolve::<f64>(768, None, 6);
    convolve::<Complex64>(331, None, 2);
}

#[test]
fn a_linear_convolution_agrees_with_the_definition() {
    convolve::<f32>(1, Some(1), 1);
    convolve::<f32>(256, Some(1), 2);
    convolve::<f64>(5, Some(300), 9);
    convolve::<Complex32>(1000, Some(31), 4);
}

#[test]
fn long_convolutions_agree_with_the_definition() {
    convolve::<Complex32>(8192, None, 2);
    convolve::<Complex64>(2500, None, 1);
    convolve::<f32>(9000, Some(100), 2);
}

#[test]
fn bad_sizes_are_refused_with_their_values() {
    let stream = stream();
    let (filter, mut short) = (stream.zeros::<f32>(4).unwrap(), stream.zeros(7).unwrap());
    for (len, batch) in [(0, 1), (1, 0)] {
        assert!(matches!(
            Convolution::linear(&stream, &filter, len, batch),
            Err(Error::InvalidArgument { .. })
        ));
    }
    assert!(matches!(
        Convolution::circular(&stream, &filter[..0], 1),
        Err(Error::InvalidArgument { .. })
    ));
    assert!(matches!(
        Convolution::linear(&stream, &filter, usize::MAX, 2),
        Err(Error::OutOfMemory { .. })
    ));
    let convolution = Convolution::circular(&stream, &filter, 2).unwrap();
    let error = convolution.apply(&stream, &stream.zeros(8).unwrap(), &mut short).unwrap_err();
    assert_eq!(error.to_string(), "`results` has 7 elements, but must have 8");
}

/// A phase that grows with the frequency delays each signal, here by its number in the batch.
#[test]
fn a_closure_sees_each_bin_at_its_frequency_and_its_panic_is_the_results_error() {
    let stream = stream();
    for (len, engine) in
        [768, 100].into_iter().flat_map(|len| engines(&stream).map(|engine| (len, engine)))
    {
        let x = random::<Complex32>(3, 7 * len);
        let phases: Vec<_> =
            (0..len).map(|k| Complex32::of(Complex64::cis(-TAU * k as f64 / len as f64))).collect();
        let (signals, mut results) = (stream.upload(&x).unwrap(), stream.zeros(x.len()).unwrap());
        let filter = Filter::new((&stream, engine), [len], 7).unwrap();
        let mut delay = |phases: &Slice<Complex32>| {
            let delay = hip::func!([phases] move |signal: usize, k: usize, bin: Complex32| bin * phases[signal * k % len]);
            filter.apply(&stream, &signals, delay, &mut results).and_then(|()| results.to_vec())
        };
        let phases = stream.upload(&phases).unwrap();
        panic_of(delay(&phases[..9]));
        let delayed = delay(&phases).unwrap();
        check(&format!("{engine:?}, {len}"), &delayed, |i| {
            x[i / len * len + (i % len + len - i / len) % len].widen()
        });
    }
}

#[test]
fn a_filter_that_is_made_in_a_capture_needs_no_replay() -> hip::Result<()> {
    let (stream, mut filter) = (Device::cpu().stream()?, None);
    let _graph = stream.capture(|stream| {
        Filter::new((stream, Engine::Own), [256], 1).map(|made| filter = Some(made))
    })?;
    let x = random::<Complex32>(5, 256);
    let (signals, mut results) = (stream.upload(&x)?, stream.zeros(x.len())?);
    let keep = hip::func!(|_signal: usize, _frequency: usize, bin: Complex32| bin);
    filter.unwrap().apply(&stream, &signals, keep, &mut results)?;
    check("unchanged", &results.to_vec()?, |i| x[i].widen());
    Ok(())
}

#[hip::kernel(max_threads = THREADS)]
fn there_and_back(
    layout: Layout,
    twiddles: &[Pair<f32>],
    x: &[Complex32],
    spectra: Scatter<Complex32>,
    y: Scatter<Complex32>,
) {
    let (fft, len) =
        (Fft::<f32>::new(layout, layout.signals(), twiddles, shared!([Pair<f32>])), layout.len());
    fft.forward(
        |at| x[at.signal * len + at.index],
        |bin, value| spectra[bin.signal * len + bin.frequency].set(value),
    );
    fft.inverse(
        |bin| spectra[bin.signal * len + bin.frequency].get(),
        |at, value| y[at.signal * len + at.index].set(value),
    );
}

#[test]
fn a_kernel_can_transform_within_its_block() {
    let (stream, len) = (stream(), 1280);
    let plan = hip_fft::block::Plan::<f32>::new(&stream, len).unwrap();
    let x = random::<Complex32>(4, plan.layout().signals() * len);
    let [mut spectra, mut y] = [(); 2].map(|()| stream.zeros(x.len()).unwrap());
    let signals = stream.upload(&x).unwrap();
    there_and_back(plan.layout(), plan.twiddles(), &signals, &mut spectra, &mut y)
        .launch(&stream, plan.shape(1))
        .unwrap();
    check("forward", &spectra.to_vec().unwrap(), |i| {
        let root = |n: usize| Complex64::cis(-TAU * (i % len * n % len) as f64 / len as f64);
        (0..len).map(|n| x[i / len * len + n].widen() * root(n)).sum()
    });
    check("inverse", &y.to_vec().unwrap(), |i| x[i].widen() * len as f64);
    assert!(
        hip_fft::block::Plan::<f32>::new(&stream, 1000).unwrap_err().to_string().contains("1024")
    );
}
