//! Times work on the device, between two events, and finds its place on the host's timeline.

use std::collections::{BTreeMap, VecDeque};

use super::profile::Profile;
use super::timeline::Track;
use super::{note, profile};
use crate::backend::{Driver, RawEvent};
use crate::{Device, Result, Stream};

/// Drivers give times as `f32`, which is good to 60 ns over this many.
const ANCHOR_REACH: i64 = 1_000_000_000;

/// What a stream is given to do.
#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    /// Also a graph's replay, or other code's work.
    Kernel(&'a str),
    /// A copy or a fill, and its bytes.
    Transfer(&'static str, usize),
    /// An operation that only takes its place in the order.
    Nothing,
}

/// Puts on the timeline what the driver's stream is given until the result is dropped.
#[inline]
pub(crate) fn time<'a>(stream: &'a Stream, work: Work<'a>) -> Option<Timer<'a>> {
    match work {
        Work::Kernel(_) => {}
        Work::Transfer(name, bytes) => note!(COPY, "{name}: {bytes} bytes on {stream:?}"),
        Work::Nothing => return None,
    }
    Timer::start(profile()?, stream, work)
}

pub(crate) struct Timer<'a> {
    profile: &'static Profile,
    stream: &'a Stream,
    work: Work<'a>,
    submitted: i64,
    start: Option<Moment>,
}

impl<'a> Timer<'a> {
    #[cold]
    fn start(profile: &'static Profile, stream: &'a Stream, work: Work<'a>) -> Option<Self> {
        // Nothing runs in a capture. Its graph is timed as a whole.
        if stream.capture_in_progress().is_some() {
            return None;
        }
        let submitted = profile.now();
        Some(Self { profile, stream, work, submitted, start: Some(Moment::record(stream)?) })
    }
}

impl Drop for Timer<'_> {
    #[cold]
    fn drop(&mut self) {
        let Self { profile, stream, work, submitted, .. } = *self;
        let Some((start, end)) = self.start.take().zip(Moment::record(stream)) else { return };
        let (name, bytes) = match work {
            Work::Kernel(name) => (name.into(), None),
            Work::Transfer(name, bytes) => (name.into(), Some(bytes)),
            Work::Nothing => return,
        };
        let timed = Timed { stream: stream.lane(), name, bytes, submitted, start, end };
        profile.add(stream.device(), timed);
    }
}

/// A driver's timed event.
struct Moment {
    driver: &'static dyn Driver,
    event: RawEvent,
}

impl Moment {
    /// A device that fails here also fails the call that is being timed, which says why.
    fn record(stream: &Stream) -> Option<Self> {
        let driver = stream.device().driver();
        // SAFETY: the stream is this driver's.
        Some(Self { driver, event: unsafe { driver.record(stream.raw(), true) }.ok()? })
    }

    /// True also on a broken device, where it never will.
    fn has_passed(&self) -> bool {
        // SAFETY: the event lives as long as `self`.
        unsafe { self.driver.is_done(self.event) }.unwrap_or(true)
    }

    /// In nanoseconds, and negative if `other` came later.
    ///
    /// # Safety
    /// Both must have passed, on one device.
    unsafe fn since(&self, other: &Self) -> Result<i64> {
        // SAFETY: the caller's duty.
        let between = |start, end| unsafe { self.driver.elapsed(start, end) };
        match between(other.event, self.event)?.as_nanos() {
            0 => Ok(-(between(self.event, other.event)?.as_nanos() as i64)),
            nanoseconds => Ok(nanoseconds as i64),
        }
    }
}

impl Drop for Moment {
    fn drop(&mut self) {
        // SAFETY: nothing else holds the event.
        _ = unsafe { self.driver.destroy_event(self.event) };
    }
}

/// Work that has been submitted, and is not yet on the timeline.
pub(super) struct Timed {
    stream: usize,
    name: String,
    /// None for a kernel.
    bytes: Option<usize>,
    submitted: i64,
    start: Moment,
    end: Moment,
}

/// Relates one device's time to the host's, with no waiting. Work starts after it is submitted and ends
/// before it is seen to be over, so the device's time is shifted whenever it says otherwise.
pub(super) struct Clock {
    pub device: Device,
    index: usize,
    /// A moment that has passed, and its place on the timeline.
    anchor: Option<(Moment, i64)>,
    pending: BTreeMap<usize, VecDeque<Timed>>,
    /// Where the last slice of each track ends.
    ends: BTreeMap<Track, i64>,
}

impl Clock {
    pub fn new(device: Device, index: usize) -> Self {
        Self { device, index, anchor: None, pending: BTreeMap::new(), ends: BTreeMap::new() }
    }

    pub fn add(&mut self, work: Timed) {
        self.pending.entry(work.stream).or_default().push_back(work);
    }

    pub fn is_idle(&self) -> bool {
        self.pending.values().all(VecDeque::is_empty)
    }

    /// Writes the work that is over.
    pub fn collect(&mut self, profile: &Profile) {
        let mut over = Vec::new();
        for queue in self.pending.values_mut() {
            over.extend(std::iter::from_fn(|| queue.pop_front_if(|work| work.end.has_passed())));
        }
        // Work that waited for another stream's was submitted after it, and must get the same shifts.
        over.sort_by_key(|work| work.submitted);
        let now = profile.now();
        // A broken device has no times to give.
        over.into_iter().for_each(|work| _ = self.write(profile, work, now));
    }

    fn write(&mut self, profile: &Profile, work: Timed, now: i64) -> Result<()> {
        // SAFETY: the work is over, as is the anchor's, and all of it is this device's.
        let since = |later: &Moment, earlier| unsafe { later.since(earlier) };
        let duration = since(&work.end, &work.start)?.max(0);
        let (by_device, reach) = match &self.anchor {
            Some((moment, time)) => {
                since(&work.start, moment).map(|after| (time + after, after))?
            }
            None => (work.submitted, i64::MAX),
        };
        let start = by_device.min(now - duration).max(work.submitted);
        if start != by_device || reach > ANCHOR_REACH {
            self.anchor = Some((work.start, start));
        }

        let (track, mut timeline) = (Track::of_stream(self.index, work.stream), profile.timeline());
        let end = self.ends.entry(track).or_insert_with(|| {
            timeline.name_process(track, &self.device.to_string());
            timeline.name_track(track, &format!("stream {}", work.stream));
            0
        });
        let start = start.max(*end);
        *end = start + duration;
        let category = if work.bytes.is_some() { "copy" } else { "kernel" };
        let bytes = work.bytes.map(|bytes| ("bytes", bytes.to_string()));
        timeline.slice(track, (start, duration), (category, &work.name), bytes.as_slice());
        Ok(())
    }
}
