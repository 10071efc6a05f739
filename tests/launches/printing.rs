//! `println!` and its kin in a kernel.

use hip::prelude::*;

use crate::common::{child, is_child, output_of, panic_of, stream};

/// Runs the calling test again in a process of its own, where `launches` runs. Here it returns what that
/// wrote to standard output, between two marks, and to standard error.
fn printed_by(launches: impl FnOnce(Stream) -> hip::Result<()>) -> Option<(String, String)> {
    if is_child() {
        print!("\0");
        launches(stream()).unwrap();
        print!("\0");
        return None;
    }
    let (out, err) = output_of(&mut child());
    Some((out.split('\0').nth(1).unwrap().into(), err))
}

fn say(x: f32, n: i128, pair: [[u8; 2]; 2]) {
    print!("plain, ");
    println!("{x:>8.2}|{n:+}|{:#06x}|{}|{:?}|{pair:?}", n as u16, x > 0.0, "text");
    for i in 0..pair[0][1] {
        println!("round {i}");
    }
    eprintln!("to stderr {}", dbg!(x * 2.0));
}

#[hip::kernel]
fn speak(x: f32, n: i64, pair: [[u8; 2]; 2]) {
    say(x, i128::from(n) << 64 | 255, pair);
}

#[test]
fn a_kernel_prints_what_the_host_would() {
    // The stream is dropped and never synchronised.
    let launch = |stream| speak(1.5, -1, [[1, 2], [3, 4]]).launch(&stream, Shape::new(1, 1));
    let Some((out, err)) = printed_by(launch) else { return };
    let first = "plain,     1.50|-18446744073709551361|0x00ff|true|\"text\"|[[1, 2], [3, 4]]";
    assert_eq!(out, format!("{first}\nround 0\nround 1\n"));
    assert!(
        err.contains("printing.rs:") && err.contains("] x * 2.0 = 3.0\nto stderr 3\n"),
        "{err}"
    );
}

#[hip::kernel]
fn number(first: usize, limit: usize) {
    let own = first + global_id();
    println!("{own}");
    assert!(own < limit, "{:?} is too large", [own, limit]);
}

fn numbers(text: &str) -> Vec<usize> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn launches_print_in_order_and_lose_nothing() {
    let launch = |stream: Stream| {
        (0..40).try_for_each(|round| number(round << 10, usize::MAX).launch(&stream, 1 << 10))
    };
    let Some((out, _)) = printed_by(launch) else { return };
    let mut numbers = numbers(&out);
    numbers.chunks_mut(1 << 10).for_each(<[_]>::sort);
    assert!(numbers.into_iter().eq(0..40 << 10));
}

#[test]
fn prints_that_do_not_fit_are_counted() {
    let launch = |stream: Stream| {
        number(0, usize::MAX).launch(&stream, 33 << 10)?;
        stream.synchronize()?;
        number(1 << 20, usize::MAX).launch(&stream, Shape::new(1, 1))
    };
    let Some((out, err)) = printed_by(launch) else { return };
    let warning =
        err.lines().find_map(|line| line.strip_prefix("warning: ")?.split_once(" prints"));
    let dropped = warning.map_or(0, |(count, _)| count.parse().unwrap());
    let numbers = numbers(&out);
    assert_eq!((numbers.len() + dropped, numbers.last()), ((33 << 10) + 1, Some(&(1 << 20))));
}

#[test]
fn what_a_thread_printed_before_it_panicked_is_shown() {
    let launch = |stream: Stream| {
        number(7, 5).launch(&stream, Shape::new(1, 1))?;
        assert_eq!(panic_of(stream.synchronize()).message, "[7, 5] is too large");
        Ok(())
    };
    let Some((out, _)) = printed_by(launch) else { return };
    assert_eq!(out, "7\n");
}
