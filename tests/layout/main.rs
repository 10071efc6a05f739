//! Compares what the runtime hands to HIP with the `.args` metadata of real AMD code objects. It needs no GPU.

mod metadata;
mod recorder;

use std::fmt::Debug;
use std::sync::LazyLock;

use hip::__private::abi::{Header, PRINTS, Printer};
use hip::prelude::*;
use hip::{Launch, Platform};
use recorder::{PASSED, Passed};

/// A stream for each AMD architecture that this program was built for.
fn streams() -> impl Iterator<Item = Stream> {
    static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
        if recorder::architectures().is_empty() {
            eprintln!("skipped: this build has no AMD code");
            return Vec::new();
        }
        recorder::install();
        Device::of(Platform::Amd).unwrap()
    });
    DEVICES.iter().map(|device| device.stream().unwrap())
}

/// Launches a kernel, checks its header and its arguments, and returns the parameters after those.
///
/// Among `arguments`, a buffer is its length.
#[track_caller]
fn launch<T: PartialEq + Debug>(stream: &Stream, call: Launch, arguments: T) -> Vec<Passed> {
    call.launch(stream, Shape::new(3, 64)).unwrap();
    let mut passed = PASSED.take();
    assert!(passed.len() >= 2, "the runtime passed fewer parameters than the code object lists");
    // SAFETY: these are what the runtime is meant to pass, and they hold only numbers.
    let (header, found) =
        unsafe { (passed[0].read::<Header>("by_value"), passed[1].read::<T>("by_value")) };
    assert_eq!((header.threads, header.grid, header.block), (192, [3, 1, 1], [64, 1, 1]));
    assert_eq!(found, arguments);
    passed.split_off(2)
}

/// Each address, and whether the code only reads through it.
#[track_caller]
fn pointers(passed: &[Passed]) -> Vec<(usize, bool)> {
    // SAFETY: any bytes are an address.
    passed
        .iter()
        .map(|it| (unsafe { it.read("global_buffer") }, it.parameter.is_read_only))
        .collect()
}

fn read<T: hip::Value>(buffer: &Slice<T>) -> (usize, bool) {
    (buffer.as_ptr().addr(), true)
}

fn written<T: hip::Value>(buffer: &Slice<T>) -> (usize, bool) {
    (buffer.as_ptr().addr(), false)
}

#[test]
fn no_arguments() {
    #[hip::kernel]
    fn nothing() {}

    for stream in streams() {
        assert!(launch(&stream, nothing(), ()).is_empty());
    }
}

#[test]
fn arguments_of_odd_sizes() {
    #[hip::kernel]
    fn three(_a: u8, _nothing: (), _b: [u8; 2]) {}

    #[hip::kernel]
    fn large(_table: [u16; 301]) {}

    let table = std::array::from_fn(|i| i as u16);
    for stream in streams() {
        assert!(launch(&stream, three(1, (), [2, 3]), (1_u8, (), [2_u8, 3])).is_empty());
        assert!(launch(&stream, large(table), table).is_empty());
    }
}

#[test]
fn arguments_aligned_to_sixteen_bytes_and_more() -> hip::Result<()> {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(align(128))]
    struct Line(u8);

    #[hip::kernel]
    fn store<T: Copy>(_flag: u8, value: T, out: Disjoint<T>) {
        out.for_each(|(_, out)| *out = value);
    }

    for stream in streams() {
        let (mut wide, mut lines) = (stream.upload(&[0; 5])?, stream.upload(&[Line(0)])?);
        let rest =
            launch(&stream, store(7, u128::MAX - 1, &mut wide), (7_u8, u128::MAX - 1, 5_usize));
        assert_eq!(pointers(&rest), [written(&wide)]);
        let rest = launch(&stream, store(7, Line(9), &mut lines), (7_u8, Line(9), 1_usize));
        assert_eq!(pointers(&rest), [written(&lines)]);
    }
    Ok(())
}

#[test]
fn buffers_that_closures_capture() -> hip::Result<()> {
    #[hip::kernel]
    fn apply(x: &[u8], f: impl Fn(usize) -> u64, out: Disjoint<u64>) {
        out.for_each(|(i, out)| *out = f(x[i].into()));
    }

    for stream in streams() {
        // The lengths are equal, since rustc chooses their order.
        let (x, mut out) = (stream.upload(&[0_u8; 3])?, stream.upload(&[0; 3])?);
        let (a, b) = (stream.upload(&[0_u64; 3])?, stream.upload(&[0_u64; 3])?);
        let inner = hip::func!([a] |i: usize| a[i]);
        let outer = hip::func!([b, inner] |i: usize| inner(i) + b[i]);
        let rest = launch(&stream, apply(&x, outer, &mut out), [3_usize; 4]);
        assert_eq!(pointers(&rest), [read(&x), read(&b), read(&a), written(&out)]);
    }
    Ok(())
}

#[test]
fn more_buffers_than_a_launch_keeps_inline() -> hip::Result<()> {
    type Row<'a> = &'a Slice<u32>;

    #[hip::kernel]
    fn sum(f: impl Fn(usize) -> u32, out: Disjoint<u32>) {
        out.for_each(|(i, out)| *out = f(i));
    }

    for stream in streams() {
        let (all, mut out) = (stream.upload(&[0; 9])?, stream.upload(&[0])?);
        let rows @ [a, b, c, d, e, f, g, h, k]: [Row; 9] = std::array::from_fn(|i| &all[i..=i]);
        let add = hip::func!([a, b, c, d, e, f, g, h, k] |i: usize| {
            a[i] ^ b[i] ^ c[i] ^ d[i] ^ e[i] ^ f[i] ^ g[i] ^ h[i] ^ k[i]
        });
        let rest = launch(&stream, sum(add, &mut out), [1_usize; 10]);
        assert_eq!(pointers(&rest), [&rows.map(read)[..], &[written(&out)]].concat());
    }
    Ok(())
}

#[test]
fn device_variables_and_prints_follow_the_buffers() -> hip::Result<()> {
    hip::constant! { static STEP: u32 = 11; }
    hip::global! { static TOTAL: u32 = 22; }

    #[hip::kernel]
    fn advance(x: &[u32]) {
        TOTAL.set(x[0] ^ STEP.get());
        println!("{}", x[1]);
    }

    #[hip::kernel]
    fn greet(_odd: u8) {
        println!("hello");
    }

    let check_printer = |passed: &Passed| {
        // SAFETY: a printer holds only numbers.
        let printer = unsafe { passed.read::<Printer>("by_value") };
        assert!(!printer.count.is_null() && !printer.ring.is_null() && printer.last == PRINTS);
    };
    for stream in streams() {
        let x = stream.upload(&[0; 2])?;
        let rest = launch(&stream, advance(&x), 2_usize);
        assert_eq!((rest.len(), pointers(&rest[..1])), (4, vec![read(&x)]));
        // SAFETY: the recorder's device memory is the host's.
        let value = |(at, is_read_only)| (unsafe { *recorder::pointer::<u32>(at) }, is_read_only);
        let mut variables = Vec::from_iter(pointers(&rest[1..3]).into_iter().map(value));
        variables.sort();
        assert_eq!(variables, [(11, true), (22, false)]);
        check_printer(&rest[3]);

        let rest = launch(&stream, greet(1), 1_u8);
        assert_eq!(rest.len(), 1);
        check_printer(&rest[0]);
    }
    Ok(())
}
