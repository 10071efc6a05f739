//! `HIP_PLATFORM`. This is the only test in its program, because it changes the environment.

use hip_core::{Device, Result};

fn best_with(value: &str) -> Result<Device> {
    // SAFETY: no other thread runs.
    unsafe { std::env::set_var("HIP_PLATFORM", value) };
    Device::best()
}

#[test]
fn the_variable_picks_a_platform_or_is_an_error() -> Result<()> {
    assert_eq!(best_with("cpu")?, Device::cpu());
    assert_eq!(Device::all()?, [Device::cpu()]);
    assert_eq!(
        format!("{:?}", best_with("cuda").unwrap_err()),
        "HIP_PLATFORM=cuda is not valid: use one of amd, nvidia, cpu"
    );
    Ok(())
}
