//! Host code that follows a stream's work: callbacks and futures.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, mpsc};

use futures_channel::oneshot;
use hip_device::Value;

use crate::order::{Access, Stamp, is_watcher};
use crate::{Error, Event, Result, Slice, Stream, allocation, traced};

/// Set once a stream has had a callback. It says whether one has panicked.
pub(crate) type Callbacks = OnceLock<Arc<AtomicBool>>;

impl Stream {
    /// Calls `callback` on a thread of the runtime once the work submitted so far is over.
    ///
    /// It gets what [`synchronize`](Self::synchronize) would return for that work, which is left for
    /// that call too. A stream's callbacks run in order, and do not hold back its later work. They may
    /// use the whole runtime, but must not block on a future of their own stream.
    pub fn callback(&self, callback: impl FnOnce(Result<()>) + Send + 'static) -> Result<()> {
        traced!("Stream::callback", stream = self).run(|| {
            let Event { device, marker } = self.record()?;
            let (end, panicked) = (marker.stamp, self.callbacks.get_or_init(Arc::default).clone());
            self.device().when_reached(marker, move |reached| {
                let result = reached.and_then(|()| device.peek_failure(end));
                if catch_unwind(AssertUnwindSafe(|| callback(result))).is_err() {
                    panicked.store(true, Relaxed);
                }
            })
        })
    }

    /// As [`synchronize`](Self::synchronize), for any executor. It covers the work submitted before this
    /// call, and dropping it cancels nothing.
    pub fn finished(&self) -> impl Future<Output = Result<()>> + Send + '_ {
        let recorded = self.record().map(|event| (event.marker.stamp, event.into_future()));
        async {
            let (end, event) = recorded?;
            event.await.and_then(|()| self.take_failure(end))
        }
    }

    pub(crate) fn wait_for_callbacks(&self) -> Result<()> {
        // A callback that waited for callbacks could wait for itself.
        if self.callbacks.get().is_none() || is_watcher() {
            return Ok(());
        }
        let (sender, receiver) = mpsc::channel();
        self.device()
            .when_reached(self.record()?.marker, move |reached| _ = sender.send(reached))?;
        receiver.recv().unwrap_or(Err(Error::CallbackPanicked))
    }

    pub(crate) fn take_failure(&self, through: Stamp) -> Result<()> {
        self.device().take_failure(through)?;
        let panicked = self.callbacks.get().is_some_and(|panicked| panicked.swap(false, Relaxed));
        if panicked { Err(Error::CallbackPanicked) } else { Ok(()) }
    }
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<()>> + Send + Sync>>;

    fn into_future(self) -> Self::IntoFuture {
        let (sender, receiver) = oneshot::channel();
        let watched = self.device.when_reached(self.marker, |reached| _ = sender.send(reached));
        Box::pin(async {
            watched?;
            receiver.await.unwrap_or(Err(Error::CallbackPanicked))
        })
    }
}

impl<T: Value> Slice<T> {
    /// As [`to_vec`](Self::to_vec), but awaits the work that writes these elements. Only the copy blocks;
    /// one to [pinned](Stream::pinned) memory would not.
    pub async fn to_vec_async(&self) -> Result<Vec<T>> {
        if self.bytes() > 0 {
            let stream = allocation::device_at(self.address()).stream()?;
            stream.claim(&[self.span(Access::Read)])?;
            stream.finished().await?;
        }
        self.to_vec()
    }
}
