use std::fs;
use std::path::Path;
use std::process::Command;

use crate::cargo_hip;
use crate::project::{Project, assert_has, fails, succeeds, target_dir};

fn inspect(file: impl AsRef<Path>) -> Command {
    let mut command = cargo_hip("inspect");
    command.arg(file.as_ref());
    command
}

#[test]
fn programs_and_libraries_list_their_kernels_until_they_are_cut_short() {
    let (project, built) = (Project::new("inspected"), target_dir().join("debug"));
    succeeds(&mut project.cargo("build"));
    let stripped = project.root.join("stripped");
    succeeds(Command::new("strip").arg(built.join("program")).arg("-o").arg(&stripped));

    let listed = succeeds(inspect(&stripped).current_dir(&project.root));
    assert_has(
        &listed,
        "kernels for gfx942, sm_75:\n  inspected::fill<f64>\n  inspected::fill<u8>\n  inspected::reverse\n",
    );
    assert_has(&listed, "kernels for sm_90a:\n  inspected::only_on_hopper\n");
    assert!(!project.root.join("it ran").exists());

    let libraries = ["a", "so", "rlib"].map(|kind| built.join("libinspected").with_extension(kind));
    for library in &libraries {
        assert_has(&succeeds(&mut inspect(library)), "gfx942, sm_75:\n  inspected::reverse\n");
    }
    let cut = project.root.join("cut");
    for whole in libraries.iter().chain([&stripped]).map(|file| fs::read(file).unwrap()) {
        for len in [20, 1001, (whole.len() / 2) | 1, whole.len() - 3] {
            fs::write(&cut, &whole[..len]).unwrap();
            assert_has(&fails(&mut inspect(&cut)), "truncated or damaged");
        }
    }

    succeeds(project.cargo("build").env("HIP_TARGETS", "none"));
    assert_has(
        &succeeds(&mut inspect(built.join("program"))),
        "no GPU code:\n  inspected::fill<f64>",
    );
}

#[test]
fn a_file_without_kernels_is_an_error_that_says_what_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("empty"), "").unwrap();
    fs::write(path("script"), "#!/bin/sh\n").unwrap();
    for (file, why) in [
        (path("absent"), "No such file"),
        (path("empty"), "it is empty"),
        (path("script"), "not a Linux program"),
        (folder.path().into(), "not a regular file"),
        (env!("CARGO_BIN_EXE_cargo-hip").into(), "holds no kernels"),
    ] {
        let error = fails(&mut inspect(&file));
        assert_has(&error, why);
        assert_has(&error, file.to_str().unwrap());
    }
}
