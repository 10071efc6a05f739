//! Sizes, inputs and timing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use hip::{Buffer, Stream, Value};

use crate::results::Row;

pub struct Bench {
    pub stream: Stream,
    pub rows: Vec<Row>,
    seed: u64,
    only: Option<String>,
}

impl Bench {
    pub fn new(stream: Stream, seed: u64, only: Option<String>) -> Self {
        Self { stream, rows: Vec::new(), seed, only }
    }

    fn rng(&self, purpose: &str) -> Rng {
        Rng::with_seed(
            BuildHasherDefault::<DefaultHasher>::default().hash_one((self.seed, purpose)),
        )
    }

    /// Whether `--only` lets this case run.
    pub fn wants(&self, case: &str) -> bool {
        self.only.as_ref().is_none_or(|only| case.starts_with(only))
    }

    /// The two ends of a range, and two sizes that the seed picks log-uniformly from it.
    pub fn sizes(&self, case: &str, range: RangeInclusive<usize>) -> Vec<usize> {
        if !self.wants(case) {
            return Vec::new();
        }
        let (mut rng, (&low, &high)) = (self.rng(case), (range.start(), range.end()));
        let mut pick = || (low as f64 * (high as f64 / low as f64).powf(rng.f64())) as usize;
        let mut sizes = vec![low, pick(), pick(), high];
        sizes.sort();
        sizes
    }

    /// Uploads random values. Each `purpose` has its own.
    pub fn random<T: Value>(
        &self,
        purpose: &str,
        len: usize,
        draw: impl Fn(&mut Rng) -> T,
    ) -> Result<Buffer<T>> {
        let mut rng = self.rng(purpose);
        Ok(self.stream.upload(&(0..len).map(|_| draw(&mut rng)).collect::<Vec<_>>())?)
    }

    /// Times both sides in turns with the device's events, and keeps their medians.
    pub fn time(
        &mut self,
        case: String,
        mut ours: impl FnMut(&Stream) -> Result<()>,
        peer_name: &str,
        mut peer: impl FnMut(&Stream) -> Result<()>,
    ) -> Result<()> {
        let timings = self.stream.time_each([&mut ours, &mut peer])?;
        self.note(case, timings.map(|timing| timing.median), peer_name);
        Ok(())
    }

    /// Keeps our time and the peer's.
    pub fn note(&mut self, case: String, times: [Duration; 2], peer_name: &str) {
        let [ours_ms, peer_ms] = times.map(|time| time.as_secs_f64() * 1e3);
        let row = Row { case, ours_ms, peer: peer_name.into(), peer_ms };
        println!("{row}");
        self.rows.push(row);
    }
}
