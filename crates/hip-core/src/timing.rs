//! Times work by the device's events.

use std::fmt;
use std::time::Duration;

use crate::{Error, Result, Stream, traced};

const SAMPLES: usize = 15;
/// Calls are batched until a sample lasts about this long, so that the events' own cost vanishes.
const SAMPLE_TIME: Duration = Duration::from_millis(2);
const LARGEST_BATCH: u32 = 200;

/// How long one call of some work takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The figure to quote.
    pub median: Duration,
    /// That of the fastest sample.
    pub fastest: Duration,
    /// That of the slowest sample.
    pub slowest: Duration,
}

type Work<'a, E> = &'a mut dyn FnMut(&Stream) -> Result<(), E>;

impl Stream {
    /// Times what `work` queues on this stream. After a warm-up it takes 15 samples, each of as many
    /// calls as fill about 2 ms. Data that fits in the device's cache is timed there.
    pub fn time(&self, mut work: impl FnMut(&Stream) -> Result<()>) -> Result<Timing> {
        traced!("Stream::time", stream = self)
            .run(|| self.time_each([&mut work]).map(|[timing]| timing))
    }

    /// As [`time`](Self::time), for rivals. They take turns, so that a change of clock speed meets them all.
    pub fn time_each<const N: usize, E: From<Error>>(
        &self,
        mut rivals: [Work<E>; N],
    ) -> Result<[Timing; N], E> {
        let mut quickest = Duration::MAX;
        for work in &mut rivals {
            // The first call loads code and fills pools.
            self.sample(*work, 1)?;
            quickest = quickest.min(self.sample(*work, 2)?);
        }
        let calls = (SAMPLE_TIME.div_duration_f64(quickest) as u32).clamp(1, LARGEST_BATCH);
        let mut times = [[Duration::ZERO; SAMPLES]; N];
        for turn in 0..SAMPLES {
            for (work, times) in rivals.iter_mut().zip(&mut times) {
                times[turn] = self.sample(*work, calls)?;
            }
        }
        Ok(times.map(|mut times| {
            times.sort();
            Timing { median: times[SAMPLES / 2], fastest: times[0], slowest: times[SAMPLES - 1] }
        }))
    }

    fn sample<E: From<Error>>(&self, work: Work<E>, calls: u32) -> Result<Duration, E> {
        let start = self.record()?;
        (0..calls).try_for_each(|_| work(self))?;
        let end = self.record()?;
        self.synchronize()?;
        Ok(end.elapsed_since(&start)? / calls)
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2?} (from {:.2?} to {:.2?})", self.median, self.fastest, self.slowest)
    }
}
