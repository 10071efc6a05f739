//! A program's own `tracing` subscriber.

use tracing::Level;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::{double_three, lines, stderr_of};

fn install() {
    let format = tracing_subscriber::fmt().with_writer(std::io::stderr).without_time();
    // It fails if the global subscriber is taken.
    format.with_max_level(Level::TRACE).with_span_events(FmtSpan::CLOSE).init();
}

fn in_a_range() {
    let _range = hip::range(format_args!("step {}", 7));
    double_three();
}

/// Asserts that the subscriber got one launch, and the variable printed so many.
#[track_caller]
fn assert_heard(stderr: &str, printed: usize) {
    let launch = "DEBUG range{name=step 7}:Launch::launch{kernel=\"double\"";
    let spans: Vec<_> = stderr.lines().filter(|line| line.starts_with(launch)).collect();
    assert!(spans.len() == 1 && spans[0].contains("result=Ok(())}: hip::api: close"), "{stderr}");
    assert!(stderr.contains("hip::mem: allocated 12 bytes"), "{stderr}");
    let calls = lines(stderr, "api");
    assert_eq!(calls.iter().filter(|line| line.contains("< Launch::launch")).count(), printed);
}

#[test]
fn a_subscriber_that_comes_first_gets_our_spans() {
    for printed in [0, 1] {
        let stderr = stderr_of(&[("HIP_TRACE_API", &printed.to_string())], || {
            install();
            in_a_range();
        });
        assert_heard(&stderr, printed);
    }
}

#[test]
fn a_subscriber_that_comes_after_the_first_call_gets_our_spans() {
    for printed in [0, 1] {
        let stderr = stderr_of(&[("HIP_TRACE_API", &printed.to_string())], || {
            in_a_range();
            install();
            in_a_range();
        });
        assert_heard(&stderr, 2 * printed);
    }
}
