//! Grows stripes from noise, as in a layer of fluid that is heated from below, and writes them to a picture.
//!
//! The Swift-Hohenberg equation is `∂u/∂t = r u - (1 + ∇²)² u - u³`. Its fourth derivative would force tiny
//! steps on a grid, but in the spectrum it is a factor for each bin, so an implicit step is one product.

use std::error::Error;
use std::f32::consts::TAU;
use std::path::PathBuf;

use hip::prelude::*;
use hip_fft::{Complex32, Norm, Transform};

const SIDE: usize = if cfg!(test) { 32 } else { 512 };
const BINS: usize = SIDE / 2 + 1;
/// The pixels in a length of 2π, which is the wavelength that grows fastest.
const WAVELENGTH: f32 = 16.0;
/// The equation's `r`.
const HEATING: f32 = 0.3;
const TIME_STEP: f32 = 0.5;
const STEPS: usize = if cfg!(test) { 100 } else { 600 };

/// An explicit step of the cubic term.
#[hip::kernel]
fn saturate(field: Disjoint<f32>) {
    for (_, u) in field {
        *u -= TIME_STEP * *u * *u * *u;
    }
}

/// An implicit step of the linear terms. It also scales, which saves the inverse a pass.
#[hip::kernel]
fn grow(spectrum: Disjoint<Complex32>) {
    for (index, bin) in spectrum {
        let rate = HEATING - (1.0 - wavenumber(index).powi(2)).powi(2);
        *bin /= (1.0 - TIME_STEP * rate) * (SIDE * SIDE) as f32;
    }
}

fn wavenumber(index: usize) -> f32 {
    let (row, column) = (index / BINS, index % BINS);
    let square = row.min(SIDE - row).pow(2) + column.pow(2);
    (square as f32).sqrt() * WAVELENGTH / SIDE as f32
}

fn main() -> Result<(), Box<dyn Error>> {
    let stream = Device::best()?.stream()?;
    let transform = Transform::of([SIDE, SIDE]).norm(Norm::Unscaled).assume_hermitian();
    let plan = transform.real::<f32>(&stream)?;

    let mut rng = fastrand::Rng::with_seed(1);
    let noise: Vec<f32> = (0..SIDE * SIDE).map(|_| 0.2 * (rng.f32() - 0.5)).collect();
    let (mut field, mut spectrum) = (stream.upload(&noise)?, stream.zeros(SIDE * BINS)?);
    let mut step = stream.capture(|stream| {
        saturate(&mut field).launch(stream, SIDE * SIDE)?;
        plan.forward_destroying(stream, &mut field, &mut spectrum)?;
        grow(&mut spectrum).launch(stream, SIDE * BINS)?;
        plan.inverse_destroying(stream, &mut spectrum, &mut field)
    })?;
    (0..STEPS).try_for_each(|_| step.launch(&stream))?;

    // Theory gives the stripes a wavenumber of 1, and a mean square of `2r / 3`.
    plan.forward(&stream, &field, &mut spectrum)?;
    let (field, bins) = (field.to_vec()?, spectrum.to_vec()?);
    let peak = (0..bins.len()).max_by(|&a, &b| bins[a].norm().total_cmp(&bins[b].norm()));
    let peak = wavenumber(peak.expect("there are bins"));
    let power = field.iter().map(|u| u * u).sum::<f32>() / field.len() as f32;
    assert!(
        (peak - 1.0).abs() < 0.15 && (power / HEATING - 2.0 / 3.0).abs() < 0.15,
        "{peak}, {power}"
    );

    let folder = if cfg!(test) { std::env::temp_dir() } else { PathBuf::new() };
    let path = folder.join("patterns.ppm");
    std::fs::write(&path, picture(&field))?;
    let (device, wavelength) = (stream.device(), TAU / peak);
    println!(
        "{STEPS} steps on {device} grew stripes {wavelength:.2} apart: see {}",
        path.display()
    );
    Ok(())
}

/// Rising fluid is orange, and sinking fluid blue.
fn picture(field: &[f32]) -> Vec<u8> {
    let colour =
        |&u: &f32| [140.0 + 170.0 * u, 120.0 + 100.0 * u, 110.0 - 30.0 * u].map(|part| part as u8);
    let header = format!("P6\n{SIDE} {SIDE}\n255\n");
    header.bytes().chain(field.iter().flat_map(colour)).collect()
}
