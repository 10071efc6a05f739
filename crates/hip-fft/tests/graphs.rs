//! Plans in graphs. It is a program of its own, since on AMD another thread's plan would spoil a capture.

use hip::prelude::*;
use hip::{Platform, Result};
use hip_fft::{Engine, Transform};

#[test]
fn a_graph_may_make_the_first_calls_and_outlive_the_plan() -> Result<()> {
    let stream = Device::best()?.stream()?;
    let library =
        if stream.device().platform() == Platform::Cpu { Engine::Cpu } else { Engine::Vendor };
    for engine in [library, Engine::Own] {
        let plan = Transform::of([16]).engine(engine).real::<f32>(&stream)?;
        let (mut signal, mut copy) = (stream.upload(&[1.0; 16])?, stream.zeros(16)?);
        let mut spectrum = stream.zeros(plan.spectrum_len())?;
        let mut graph = stream.capture(|stream| {
            plan.forward(stream, &signal, &mut spectrum)?;
            plan.inverse(stream, &spectrum, &mut copy)
        })?;
        assert_eq!(copy.to_vec()?, [0.0; 16]);
        plan.forward(&stream, &signal, &mut spectrum)?;
        assert!((spectrum.to_vec()?[0] - 16.0).norm() < 1e-4);
        drop(plan);
        for slope in [0.5, -2.0] {
            let ramp: [f32; 16] = std::array::from_fn(|index| slope * index as f32);
            stream.write(&mut signal, &ramp)?;
            graph.launch(&stream)?;
            let found = copy.to_vec()?;
            assert!(
                found.iter().zip(ramp).all(|(found, sent)| (found - sent).abs() < 1e-4),
                "{found:?}"
            );
        }
    }
    Ok(())
}
