//! Bad input gets an error with the values.

use hip::{Device, Error, Platform};
use hip_fft::{Complex32, Engine, Transform};

use crate::{library, stream};

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: hip::Result<T>, words: &str) {
    let text = result.unwrap_err().to_string();
    assert!(text.contains(words), "{text}");
}

#[test]
fn a_bad_description_is_refused() {
    let (stream, huge) = (stream(), usize::MAX);
    for (transform, words) in [
        (Transform::of([4, 0]), "it is [4, 0], but each length must be at least 1"),
        (Transform::of([]), "it is [], but must have 1 to 3 lengths"),
        (Transform::of([2; 4]), "it is [2, 2, 2, 2], but must have 1 to 3"),
        (Transform::of([4]).batch(0), "`batch` is not valid: it is 0"),
        (Transform::of([4, 4]).signal_strides([1], 16), "it is [1], but the shape has 2 lengths"),
        (
            Transform::of([4, 8]).signal_strides([7, 1], 0),
            "[4, 8] with strides [7, 1] and distance 0 overlaps",
        ),
        (
            Transform::of([8]).batch(2).spectrum_strides([1], 4),
            "strides [1] and distance 4 overlaps",
        ),
        (Transform::of([8]).spectrum_strides([0], 8), "strides [0] and distance 8 overlaps"),
        (
            Transform::of([1 << 20, 1 << 20]).batch(4),
            "a batch of 4 of [1048576, 1048576] takes at least",
        ),
        (Transform::of([huge; 3]).batch(huge), "bytes, but"),
        (Transform::of([huge]).padded(), "bytes, but"),
        (Transform::of([4]).signal_strides([huge], 0), "bytes, but"),
    ] {
        assert_says(transform.complex::<f32>(&stream), words);
        assert_says(transform.real::<f64>(&stream), words);
    }
}

#[test]
fn a_slice_of_the_wrong_length_is_refused() -> hip::Result<()> {
    let stream = stream();
    let (reals, mut values) = (stream.zeros::<f32>(9)?, stream.upload(&[Complex32::ONE; 6])?);
    let plan = Transform::of([8]).real(&stream)?;
    assert_says(
        plan.forward(&stream, &reals, &mut values[..5]),
        "`signals` has 9 elements, but must have 8",
    );
    assert_says(
        plan.forward(&stream, &reals[..8], &mut values),
        "`spectra` has 6 elements, but must have 5",
    );
    assert_says(
        plan.inverse_in_place(&stream, &mut values[..4]),
        "`values` has 4 elements, but must have 5",
    );
    let plan = Transform::of([8]).signal_strides([2], 0).real(&stream)?;
    assert_says(
        plan.forward(&stream, &reals, &mut values[..5]),
        "it has 9 elements, but the strides reach over 15",
    );
    assert_says(
        plan.forward_in_place(&stream, &mut values),
        "it has 6 elements, but the strides reach over 8",
    );
    assert_eq!(values.to_vec()?, [Complex32::ONE; 6]);
    Ok(())
}

#[test]
fn misaligned_complex_values_are_refused() -> hip::Result<()> {
    let stream = stream();
    let (plan, mut numbers) =
        (Transform::of([4]).complex::<f32>(&stream)?, stream.zeros::<f32>(9)?);
    assert_says(
        plan.forward_in_place(&stream, numbers[1..].cast_mut()),
        "must be aligned to 8 bytes",
    );
    Ok(())
}

#[test]
fn an_engine_or_a_stream_of_another_device_is_refused() -> hip::Result<()> {
    let (stream, cpu) = (stream(), Device::cpu().stream()?);
    let absent = if library() == Engine::Cpu { Engine::Vendor } else { Engine::Cpu };
    let refusal = Transform::of([4]).engine(absent).complex::<f32>(&stream);
    assert!(matches!(refusal, Err(Error::NoEngine { .. })));
    if stream.device().platform() != Platform::Cpu {
        let refusal =
            Transform::of([4]).complex::<f32>(&stream)?.forward_in_place(&cpu, &mut cpu.zeros(4)?);
        assert!(matches!(refusal, Err(Error::WrongDevice { .. })));
    }
    Ok(())
}
