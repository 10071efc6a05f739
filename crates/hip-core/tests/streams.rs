//! Ordering between streams, events and threads, on whichever device `HIP_PLATFORM` picks.

use std::time::Duration;

use hip_core::{Buffer, Device, Event, Launch, Result, Stream};

const LEN: usize = 4096;

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Device, Stream, Event, Buffer<f32>, Launch, hip_core::Error)>();
};

fn two_streams() -> Result<(Stream, Stream)> {
    let device = Device::best()?;
    Ok((device.stream()?, device.stream()?))
}

/// Queues enough work that what follows it on the stream starts late.
fn delay(stream: &Stream) -> Result<()> {
    let mut scratch = stream.zeros::<u32>(LEN)?;
    (0..8).try_for_each(|_| stream.fill_zeros(&mut scratch))
}

#[test]
fn a_read_waits_for_another_streams_write() -> Result<()> {
    let (a, b) = two_streams()?;
    let (ones, mut x, mut y) = (a.upload(&[1u32; LEN])?, a.zeros(LEN)?, b.zeros(LEN)?);
    delay(&a)?;
    a.copy(&mut x, &ones)?;
    b.copy(&mut y, &x)?;
    assert_eq!(y.to_vec()?, [1; LEN]);
    Ok(())
}

#[test]
fn a_write_waits_for_another_streams_read() -> Result<()> {
    let (a, b) = two_streams()?;
    let (mut x, mut y) = (a.upload(&[1u32; LEN])?, a.zeros(LEN)?);
    delay(&a)?;
    a.copy(&mut y, &x)?;
    b.write(&mut x, &[2; LEN])?;
    assert_eq!((y.to_vec()?, x.to_vec()?), (vec![1; LEN], vec![2; LEN]));
    Ok(())
}

#[test]
fn a_dropped_buffer_outlives_its_readers() -> Result<()> {
    let (a, b) = two_streams()?;
    for readers in [&[&b][..], &[&a, &b]] {
        let x = a.upload(&[1u32; LEN])?;
        let mut copies = Vec::new();
        for reader in readers {
            let mut copy = reader.zeros(LEN)?;
            delay(&b)?;
            reader.copy(&mut copy, &x)?;
            copies.push(copy);
        }
        drop(x);
        let _reuse = a.zeros::<u32>(LEN)?;
        for copy in copies {
            assert_eq!(copy.to_vec()?, [1; LEN]);
        }
    }
    Ok(())
}

#[test]
fn work_survives_its_stream() -> Result<()> {
    for end in [drop, std::mem::forget] {
        let stream = Device::best()?.stream()?;
        let mut y = stream.zeros(LEN)?;
        let x = stream.upload(&[1u32; LEN])?;
        delay(&stream)?;
        stream.copy(&mut y, &x)?;
        drop(x);
        end(stream);
        assert_eq!(y.to_vec()?, [1; LEN]);
    }
    Ok(())
}

#[test]
fn events_order_and_time_work() -> Result<()> {
    let (a, b) = two_streams()?;
    let start = a.record()?;
    delay(&a)?;
    let end = a.record()?;
    b.wait(&end)?;
    b.synchronize()?;
    assert!(start.is_done()? && end.is_done()?);
    assert!(end.elapsed_since(&start)? > Duration::ZERO);
    assert_eq!(start.elapsed_since(&end)?, Duration::ZERO);
    Ok(())
}

#[test]
fn a_stream_takes_more_work_than_its_queue_holds() -> Result<()> {
    let (a, b) = two_streams()?;
    let (x, mut y) = (a.upload(&[5u8])?, a.zeros(1)?);
    let event = a.record()?;
    for _ in 0..2500 {
        b.wait(&event)?;
    }
    b.copy(&mut y, &x)?;
    assert_eq!(y.to_vec()?, [5]);
    Ok(())
}

#[test]
fn threads_share_streams_and_buffers() -> Result<()> {
    let (a, b) = two_streams()?;
    let expected: Vec<u32> = (0..64).collect();
    let (x, mut y) = (a.upload(&expected)?, b.zeros(64)?);
    let (front, back) = y.split_at_mut(32);
    std::thread::scope(|scope| {
        let threads = [(front, &x[..32]), (back, &x[32..])].map(|(to, from)| {
            let streams = [&a, &b].into_iter().cycle();
            scope.spawn(move || streams.take(8).try_for_each(|stream| stream.copy(to, from)))
        });
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    assert_eq!(y.to_vec()?, expected);
    Ok(())
}
