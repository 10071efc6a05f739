//! Launches that are empty, or refused.

use hip::Platform;
use hip::prelude::*;

use crate::{count_up, output, shaped_output, stream};

#[track_caller]
fn assert_names<T: std::fmt::Debug>(result: hip::Result<T>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn empty_buffers_and_launches_succeed() {
    assert_eq!(output(0, count_up).unwrap(), []);
    assert_eq!(shaped_output(0, 100, count_up).unwrap(), []);
    assert_eq!(shaped_output(2, Shape::new(0, 32), count_up).unwrap(), [0, 0]);
}

#[test]
fn a_shape_past_a_limit_names_both() {
    assert_names(shaped_output(1, Shape::new(1, (64, 32)), count_up), &["2048", "1024"]);
    assert_names(shaped_output(1, Shape::new(1 << 40, 1), count_up), &["1099511627776"]);
}

#[test]
fn a_kernels_own_bound_is_a_limit() {
    #[hip::kernel(max_threads = 64)]
    fn small(out: Disjoint<usize>) {
        out.for_each(|(_, out)| *out = block_dim().x);
    }

    assert_eq!(output(100, small).unwrap(), [64; 100]);
    assert_names(shaped_output(1, Shape::new(1, 65), small), &["65", "64"]);
}

#[test]
fn a_buffer_from_another_device_is_refused() {
    let stream = stream();
    let other = Device::cpu().stream().unwrap();
    let result = count_up(&mut other.zeros(4).unwrap()).launch(&stream, 4);
    match stream.device().platform() {
        Platform::Cpu => result.unwrap(),
        _ => assert_names(result, &[other.device().name(), stream.device().name()]),
    }
}
