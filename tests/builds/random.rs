//! A few of the random kernels of `cargo xtask random-kernels`.

use std::process::Command;

use hip::{Device, Platform};

use crate::project::{CHECKOUT, assert_has, succeeds};

#[test]
fn random_kernels_build_for_both_vendors_and_agree_with_the_cpu() {
    let (targets, expected) = match Device::best().unwrap().platform() {
        Platform::Cpu => ("gfx942,sm_75", "skipped: no GPU to compare 8 kernels on"),
        _ => ("gfx942,sm_75,native", "0 of 8 kernels differ"),
    };
    let mut xtask = Command::new(env!("CARGO"));
    xtask.args(["xtask", "random-kernels", "8"]).current_dir(CHECKOUT).env("HIP_TARGETS", targets);
    assert_has(&succeeds(&mut xtask), expected);
    println!("{expected}");
}
