use hip::prelude::*;
use hip::{Error, Region};

use crate::common::{panic_of, stream};
use crate::{add, increment};

#[test]
fn a_replay_sees_new_input_and_is_ordered_against_other_streams() {
    let (stream, other) = (stream(), stream());
    let (mut input, mut output) = (stream.pinned(4).unwrap(), stream.zeros(4).unwrap());
    let record = |stream: &Stream| {
        let mut scratch = stream.zeros(4)?;
        stream.fill(&mut scratch[..2], 10)?;
        add(&input, &mut scratch).launch(stream, 4)?;
        let square = Region::of((2, 2));
        stream.copy_region(&mut output, square.clone(), &scratch, square)
    };
    let mut graph = stream.capture(record).unwrap();
    assert_eq!(output.to_vec().unwrap(), [0; 4], "a capture runs nothing");
    for (value, stream) in (1..).zip([&stream, &other, &stream]) {
        input.view_mut().unwrap().fill(value);
        graph.launch(stream).unwrap();
        increment(&mut output).launch(&other, 4).unwrap();
        assert_eq!(output.to_vec().unwrap(), [11, 11, 1, 1].map(|base| base + value));
    }
}

#[test]
fn a_graph_keeps_its_buffers_and_a_replay_keeps_its_graph() {
    let stream = stream();
    let (x, mut y) = (stream.upload(&[1; 50]).unwrap(), stream.zeros(50).unwrap());
    let mut graph = stream.capture(|stream| add(&x, &mut y).launch(stream, 50)).unwrap();
    drop(x);
    let squatter = stream.upload(&[1000u32; 50]).unwrap();
    (0..3).for_each(|_| graph.launch(&stream).unwrap());
    drop((graph, squatter));
    assert_eq!(y.to_vec().unwrap(), [3; 50]);
}

#[hip::kernel]
fn add_chosen(x: &[u32], choice: &[u32], y: Disjoint<u32>) {
    y.for_each(|(_, y)| *y += x[choice[0] as usize]);
}

#[test]
fn a_replay_that_panics_says_so_and_the_next_is_clean() {
    panic_and_recover_after(2);
}

#[test]
#[ignore = "too large for CI or an emulator"]
fn a_graph_can_have_more_launches_than_a_ring_has_reports() {
    panic_and_recover_after(1500);
}

fn panic_and_recover_after(before: u32) {
    let stream = stream();
    let (x, mut choice) = (stream.upload(&[7]).unwrap(), stream.zeros(1).unwrap());
    let mut y = stream.zeros(3).unwrap();
    let record = |stream: &Stream| {
        stream.fill_zeros(&mut y)?;
        (0..before).try_for_each(|_| increment(&mut y).launch(stream, 3))?;
        add_chosen(&x, &choice, &mut y).launch(stream, 3)
    };
    let mut graph = stream.capture(record).unwrap();
    for index in [0, 5, 0, 9, 0] {
        stream.fill(&mut choice, index).unwrap();
        (0..2).for_each(|_| graph.launch(&stream).unwrap());
        if index == 0 {
            assert_eq!(y.to_vec().unwrap(), [before + 7; 3]);
        } else {
            let panic = panic_of(y.to_vec());
            assert_eq!(panic.kernel, "add_chosen");
            assert!(panic.message.ends_with(&format!("the index is {index}")), "{panic}");
        }
    }
}

#[test]
fn a_replay_cannot_write_under_a_view() {
    let stream = stream();
    let (x, mut y) = (stream.pinned(2).unwrap(), stream.pinned(2).unwrap());
    let mut graph = stream.capture(|stream| add(&x, &mut y).launch(stream, 2)).unwrap();
    let (read_by_both, written) = (x.view().unwrap(), y.view().unwrap());
    assert!(matches!(graph.launch(&stream), Err(Error::InUse { .. })));
    drop(written);
    graph.launch(&stream).unwrap();
    assert_eq!(*read_by_both, *y.view().unwrap());
}

#[test]
fn a_view_that_outlasts_its_buffer_ends_no_loan_of_the_next_at_that_address() {
    let stream = stream();
    // Only some rounds get the same address twice.
    for _ in 0..20 {
        let (mut new, mut graph, view);
        {
            let old = stream.pinned::<u32>(1 << 16).unwrap();
            let _stale = old.view().unwrap();
            drop(old);
            new = stream.pinned(1 << 16).unwrap();
            graph = stream.capture(|stream| increment(&mut new).launch(stream, 1)).unwrap();
            view = new.view().unwrap();
        }
        assert!(matches!(graph.launch(&stream), Err(Error::InUse { .. })));
        assert_eq!(view[0], 0);
    }
}

hip::global! {
    static TOTAL: u32 = 0;
}

#[test]
fn what_cannot_be_recorded_is_refused_and_the_stream_goes_on() {
    let stream = stream();
    let (event, mut y) = (stream.record().unwrap(), stream.zeros::<u32>(2).unwrap());
    let mut empty = stream.capture(|_| Ok(())).unwrap();
    let record = |stream: &Stream| {
        for refused in [
            stream.synchronize(),
            stream.wait(&event),
            stream.record().map(drop),
            stream.upload(&[1]).map(drop),
            stream.read(&mut [0; 2], &y),
            stream.set(&TOTAL, &1),
            stream.get(&TOTAL).map(drop),
            stream.callback(|_| ()),
            stream.capture(|_| Ok(())).map(drop),
            empty.launch(stream),
        ] {
            assert!(matches!(refused, Err(Error::Capture { .. })), "{refused:?}");
        }
        increment(&mut y).launch(stream, 2)?;
        stream.synchronize()
    };
    assert!(matches!(stream.capture(record), Err(Error::Capture { .. })));
    empty.launch(&stream).unwrap();
    let mut graph = stream.capture(|stream| increment(&mut y).launch(stream, 2)).unwrap();
    graph.launch(&stream).unwrap();
    assert_eq!(y.to_vec().unwrap(), [1; 2]);
}
