use std::sync::{Arc, mpsc};
use std::task::{Context, Wake};
use std::time::Duration;

use futures_lite::future::{block_on, poll_once};
use hip::Error;

use crate::common::{panic_of, stream};
use crate::{add, increment};

#[test]
fn callbacks_run_in_order_and_may_use_the_runtime() {
    let (stream, (sender, receiver)) = (Arc::new(stream()), mpsc::channel());
    for count in 1..=4 {
        let (mut y, sender, own) = (stream.zeros(1).unwrap(), sender.clone(), stream.clone());
        (0..count).for_each(|_| increment(&mut y).launch(&stream, 1).unwrap());
        let callback = move |result: hip::Result<()>| {
            result.and(own.synchronize()).unwrap();
            sender.send(y.to_vec().unwrap()[0]).unwrap();
        };
        stream.callback(callback).unwrap();
    }
    stream.synchronize().unwrap();
    assert_eq!(receiver.try_iter().collect::<Vec<_>>(), [1, 2, 3, 4]);
}

#[test]
fn a_callback_hears_of_a_kernels_panic_and_the_stream_of_a_callbacks() {
    let (stream, (sender, receiver)) = (stream(), mpsc::channel());
    add(&stream.zeros(1).unwrap(), &mut stream.zeros(2).unwrap()).launch(&stream, 2).unwrap();
    stream.callback(move |result| sender.send(result).unwrap()).unwrap();
    assert_eq!(panic_of(receiver.recv().unwrap()), panic_of(stream.synchronize()));

    stream.callback(|_| panic!("on purpose")).unwrap();
    assert!(matches!(stream.synchronize(), Err(Error::CallbackPanicked)));
    stream.synchronize().unwrap();
}

#[test]
fn streams_events_and_reads_can_be_awaited() {
    let stream = stream();
    let mut y = stream.zeros(100).unwrap();
    block_on(async {
        increment(&mut y).launch(&stream, 100).unwrap();
        let event = stream.record().unwrap();
        event.clone().await.unwrap();
        assert!(event.is_done().unwrap());
        increment(&mut y).launch(&stream, 100).unwrap();
        assert_eq!(y.to_vec_async().await.unwrap(), [2; 100]);
    });
}

#[test]
fn a_future_is_pending_until_its_turn_and_dropping_it_loses_no_failure() {
    let (stream, (open, gate)) = (stream(), mpsc::channel());
    stream.callback(move |_| gate.recv().unwrap()).unwrap();
    add(&stream.zeros(1).unwrap(), &mut stream.zeros(2).unwrap()).launch(&stream, 2).unwrap();
    assert!(block_on(poll_once(stream.finished())).is_none());
    open.send(()).unwrap();
    assert_eq!(panic_of(block_on(stream.finished())).kernel, "add");
}

#[test]
fn callbacks_and_futures_hear_of_no_later_launchs_panic() {
    let (stream, (open, gate), (sender, receiver)) = (stream(), mpsc::channel(), mpsc::channel());
    stream.callback(move |_| gate.recv().unwrap()).unwrap();
    stream.callback(move |result| sender.send(result).unwrap()).unwrap();
    let finished = stream.finished();
    add(&stream.zeros(1).unwrap(), &mut stream.zeros(2).unwrap()).launch(&stream, 2).unwrap();
    stream.record().unwrap().synchronize().unwrap();
    open.send(()).unwrap();
    receiver.recv().unwrap().unwrap();
    block_on(finished).unwrap();
    assert_eq!(panic_of(stream.synchronize()).kernel, "add");
}

#[test]
fn a_dropped_streams_callbacks_keep_its_panic_and_delay_no_other_stream() {
    let (old, (open, gate), (sender, receiver)) = (stream(), mpsc::channel(), mpsc::channel());
    old.callback(move |_| gate.recv_timeout(Duration::from_secs(20)).unwrap()).unwrap();
    add(&old.zeros(1).unwrap(), &mut old.zeros(2).unwrap()).launch(&old, 2).unwrap();
    old.callback(move |result| sender.send(result).unwrap()).unwrap();
    old.device().synchronize().unwrap();
    drop(old);
    block_on(stream().finished()).unwrap();
    open.send(()).unwrap();
    assert_eq!(panic_of(receiver.recv().unwrap()).kernel, "add");
}

#[test]
fn a_waker_that_panics_spoils_no_later_future() {
    struct Broken;
    impl Wake for Broken {
        fn wake(self: Arc<Self>) {
            panic!("on purpose")
        }
    }
    let (stream, (open, gate)) = (stream(), mpsc::channel());
    stream.callback(move |_| gate.recv().unwrap()).unwrap();
    let (mut first, waker) = (Box::pin(stream.finished()), Arc::new(Broken).into());
    assert!(first.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    open.send(()).unwrap();
    block_on(stream.finished()).unwrap();
}
