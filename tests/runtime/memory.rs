use std::fmt::Debug;

use hip::prelude::*;
use hip::{Error, HostBuffer, Platform};

use crate::common::{panic_of, skip, stream};
use crate::{add, increment};

fn host_buffers(stream: &Stream, len: usize) -> Vec<HostBuffer<u32>> {
    let managed = match stream.managed(len) {
        Err(error @ Error::Unsupported { .. }) => {
            skip(error);
            None
        }
        managed => Some(managed.unwrap()),
    };
    managed.into_iter().chain([stream.pinned(len).unwrap()]).collect()
}

#[test]
fn views_wait_for_kernels_and_copies_on_any_stream() {
    let (stream, other) = (stream(), stream());
    for mut host in host_buffers(&stream, 300) {
        assert_eq!(*host.view().unwrap(), [0; 300]);
        host.view_mut().unwrap().fill(5);
        increment(&mut host).launch(&other, 300).unwrap();
        let mut x = stream.zeros(300).unwrap();
        stream.copy(&mut x, &host).unwrap();
        // The copy must have read the sixes by the time that this view is lent.
        host.view_mut().unwrap().fill(100);
        add(&x, &mut host).launch(&other, 300).unwrap();
        assert_eq!(*host.view().unwrap(), [106; 300]);
        stream.copy(&mut host[..2], &x[..2]).unwrap();
        assert_eq!(host.view().unwrap()[..3], [6, 6, 106]);
    }
    assert!(stream.pinned::<u8>(0).unwrap().view_mut().unwrap().is_empty());
}

#[test]
fn a_view_of_a_failed_launchs_output_is_its_error() {
    let stream = stream();
    let (x, mut host) = (stream.zeros(1).unwrap(), stream.pinned(2).unwrap());
    let (launched, line) = (add(&x, &mut host).launch(&stream, 2), line!());
    launched.unwrap();
    let panic = panic_of(host.view());
    assert_eq!((panic.launched_at.file(), panic.launched_at.line()), (file!(), line));
    stream.fill(&mut host, 3).unwrap();
    assert_eq!(*host.view().unwrap(), [3, 3]);
}

#[test]
fn a_fill_sets_its_elements_and_no_others() {
    fn check<T: hip::Value + bytemuck::Pod + PartialEq + Debug>(value: T) {
        let stream = stream();
        for len in [0, 1, 2, 37] {
            let mut x = stream.zeros::<T>(len + 2).unwrap();
            stream.fill(&mut x[1..=len], value).unwrap();
            let expected = [vec![T::zeroed()], vec![value; len], vec![T::zeroed()]].concat();
            assert_eq!(x.to_vec().unwrap(), expected);
        }
    }
    check(7u8);
    check(0x1234u16);
    check(-1.5f32);
    check(std::f64::consts::PI);
    check(u64::MAX);
    check([1u8, 2, 3]);
    check([1u8, 2, 3, 4]);
    check([1u16, 2, 3]);
}

#[test]
fn a_large_copy_arrives_whole_in_both_directions() {
    let stream = stream();
    let elements: Vec<u32> = (0..(5 << 20) + 77).collect();
    let mut x = stream.zeros(elements.len() + 2).unwrap();
    stream.write(&mut x[1..=elements.len()], &elements).unwrap();
    assert!(x.to_vec().unwrap() == [&[0], &elements[..], &[0]].concat());
}

#[test]
fn a_copy_crosses_devices_and_carries_no_failure_over() {
    let devices = [Device::all().unwrap(), vec![Device::cpu()]].concat();
    for (from, to) in devices.iter().flat_map(|from| devices.iter().map(move |to| (from, to))) {
        let (source, target) = (from.stream().unwrap(), to.stream().unwrap());
        let (mut x, mut y) = (source.zeros(40).unwrap(), target.zeros(40).unwrap());
        for (count, stream) in (1..).zip([&source, &target]) {
            increment(&mut x).launch(&source, 40).unwrap();
            stream.copy(&mut y, &x).unwrap();
            assert_eq!(y.to_vec().unwrap(), [count; 40]);
        }
        add(&source.zeros(1).unwrap(), &mut x).launch(&source, 40).unwrap();
        panic_of(target.copy(&mut y, &x).and_then(|()| y.to_vec()));
    }
}

#[hip::kernel]
fn number(y: Disjoint<u8>) {
    y.for_each(|(i, y)| *y += (i % 251) as u8);
}

#[test]
#[ignore = "too large for CI or an emulator"]
fn a_buffer_can_have_more_than_four_billion_elements() {
    let (stream, len) = (stream(), (1 << 32) + 1000);
    let (mut x, mut y) = (stream.zeros::<u8>(len).unwrap(), stream.zeros(len).unwrap());
    stream.fill(&mut x, 2).unwrap();
    number(&mut x).launch(&stream, 1 << 24).unwrap();
    stream.copy(&mut y, &x).unwrap();
    let host = y.to_vec().unwrap();
    assert!(host.iter().enumerate().all(|(i, &y)| y == 2 + (i % 251) as u8));
    assert_eq!(stream.upload(&host).unwrap()[len - 9..].to_vec().unwrap(), host[len - 9..]);
}

#[test]
#[ignore = "too large for CI or an emulator"]
fn after_running_out_of_memory_a_program_frees_some_and_goes_on() {
    let (stream, other) = (stream(), stream());
    let device = stream.device();
    if device.platform() == Platform::Cpu {
        return skip("Linux would end the process rather than refuse");
    }
    let size = device.limits().memory_bytes / 16;
    let mut held: Vec<Buffer<u8>> = std::iter::from_fn(|| stream.zeros(size).ok()).collect();
    assert!(matches!(stream.zeros::<u8>(size), Err(Error::OutOfMemory { .. })));
    held.truncate(held.len() - 2);
    // Neither the stream nor the size suits the blocks that were dropped.
    let larger = other.zeros::<u8>(size + size / 2).unwrap();
    assert_eq!(larger[size..size + 4].to_vec().unwrap(), [0; 4]);

    let free = device.free_memory().unwrap();
    drop((held, larger));
    device.trim().unwrap();
    assert!(device.free_memory().unwrap() > free + 8 * size);
}

#[test]
fn foreign_memory_and_streams_take_our_work() {
    let owner = stream();
    let device = owner.device();
    let mut host = vec![1u32; 8];
    // SAFETY: the vector outlives the buffers, and is not used until they are gone.
    let adopt = |at: *mut u32, len| unsafe { Buffer::from_raw_parts(&Device::cpu(), at, len) };
    let start = host.as_mut_ptr();
    let mut front = adopt(start, 4).unwrap();
    for (pointer, len) in [(start.wrapping_add(3), 2), (std::ptr::null_mut(), 1), (start, !0)] {
        assert!(matches!(adopt(pointer, len), Err(Error::ForeignMemory { .. })));
    }
    increment(&mut front).launch(&Device::cpu().stream().unwrap(), 4).unwrap();
    drop(front);
    assert_eq!(host, [2, 2, 2, 2, 1, 1, 1, 1]);

    let mut y = owner.zeros(8).unwrap();
    for handle in [owner.as_raw(), owner.as_raw(), std::ptr::null_mut()] {
        // SAFETY: both are streams of this device, and outlive the loop.
        let adopted = unsafe { Stream::from_raw(device, handle) }.unwrap();
        assert_eq!(adopted.as_raw(), handle);
        increment(&mut y).launch(&adopted, 8).unwrap();
    }
    assert_eq!(y.to_vec().unwrap(), [3; 8]);
}
