//! Values on their way to a kernel.

use hip::DevicePtr;
use hip::prelude::*;

use crate::{input, output, stream};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Command {
    Stop,
    Turn(i8),
    Go { speed: f64, steps: u16 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(32))]
struct Aligned(u8);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Mixed {
    flag: bool,
    wide: u64,
    letter: Option<char>,
}

/// rustc's own convention for kernels passes each of these differently on the two vendors.
#[test]
fn structs_pairs_enums_and_empty_values_arrive_whole() {
    type All = (u8, Mixed, (f32, u64), [Command; 3], Aligned);

    #[hip::kernel]
    fn echo(
        a: u8,
        _nothing: (),
        b: Mixed,
        (c, d): (f32, u64),
        e: [Command; 3],
        f: Aligned,
        out: Disjoint<Option<All>>,
    ) {
        out.for_each(|(_, out)| *out = Some((a, b, (c, d), e, f)));
    }

    let mixed = Mixed { flag: true, wide: u64::MAX - 1, letter: Some('é') };
    let commands = [Command::Stop, Command::Turn(-3), Command::Go { speed: 2.5, steps: 9 }];
    let stream = stream();
    let mut out = stream.upload(&[None]).unwrap();
    echo(1, (), mixed, (0.5, 6), commands, Aligned(8), &mut out).launch(&stream, 1).unwrap();
    assert_eq!(out.to_vec().unwrap(), [Some((1, mixed, (0.5, 6), commands, Aligned(8)))]);
}

#[test]
fn an_array_argument_can_be_indexed() {
    #[hip::kernel]
    fn look_up(table: [u32; 300], out: Disjoint<u32>) {
        out.for_each(|(i, out)| *out = table[i * 7]);
    }

    let table = std::array::from_fn(|i| i as u32 * 3);
    assert_eq!(output(4, |out| look_up(table, out)).unwrap(), [0, 21, 42, 63]);
}

#[test]
fn a_kernel_may_take_nothing() {
    #[hip::kernel]
    fn nothing() {}

    let stream = stream();
    assert!(nothing().launch(&stream, 1).and_then(|()| stream.synchronize()).is_ok());
}

#[test]
fn slices_of_one_buffer_are_separate_arguments() {
    #[hip::kernel]
    fn add<'a>(a: &'a [u16], b: &'a [u16], sum: Disjoint<u16>) {
        sum.for_each(|(i, sum)| *sum = a[i] + b[i]);
    }

    let stream = stream();
    let mut all = stream.upload(&[1, 2, 3, 0, 0, 9]).unwrap();
    let (inputs, rest) = all.split_at_mut(3);
    add(&inputs[..2], &inputs[1..], &mut rest[..2]).launch(&stream, 2).unwrap();
    assert_eq!(all.to_vec().unwrap(), [1, 2, 3, 3, 5, 9]);
}

#[test]
fn an_unsafe_kernel_takes_raw_pointers() {
    #[hip::kernel]
    unsafe fn gather(first: *const u32, second: DevicePtr<u32>, out: Disjoint<u32>) {
        // SAFETY: the caller passes two elements behind each pointer.
        out.for_each(|(i, out)| *out = unsafe { *first.add(i) + *second.get().add(i) });
    }

    let (first, second) = (input(&[1, 2]).as_ptr(), DevicePtr::new(input(&[10, 20]).as_ptr()));
    // SAFETY: both buffers are uploaded, and never freed.
    assert_eq!(output(2, |out| unsafe { gather(first, second, out) }).unwrap(), [11, 22]);
}
