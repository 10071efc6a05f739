//! `HIP_TRACE_API` and `HIP_DB`.

use std::fmt;

use hip::Platform;
use hip::prelude::*;

use crate::common::stream;
use crate::{AWKWARD, assert_in_order, double, double_three, lines, stderr_of};

#[test]
fn nothing_is_printed_or_formatted_unless_it_is_asked_for() {
    struct Unwanted;
    impl fmt::Debug for Unwanted {
        fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
            panic!("it was formatted")
        }
    }
    let stderr = stderr_of(&[("HIP_TRACE_API", &"0"), ("HIP_DB", &"0")], || {
        hip::traced!("first", unwanted = Unwanted).run(|| Ok(Unwanted)).unwrap();
        double_three();
        let mut evaluations = 0;
        drop(hip::traced!(
            "later",
            argument = {
                evaluations += 1;
            }
        ));
        assert_eq!(evaluations, 0);
    });
    assert!(!stderr.contains("hip:"), "{stderr}");
}

#[test]
fn each_call_has_its_arguments_result_and_time() {
    let stderr = stderr_of(&[("HIP_TRACE_API", &"1")], || {
        double_three();
        let stream = stream();
        stream.write(&mut stream.zeros(2).unwrap(), &[1u8]).unwrap_err();
    });
    let calls = lines(&stderr, "api");
    let expected = [
        "> Device::best()",
        "< Device::stream = Ok(stream 0 on ",
        "> Stream::upload(stream: stream 0 on ",
        "< Stream::upload = Ok([u32; 3] at 0x",
        "> Launch::launch(kernel: \"double\", ",
        "< Launch::launch = Ok(()) in ",
        "< Slice::to_vec = Ok(..) in ",
        "> Buffer::drop(buffer: [u32; 3] at 0x",
        "< Stream::write = Err(cannot copy 1 elements to a slice of 2",
    ];
    assert_in_order(&calls, &expected);
    assert_eq!(calls.len(), stderr.matches("hip:").count(), "there are other topics");
}

#[test]
fn a_library_s_calls_nest_within_ranges() {
    let stderr = stderr_of(&[("HIP_DB", &"api")], || {
        let stream = stream();
        let (x, mut total) = (stream.upload(&[1u32, 2]).unwrap(), stream.zeros(1).unwrap());
        let _range = hip::range(AWKWARD);
        hip_algo::sum(&stream, &x, &mut total).unwrap();
    });
    let [opened, closed] = ['>', '<'].map(|sign| format!("{sign} range {AWKWARD:?}"));
    let calls = lines(&stderr, "api");
    assert_in_order(
        &calls,
        &[&opened, "  > hip_algo::sum(", "  < hip_algo::sum = Ok(())", &closed],
    );
    let launch = calls.iter().find(|line| line.contains("> Launch::launch"));
    assert!(launch.unwrap().starts_with("    "), "{stderr}");
}

#[hip::kernel]
fn idle(y: Disjoint<u32>) {
    y.for_each(|(_, y)| *y = 1);
}

#[test]
fn only_the_kernels_that_are_launched_are_loaded_and_only_once() {
    let stderr = stderr_of(&[("HIP_DB", &"load")], || {
        drop(idle(&mut stream().zeros(1).unwrap()));
        double_three();
        double_three();
    });
    let loads = lines(&stderr, "load");
    let kernels: Vec<_> = loads.iter().filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(kernels, ["double"], "{stderr}");
    assert_eq!(loads.len(), stderr.matches("hip:").count(), "there are other topics");
}

#[test]
fn the_internals_show_memory_copies_and_order() {
    let stderr = stderr_of(&[("HIP_DB", &"mem+sync,copy")], || {
        let (first, second) = (stream(), stream());
        let (x, mut y) = (first.zeros(250).unwrap(), first.zeros(250).unwrap());
        double(&x, &mut y).launch(&second, 250).unwrap();
        second.read(&mut [0; 250], &y).unwrap();
    });
    assert_in_order(&lines(&stderr, "mem"), &["allocated 1000 bytes at 0x", "released "]);
    assert_in_order(&lines(&stderr, "copy"), &["fill: 1000 bytes", "copy to host: 1000 bytes"]);
    // The CPU's work is over at once, so nothing has to wait for it.
    if stream().device().platform() != Platform::Cpu {
        assert_in_order(&lines(&stderr, "sync"), &["stream 1 waits for stream 0"]);
    }
    assert_in_order(&lines(&stderr, "sync"), &["the host waits for stream 1"]);
    assert!(lines(&stderr, "api").is_empty(), "{stderr}");
}
