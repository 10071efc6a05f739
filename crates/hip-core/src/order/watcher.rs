//! Runs host code once a lane has reached a marker.
//!
//! The drivers' own callbacks stall the stream and may not call the driver, as even dropping a buffer
//! does. So a lane that needs one gets a thread.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::Marker;
use crate::{Device, Error, Result};

/// The longest sleep between two looks at a marker. Waiting in the driver would keep a core busy.
const LONGEST_SLEEP: Duration = Duration::from_millis(1);

type Job = Box<dyn FnOnce(Result<()>) + Send>;

pub(super) struct Watcher {
    sender: mpsc::Sender<(Arc<Marker>, Job)>,
    /// Each job has a clone until it is over.
    token: Arc<()>,
}

thread_local! {
    static IS_WATCHER: Cell<bool> = const { Cell::new(false) };
}

/// Whether the caller is a job.
pub(crate) fn is_watcher() -> bool {
    IS_WATCHER.get()
}

impl Watcher {
    fn start(device: Device, lane: usize) -> Result<Self> {
        let (sender, jobs) = mpsc::channel::<(Arc<Marker>, Job)>();
        let watch = move || {
            IS_WATCHER.set(true);
            for (marker, job) in jobs {
                // An executor's waker may panic, and the lane's later jobs must still run.
                _ = catch_unwind(AssertUnwindSafe(|| job(device.sleep_until(&marker))));
            }
        };
        let thread = thread::Builder::new().name(format!("hip stream {lane}"));
        thread
            .spawn(watch)
            .map(|_| Self { sender, token: Arc::default() })
            .map_err(Error::no_thread)
    }

    pub fn is_idle(&self) -> bool {
        Arc::strong_count(&self.token) == 1
    }
}

impl Device {
    /// Runs `job` once a marker is reached, after the jobs that its lane was given before.
    pub(crate) fn when_reached(
        &self,
        marker: Arc<Marker>,
        job: impl FnOnce(Result<()>) + Send + 'static,
    ) -> Result<()> {
        let (lane, mut ledger) = (marker.stamp.lane, self.ledger());
        let watcher = match &mut ledger.lanes[lane].watcher {
            Some(watcher) => watcher,
            none => none.insert(Watcher::start(self.clone(), lane)?),
        };
        let (sender, token) = (watcher.sender.clone(), watcher.token.clone());
        drop(ledger);
        let job = move |reached| {
            job(reached);
            drop(token);
        };
        sender.send((marker, Box::new(job))).map_err(|_| Error::CallbackPanicked)
    }

    fn sleep_until(&self, marker: &Marker) -> Result<()> {
        let start = Instant::now();
        while !self.blame(marker.is_done())? {
            thread::sleep((start.elapsed() / 16).min(LONGEST_SLEEP));
        }
        self.reach(marker)
    }
}
