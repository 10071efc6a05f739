//! The variables that choose a device. This is the only test in its program, because it changes the environment.

use hip_core::{Device, Result};

fn best_with(value: &str) -> Result<Device> {
    // SAFETY: no other thread runs.
    unsafe { std::env::set_var("HIP_PLATFORM", value) };
    Device::best()
}

#[test]
fn the_variable_picks_a_platform_or_is_an_error() -> Result<()> {
    // SAFETY: no other thread runs.
    unsafe { std::env::set_var("HIP_WAVE_SIZE", "64") };
    assert_eq!(best_with("cpu")?, Device::cpu());
    assert_eq!(Device::cpu().warp_size(), 64);
    assert_eq!(Device::all()?, [Device::cpu()]);
    assert_eq!(
        format!("{:?}", best_with("cuda").unwrap_err()),
        "HIP_PLATFORM=cuda is not valid: use one of amd, nvidia, cpu"
    );
    // SAFETY: no other thread runs.
    unsafe { std::env::set_var("HIP_WAVE_SIZE", "48") };
    assert_eq!(
        best_with("cpu").unwrap_err().to_string(),
        "HIP_WAVE_SIZE=48 is not valid: use one of 32, 64"
    );
    Ok(())
}
