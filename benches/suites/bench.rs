//! Sizes, inputs and timing.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;
use bytemuck::Pod;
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
        self.sizes_among(case, &[*range.start(), *range.end()])
    }

    /// Rising `fixed` sizes, and as many that the seed picks between their ends.
    pub fn sizes_among(&self, case: &str, fixed: &[usize]) -> Vec<usize> {
        if !self.wants(case) {
            return Vec::new();
        }
        let picks = self.picks(case, fixed[0]..=fixed[fixed.len() - 1]);
        let mut sizes: Vec<_> = picks.take(fixed.len()).chain(fixed.iter().copied()).collect();
        sizes.sort();
        sizes
    }

    /// Sizes that the seed picks log-uniformly. Each `purpose` has its own.
    pub fn picks(
        &self,
        purpose: &str,
        range: RangeInclusive<usize>,
    ) -> impl Iterator<Item = usize> + use<> {
        let (mut rng, (low, high)) = (self.rng(purpose), range.into_inner());
        std::iter::repeat_with(move || {
            (low as f64 * (high as f64 / low as f64).powf(rng.f64())) as usize
        })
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

    /// As [`random`](Self::random), but quicker for a large buffer: the values repeat after a million.
    pub fn repeating<T: Value + Pod>(
        &self,
        purpose: &str,
        len: usize,
        draw: impl Fn(&mut Rng) -> T,
    ) -> Result<Buffer<T>> {
        let (period, mut all) =
            (self.random(purpose, 1_000_003.min(len), draw)?, self.stream.unspecified(len)?);
        for start in (0..len).step_by(period.len()) {
            let part = period.len().min(len - start);
            self.stream.copy(&mut all[start..][..part], &period[..part])?;
        }
        Ok(all)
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
