//! Plans across streams and threads.

use hip::{Device, Result};
use hip_fft::{Complex32, Norm, Transform};
use rayon::prelude::*;

use crate::stream;

const LEN: usize = 16;

fn ramp(first: usize) -> Vec<f32> {
    (first..first + LEN).map(|value| value as f32).collect()
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32]) {
    let is_near =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3);
    assert!(is_near, "{found:?} is not {expected:?}");
}

#[test]
fn threads_share_a_plan_and_its_workspace() -> Result<()> {
    let plan = &Transform::of([LEN]).real::<f32>(&stream())?;
    let round_trips = |first| {
        let (there, back) = (stream(), stream());
        let (mut signal, mut spectrum) =
            (there.upload(&ramp(first))?, there.zeros(plan.spectrum_len())?);
        for _ in 0..3 {
            plan.forward(&there, &signal, &mut spectrum)?;
            plan.inverse(&back, &spectrum, &mut signal)?;
        }
        signal.to_vec().map(|signal| assert_near(&signal, &ramp(first)))
    };
    std::thread::scope(|scope| {
        let threads = [0, 10, 20].map(|first| scope.spawn(move || round_trips(first)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

/// A thread that waits for its rows takes up another task, and so calls the plan from inside a call.
#[test]
fn the_tasks_of_a_pool_share_a_plan_on_the_cpu() -> Result<()> {
    let (device, batch) = (Device::cpu(), 4096);
    let plan = Transform::of([LEN]).batch(batch).real::<f32>(&device.stream()?)?;
    let round_trip = |first| {
        let (stream, sent) = (device.stream()?, ramp(first).repeat(batch));
        let (mut signals, mut spectra) =
            (stream.upload(&sent)?, stream.zeros(plan.spectrum_len())?);
        plan.forward(&stream, &signals, &mut spectra)?;
        plan.inverse(&stream, &spectra, &mut signals)?;
        signals.to_vec().map(|found| assert_near(&found, &sent))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    pool.install(|| (0..16).into_par_iter().with_max_len(1).try_for_each(round_trip))
}

#[test]
fn the_leanest_round_trip_needs_no_room_for_a_copy() -> Result<()> {
    let stream = stream();
    let transform = Transform::of([LEN]).norm(Norm::Unscaled).assume_hermitian();
    let (lean, keeping) = (transform.real::<f32>(&stream)?, transform.real::<f32>(&stream)?);
    let (mut signal, mut spectrum) =
        (stream.upload(&ramp(0))?, stream.zeros::<Complex32>(LEN / 2 + 1)?);
    lean.forward_destroying(&stream, &mut signal, &mut spectrum)?;
    keeping.inverse(&stream, &spectrum, &mut signal)?;
    lean.inverse_destroying(&stream, &mut spectrum, &mut signal)?;
    assert!(lean.as_raw().workspace_bytes() < keeping.as_raw().workspace_bytes());
    drop(lean);
    assert_near(
        &signal.to_vec()?,
        &ramp(0).iter().map(|value| value * LEN as f32).collect::<Vec<_>>(),
    );
    Ok(())
}
