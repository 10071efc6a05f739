//! Each program in the `mistakes` fixture gets exactly one error, on the line that `//~ WORDS` ends.

use std::fs;

use serde_json::Value;

use crate::project::{Project, assert_has, fails, succeeds};

fn check_errors(project: &Project) {
    let output = fails(&mut project.cargo("build --bins --keep-going --message-format=json"));
    let messages: Vec<Value> =
        output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let mut wrong = Vec::new();
    for file in
        fs::read_dir(project.root.join("src/bin")).unwrap().map(|entry| entry.unwrap().path())
    {
        let (name, source) =
            (file.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&file).unwrap());
        let expected = (1..)
            .zip(source.lines())
            .find_map(|(number, line)| Some((number, line.split_once("//~ ")?.1)));
        let errors = messages
            .iter()
            .filter(|line| line["target"]["name"] == name)
            .map(|line| &line["message"]);
        let errors: Vec<_> = errors.filter(|message| message["level"] == "error").collect();
        let is_right = match (expected, &errors[..]) {
            (Some((line, words)), [error]) => {
                let mut spans = error["spans"].as_array().unwrap().iter();
                spans.any(|span| span["is_primary"] == true && span["line_start"] == line)
                    && words
                        .split(" ... ")
                        .all(|words| error["rendered"].as_str().unwrap().contains(words))
            }
            (expected, errors) => expected.is_none() && errors.is_empty(),
        };
        if !is_right {
            let seen: String =
                errors.iter().filter_map(|error| error["rendered"].as_str()).collect();
            wrong.push(format!("{name}: expected {expected:?}, and got:\n{seen}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn mistakes_read_like_rust_errors() {
    check_errors(&Project::new("mistakes"));
}

#[test]
fn a_dependency_that_cannot_build_for_a_gpu_is_named_and_its_remedy_works() {
    let project = Project::new("host-only");
    check_errors(&project);
    project.edit(
        "Cargo.toml",
        "corosensei",
        "[target.'cfg(not(hip_device))'.dependencies]\ncorosensei",
    );
    project.edit("src/bin/fibers.rs", "fn on_a_fiber", "#[hip::host]\nfn on_a_fiber");
    assert_has(&succeeds(&mut project.cargo("run")), "[7]");
}

#[test]
fn an_unknown_architecture_is_one_error() {
    let output = fails(Project::new("traps").cargo("build").env("HIP_TARGETS", "gfx942,sm_9000"));
    assert_has(&output, "unknown GPU architecture `sm_9000`");
    assert_has(&output, "due to 1 previous error");
}
