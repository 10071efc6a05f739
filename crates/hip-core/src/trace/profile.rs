//! The file that `HIP_PROFILE` names, from its making to the program's exit.

use std::ffi::{OsStr, c_int};
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{process, thread};

use super::log;
use super::timeline::{self, Timeline};
use super::timer::{Clock, Timed};
use crate::{Device, Error, Result, unpoisoned};

/// How long an exit waits for work in flight, which might never end.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Profile {
    epoch: Instant,
    /// A forked child must leave the file to its parent.
    process: u32,
    /// One for each device that has had work. It is locked before the timeline.
    clocks: Mutex<Vec<Clock>>,
    timeline: Mutex<Timeline>,
}

impl Profile {
    pub fn create(path: &OsStr) -> Result<Self> {
        let (process, epoch) = (process::id(), Instant::now());
        let numbered = path.to_str().map(|path| path.replace("%p", &process.to_string()));
        let path: PathBuf = numbered.map_or(path.into(), Into::into);
        let file = File::create(&path)
            .map_err(|error| Error::Profile { path, reason: error.to_string() })?;
        finish_at_exit();
        let timeline = Mutex::new(Timeline::new(file, epoch));
        Ok(Self { epoch, process, clocks: Mutex::default(), timeline })
    }

    pub fn timeline(&self) -> MutexGuard<'_, Timeline> {
        unpoisoned(self.timeline.lock())
    }

    pub fn now(&self) -> i64 {
        timeline::since(self.epoch)
    }

    /// Keeps some work until it is over.
    pub fn add(&self, device: &Device, work: Timed) {
        let mut clocks = unpoisoned(self.clocks.lock());
        let index = clocks.iter().position(|clock| clock.device == *device).unwrap_or_else(|| {
            // Handlers run last first, so this one comes before that of the device's driver.
            finish_at_exit();
            let index = clocks.len();
            clocks.push(Clock::new(device.clone(), index));
            index
        });
        clocks[index].add(work);
    }

    /// Writes the work that is over, and returns whether that was all. Each call does this as it ends,
    /// so no more is kept than a stream can have in flight.
    pub fn collect(&self) -> bool {
        let mut clocks = unpoisoned(self.clocks.lock());
        clocks.iter_mut().for_each(|clock| clock.collect(self));
        clocks.iter().all(Clock::is_idle)
    }

    fn finish(&self) {
        let start = Instant::now();
        while !self.collect() {
            if start.elapsed() > PATIENCE {
                log::write("warning: the timeline of HIP_PROFILE lacks work that still runs\n");
                break;
            }
            thread::sleep(Duration::from_millis(1));
        }
        // The drivers may be gone when the next handler runs, so nothing must be left to ask them.
        unpoisoned(self.clocks.lock()).clear();
        self.timeline().close();
    }
}

fn finish_at_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    extern "C" fn finish() {
        if let Some(profile) = super::profile().filter(|profile| profile.process == process::id()) {
            // This thread's locals are destroyed by now, and the drivers use theirs.
            _ = thread::Builder::new().spawn(|| profile.finish()).map(|thread| thread.join());
        }
    }
    atexit(finish);
}
