//! When GPU code is built again, and when it is not.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use crate::project::{Project, assert_has, fails, succeeds};

#[test]
fn edits_and_settings_reach_the_gpu_code_and_nothing_else_rebuilds_it() {
    let project = Project::new("layers");
    let run = || succeeds(&mut project.cargo("run --bin app -- --ptx"));
    assert_has(&run(), ", 1000");
    assert!(!run().contains("Compiling"));

    project.edit("units/src/on_gpu.rs", "1000", "1233");
    assert_has(&run(), ", 1233");
    project.edit("units/src/lib.rs", "(FACTOR)", "(FACTOR + 1)");
    assert_has(&run(), ", 1234");
    project.edit("app/src/helper.rs", "+ 1", "+ 4321");
    assert_has(&run(), ", 4321");

    assert_has(
        &succeeds(project.cargo("run --bin app").env("HIP_TARGETS", "gfx1201")),
        "for [\"gfx1201\"]",
    );
    assert_has(&succeeds(project.cargo("run --bin app").env("HIP_TARGETS", "none")), "for []");
}

#[test]
fn the_manifest_can_name_the_targets() {
    let project = Project::new("traps");
    project.edit(
        "Cargo.toml",
        "[dependencies]",
        "[package.metadata.hip]\ntargets = [\"sm_90\"]\n[dependencies]",
    );
    let run = || succeeds(project.cargo("run").env_remove("HIP_TARGETS"));
    assert_has(&run(), "[\"sm_90\"]");
    project.edit("Cargo.toml", "sm_90", "gfx908");
    assert_has(&run(), "[\"gfx908\"]");
}

#[test]
fn checking_and_documenting_start_no_gpu_compilation() {
    let project = Project::new("traps");
    for command in ["check", "doc --no-deps"] {
        succeeds(project.cargo(command).env("HIP_TARGETS", "a compiler would refuse this"));
    }
}

#[test]
fn builds_that_run_at_once_or_are_killed_leave_the_caches_sound() {
    let (project, cache) = (Project::new("layers"), tempfile::tempdir().unwrap());
    let hip = |cargo: &mut Command| {
        cargo
            .env("XDG_CACHE_HOME", cache.path())
            .env("HIP_TARGETS", "sm_75")
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap()
    };
    let toolchain = hip_compiler::Toolchain::of("rustc".as_ref()).unwrap();
    let spare = toolchain.spare_source_root().unwrap();
    let own_spare =
        cache.path().join(spare.strip_prefix(spare.ancestors().nth(3).unwrap()).unwrap());
    fs::create_dir_all(own_spare.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(spare, &own_spare).unwrap();

    // Kill one build while it makes the sysroot. The next has two crates that need it at once.
    let mut victim = hip(&mut project.cargo("build --workspace"));
    while fs::read_dir(own_spare.parent().unwrap()).unwrap().count() < 3 {
        assert!(victim.try_wait().unwrap().is_none(), "the build ended before it made a sysroot");
        thread::sleep(Duration::from_millis(50));
    }
    thread::sleep(Duration::from_secs(1));
    succeeds(Command::new("sh").args(["-c", &format!("kill -9 -{}", victim.id())]));
    victim.wait().unwrap();

    let builds = [
        hip(&mut project.cargo("build --workspace")),
        hip(&mut project.cargo("build --workspace --tests")),
    ];
    assert!(builds.into_iter().all(|mut build| build.wait().unwrap().success()));
    let output = succeeds(
        project
            .cargo("run --bin app")
            .env("XDG_CACHE_HOME", cache.path())
            .env("HIP_TARGETS", "sm_75"),
    );
    assert_has(&output, "for [\"sm_75\"]");
}

#[test]
fn without_rust_src_named_targets_are_an_error_with_the_remedy() {
    let toolchain = hip_compiler::Toolchain::of("rustc".as_ref()).unwrap();
    if !toolchain.library_source().unwrap().starts_with(toolchain.spare_source_root().unwrap()) {
        return eprintln!("skipped: rust-src is part of this toolchain, so it cannot be hidden");
    }
    let (project, cache) = (Project::new("traps"), tempfile::tempdir().unwrap());
    assert_has(
        &fails(project.cargo("build").env("XDG_CACHE_HOME", cache.path())),
        "rustup component add rust-src",
    );
}
