//! Kernels in every kind of target, and across crates.

use std::path::Path;
use std::process::Command;

use crate::project::{CHECKOUT, Project, assert_has, succeeds};

/// Each of the fixture's tests asserts that its own binary holds GPU code for the kernels that it runs.
#[test]
fn every_kind_of_target_holds_gpu_code() {
    let project = Project::new("layers");
    let output = succeeds(&mut project.cargo("test --workspace --all-targets"));
    for line in [
        "in_a_unit_test ... ok",
        "in_an_integration_test ... ok",
        "in_an_example ... ok",
        "Testing in_a_benchmark",
    ] {
        assert_has(&output, line);
    }
    assert_has(&succeeds(&mut project.cargo("test --workspace --doc")), "1 passed");

    assert_has(&succeeds(&mut project.cargo("run --bin app")), "[1001, 2001] [3, 5]");
    assert_has(
        &succeeds(&mut project.cargo("run --bin app --features algorithms/triple")),
        "[1001, 2001] [4, 7]",
    );
    assert_has(
        &succeeds(&mut project.cargo("run --bin forgetful")),
        "write `hip::kernels!();` once",
    );
    assert_has(&succeeds(&mut project.cargo("run --bin careful")), "Ok(())");
}

/// Commits a copy of `files` below `from` to a new repository, and returns its source as cargo writes it.
fn repository(from: &Path, files: &str, to: &Path) -> String {
    std::fs::create_dir(to).unwrap();
    succeeds(Command::new("cp").arg("-r").args(files.split(' ')).arg(to).current_dir(from));
    for step in [
        "init",
        "add .",
        "-c user.name=test -c user.email=test@localhost commit --no-gpg-sign -m snapshot",
    ] {
        succeeds(Command::new("git").args(step.split(' ')).current_dir(to));
    }
    format!("git = \"file://{}\"", to.display())
}

#[test]
fn a_project_with_git_sources_and_common_dependencies_runs() {
    let repositories = tempfile::tempdir().unwrap();
    let files = "Cargo.toml README.md docs src crates xtask benches examples tests";
    let hip = repository(CHECKOUT.as_ref(), files, &repositories.path().join("hip"));
    let library = repository(
        &Project::with_hip("layers", &hip).root,
        ".",
        &repositories.path().join("library"),
    );

    let project = Project::with_hip("stranger", &hip);
    project.edit("Cargo.toml", "LIBRARY_SOURCE", &library);
    assert_has(
        &succeeds(&mut project.cargo("run -- --len 3")),
        "[5.0, 5.0, 5.0] on [\"gfx942\", \"sm_75\"]",
    );
}
