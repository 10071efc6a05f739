//! Fits a smooth curve to noisy samples by kernel ridge regression, solved with conjugate gradients.
//!
//! An iteration keeps its scalars on the device, so it is one graph, and the host only looks now and then.

use hip::prelude::*;
use hip_blas::{MatrixBuffer, axpy, dot_into, nrm2, scal, symv};

const SAMPLES: usize = 400;
/// What the fit pays for the size of its weights.
const RIDGE: f64 = 0.1;

/// Writes `top / bottom` and its negative.
#[hip::kernel]
fn ratios(top: &[f64], bottom: &[f64], signed: Disjoint<f64>) {
    for (i, ratio) in signed {
        *ratio = if i == 0 { 1.0 } else { -1.0 } * top[0] / bottom[0];
    }
}

// `ndarray` is not built for GPUs, so it appears only in a host function.
#[hip::host]
fn main() -> hip::Result<()> {
    use ndarray::{Array1, Array2};

    let places = Array1::linspace(0.0, 10.0, SAMPLES);
    let mut rng = fastrand::Rng::with_seed(1);
    let samples = places.mapv(|place: f64| place.sin() + rng.f64() - 0.5);
    let likeness = Array2::from_shape_fn((SAMPLES, SAMPLES), |(i, j)| {
        (-(places[i] - places[j]).powi(2)).exp()
    });
    let system = &likeness + RIDGE * Array2::eye(SAMPLES);

    let stream = Device::best()?.stream()?;
    let a = MatrixBuffer::from_ndarray(&stream, &system)?;
    let b = samples.to_vec();
    let (mut weights, mut image) = (stream.zeros::<f64>(SAMPLES)?, stream.zeros(SAMPLES)?);
    let (mut residual, mut direction) = (stream.upload(&b)?, stream.upload(&b)?);
    let (mut square, mut divisor, mut step) =
        (stream.zeros(1)?, stream.zeros(1)?, stream.zeros(2)?);
    dot_into(&stream, &residual, &residual, &mut square)?;

    let mut iteration = stream.capture(|on| {
        symv(on, 1.0, a.view().lower(), &direction, 0.0, &mut image)?;
        dot_into(on, &direction, &image, &mut divisor)?;
        ratios(&square, &divisor, &mut step).launch(on, 2)?;
        axpy(on, &step[..1], &direction, &mut weights)?;
        axpy(on, &step[1..], &image, &mut residual)?;

        on.copy(&mut divisor, &square)?;
        dot_into(on, &residual, &residual, &mut square)?;
        ratios(&square, &divisor, &mut step).launch(on, 2)?;
        scal(on, &step[..1], &mut direction)?;
        axpy(on, 1.0, &residual, &mut direction)
    })?;

    let mut iterations = 0;
    while nrm2(&stream, &residual)? > 1e-9 && iterations < SAMPLES {
        (0..5).try_for_each(|_| iteration.launch(&stream))?;
        iterations += 5;
    }

    let weights = Array1::from(weights.to_vec()?);
    let size = |errors: Array1<f64>| (errors.dot(&errors) / SAMPLES as f64).sqrt();
    assert!(size(system.dot(&weights) - &samples) < 1e-9, "the weights do not solve the system");
    let (noise, left) =
        (size(&samples - places.sin()), size(likeness.dot(&weights) - places.sin()));
    println!(
        "{iterations} iterations on {}: noise of {noise:.3} is down to {left:.3}",
        stream.device()
    );
    Ok(())
}
