//! Runs `cargo hip` as a user does, on a project of `tests/builds`.

mod asm;
mod inspect;
mod machine;
#[allow(dead_code, reason = "`tests/builds` uses the rest")]
#[path = "../../../../tests/builds/project.rs"]
mod project;

use std::process::Command;

/// The root of this repository.
pub const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn cargo_hip(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-hip"));
    command.arg("hip").args(args.split(' '));
    command
}
