//! `HIP_PRINT_ENV`, `HIP_LAUNCH_BLOCKING`, and bad values.

use hip::Error;
use hip::prelude::*;

use crate::common::{panic_of, stream};
use crate::{double, double_three, stderr_of};

#[test]
fn every_variable_is_listed_once_with_its_value() {
    let stderr = stderr_of(&[("HIP_PRINT_ENV", &"1"), ("HIP_DUMP", &"/some where")], double_three);
    let row = |name: &str| {
        let rows: Vec<_> = stderr.lines().filter(|row| row.trim().starts_with(name)).collect();
        assert_eq!(rows.len(), 1, "{name} in {stderr}");
        rows[0]
    };
    assert!(row("HIP_DUMP").contains("= \"/some where\" a folder"));
    assert!(row("HIP_DB").contains("= unset") && row("HIP_DB").contains("load, mem"));
    for name in ["HIP_TARGETS", "ROCM_PATH", "CUDA_PATH", "ROCR_VISIBLE", "CUDA_VISIBLE"] {
        row(name);
    }
}

#[test]
fn a_bad_value_is_an_error_that_lists_the_good_ones() {
    let refusal = |name, value: &str| {
        stderr_of(&[(name, &value)], || {
            let _range = hip::range("it has no way to fail");
            let errors = [Device::best().unwrap_err(), Device::cpu().stream().unwrap_err()];
            assert!(matches!(errors[1], Error::Environment { .. } | Error::Profile { .. }));
            eprintln!("{}", errors[0]);
        })
    };
    for name in ["HIP_TRACE_API", "HIP_LAUNCH_BLOCKING", "HIP_PRINT_ENV"] {
        assert!(
            refusal(name, "yes").contains(&format!("{name}=yes is not valid: use one of 0, 1"))
        );
    }
    let topics = "HIP_DB=pool is not valid: use one of 0, 1, api, load, mem, sync, copy";
    assert!(refusal("HIP_DB", "api+pool").contains(topics));
    let folder = tempfile::tempdir().unwrap();
    let path = format!("{}/absent/timeline.json", folder.path().display());
    assert!(refusal("HIP_PROFILE", &path).contains(&format!("cannot write {path}")));
}

#[test]
fn a_blocking_launch_returns_its_own_failure() {
    stderr_of(&[("HIP_LAUNCH_BLOCKING", &"1")], || {
        let stream = stream();
        let (x, mut y) = (stream.upload(&[1, 2]).unwrap(), stream.zeros(3).unwrap());
        let panic = panic_of(double(&x, &mut y).launch(&stream, 3));
        assert_eq!(panic.message, "index out of bounds: the len is 2 but the index is 2");
        stream.fill_zeros(&mut y).unwrap();
        double(&x, &mut y[..2]).launch(&stream, 2).unwrap();
        stream.synchronize().unwrap();
        assert_eq!(y.to_vec().unwrap(), [2, 4, 0]);
    });
}

#[test]
fn a_blocking_replay_returns_its_own_failure_and_a_capture_does_not_wait() {
    stderr_of(&[("HIP_LAUNCH_BLOCKING", &"1")], || {
        let stream = stream();
        let (x, mut y) = (stream.upload(&[1, 2]).unwrap(), stream.zeros(3).unwrap());
        let mut graph = stream.capture(|stream| double(&x, &mut y).launch(stream, 3)).unwrap();
        assert!(panic_of(graph.launch(&stream)).message.starts_with("index out of bounds"));
    });
}
