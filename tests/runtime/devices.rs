use std::sync::Arc;
use std::time::Duration;

use hip::prelude::*;
use hip::{Error, Platform, Priority};

use crate::common::stream;
use crate::increment;

#[test]
fn each_device_describes_itself() {
    let all = Device::all().unwrap();
    for (index, device) in all.iter().enumerate() {
        assert_eq!(Device::get(index).unwrap(), *device);
        assert_eq!(Device::of(device.platform()).unwrap()[device.ordinal()], *device);
        assert!(device.multiprocessors() > 0);
        assert!(device.free_memory().unwrap() > 0);
        let is_gpu = device.platform() != Platform::Cpu;
        assert_eq!(device.versions().driver.is_some(), is_gpu);
        assert_eq!(device.pci_address().is_some(), is_gpu);
    }
    assert!(matches!(Device::get(all.len()), Err(Error::NoSuchDevice { .. })));
}

#[test]
fn occupancy_falls_as_blocks_grow() {
    let stream = stream();
    let (device, mut y) = (stream.device(), stream.zeros(1).unwrap());
    let launch = increment(&mut y);
    let blocks = |threads: usize, bytes| launch.occupancy(device, threads, bytes).unwrap();
    assert!(blocks(64, 0) >= blocks(256, 0) && blocks(256, 0) >= 1);
    assert_eq!(blocks(64, device.limits().shared_bytes), 1);
    let fullest = launch.fullest_block(device, 0).unwrap();
    assert!(fullest * blocks(fullest, 0) >= 256 * blocks(256, 0));
    assert!(matches!(launch.occupancy(device, 2048, 0), Err(Error::ShapeTooLarge { .. })));
}

#[test]
fn streams_of_all_priorities_keep_a_buffer_in_order() {
    let device = Device::best().unwrap();
    let mut y = stream().zeros(64).unwrap();
    for priority in [Priority::Low, Priority::High, Priority::Normal, Priority::High] {
        increment(&mut y).launch(&device.stream_with_priority(priority).unwrap(), 64).unwrap();
    }
    assert_eq!(y.to_vec().unwrap(), [4; 64]);
}

#[test]
fn each_thread_has_one_default_stream() {
    let own = || Device::best().unwrap().default_stream().unwrap();
    assert!(Arc::ptr_eq(&own(), &own()));
    assert!(!Arc::ptr_eq(&own(), &std::thread::spawn(own).join().unwrap()));
}

#[test]
fn timing_repeats_the_work_and_orders_its_samples() {
    let stream = stream();
    let (mut y, mut calls) = (stream.zeros(1).unwrap(), 0);
    let work = |stream: &Stream| {
        calls += 1;
        std::thread::sleep(Duration::from_millis(1));
        increment(&mut y).launch(stream, 1)
    };
    let timing = stream.time(work).unwrap();
    assert!(timing.fastest <= timing.median && timing.median <= timing.slowest);
    assert!(calls > 15 && y.to_vec().unwrap() == [calls]);
}

#[test]
fn types_cross_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(Device, Stream, Buffer<u8>, hip::HostBuffer<u8>, hip::HostView<&mut [u8]>)>();
    shared::<(hip::Event, hip::Graph, hip::Module, hip::ModuleKernel, Error)>();
}
