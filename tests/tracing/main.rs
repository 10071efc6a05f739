//! Tracing. The variables are read once, so each test runs its program in a process of its own.

#[path = "../common/mod.rs"]
mod common;
mod printed;
mod subscribers;
mod timeline;
mod variables;
mod vendors;

use std::ffi::OsStr;

use hip::prelude::*;

/// A name that could be taken for JSON, a new line, a terminal's command or the end of a C string.
const AWKWARD: &str = "a\"},{\\ %s\n\x1b[0m\0é";

#[hip::kernel]
fn double(x: &[u32], y: Disjoint<u32>) {
    y.for_each(|(i, y)| *y = 2 * x[i]);
}

/// A small program, with a launch and a copy each way.
fn double_three() {
    let stream = common::stream();
    let (x, mut y) = (stream.upload(&[1, 2, 3]).unwrap(), stream.zeros(3).unwrap());
    double(&x, &mut y).launch(&stream, 3).unwrap();
    assert_eq!(y.to_vec().unwrap(), [2, 4, 6]);
}

/// Runs `program` in a child with these variables, and returns its standard error. In the child, the
/// test ends here.
fn stderr_of(variables: &[(&str, &dyn AsRef<OsStr>)], program: impl FnOnce()) -> String {
    if common::is_child() {
        program();
        std::process::exit(0);
    }
    let mut child = common::child();
    for name in ["HIP_TRACE_API", "HIP_DB", "HIP_PROFILE", "HIP_LAUNCH_BLOCKING", "HIP_PRINT_ENV"] {
        child.env_remove(name);
    }
    common::output_of(child.envs(variables.iter().map(|(name, value)| (name, value.as_ref())))).1
}

/// The lines of one topic, without their prefixes but with their indents.
fn lines<'a>(stderr: &'a str, topic: &str) -> Vec<&'a str> {
    let prefix = format!("hip:{topic:<4} t");
    stderr.lines().filter_map(|line| Some(line.strip_prefix(&prefix)?.split_once(' ')?.1)).collect()
}

/// Asserts that lines with these starts come in this order.
#[track_caller]
fn assert_in_order(lines: &[&str], starts: &[&str]) {
    let mut rest = lines.iter();
    for start in starts {
        assert!(rest.any(|line| line.starts_with(start)), "no `{start}` in its place: {lines:#?}");
    }
}
