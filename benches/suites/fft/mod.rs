//! `hip-fft` beside cuFFT, with kernels in CUDA C++ for what cuFFT leaves to its user.

mod cufft;

use std::ffi::c_void;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cufft::{Kind, Peer};
use hip::prelude::*;
use hip_fft::{Complex, Convolution, Direction, Real, Sample, Transform};

use crate::bench::Bench;

/// The values in a batch: five or ten times the cache.
const POINTS: usize = 1 << 25;
const AWKWARD: [usize; 12] = [67, 97, 131, 251, 509, 1009, 1234, 2039, 4093, 8191, 20011, 69997];
const CONVOLVED: [usize; 6] = [256, 512, 1024, 2048, 4096, 8192];
const LARGEST_BYTES: usize = 1 << 30;

/// Random input, and room for each side's output.
struct Race<T> {
    input: Buffer<Complex<T>>,
    ours: Buffer<Complex<T>>,
    peers: Buffer<Complex<T>>,
}

fn raw<E>(slice: &Slice<E>) -> *mut c_void {
    slice.as_ptr().cast_mut().cast()
}

fn name<T>(group: &str) -> String {
    format!("{group}_f{}", 8 * size_of::<T>())
}

impl<T: Real> Race<T>
where
    Complex<T>: Sample<Real = T>,
{
    fn new(bench: &Bench, len: usize) -> Result<Self> {
        let part = |rng: &mut fastrand::Rng| T::nearest(rng.f64() - 0.5);
        let input = bench.repeating("input", len, |rng| Complex::new(part(rng), part(rng)))?;
        Ok(Self { input, ours: bench.stream.zeros(len)?, peers: bench.stream.zeros(len)? })
    }

    /// Checks that both sides write the same first `len` values, and times them.
    fn run(
        &mut self,
        bench: &mut Bench,
        (case, len): (String, usize),
        mut ours: impl FnMut(&Stream, &Slice<Complex<T>>, &mut Slice<Complex<T>>) -> hip::Result<()>,
        peer: impl Fn(*mut c_void, *mut c_void) -> Result<()>,
    ) -> Result<()> {
        let (from, to) = (raw(&self.input), raw(&self.peers));
        peer(from, to)?;
        ours(&bench.stream, &self.input, &mut self.ours)?;
        bench.stream.synchronize()?;
        let last = len.saturating_sub(1 << 16)..len;
        let (own, peers) = (self.ours[last.clone()].to_vec()?, self.peers[last].to_vec()?);
        let sum = |terms: &mut dyn Iterator<Item = Complex<T>>| {
            terms.fold(T::zero(), |sum, z| sum + z.norm_sqr())
        };
        let error =
            sum(&mut own.iter().zip(&peers).map(|(a, b)| a - b)) / sum(&mut peers.iter().copied());
        ensure!(error < T::nearest(1e-10), "{case} differs from its peer");
        bench.time(
            case,
            |stream| Ok(ours(stream, &self.input, &mut self.ours)?),
            "cuFFT",
            |_| peer(from, to),
        )
    }

    fn forward(
        &mut self,
        bench: &mut Bench,
        case: String,
        shape: &[usize],
        batch: usize,
    ) -> Result<()> {
        let plan = Transform::of(shape).batch(batch).complex::<T>(&bench.stream)?;
        let (len, peer) =
            (plan.signal_len(), Peer::new::<T>(&bench.stream, Kind::Complex, shape, batch)?);
        // SAFETY: the buffers are long enough.
        let peer = |from, to| unsafe { peer.execute(from, to, false) };
        self.run(
            bench,
            (case, len),
            |stream, x, y| plan.forward(stream, &x[..len], &mut y[..len]),
            peer,
        )
    }
}

/// Whether a prime factor is above 61.
fn has_large_factor(len: usize) -> bool {
    (2..=61)
        .find(|&factor| len.is_multiple_of(factor))
        .map_or(len > 1, |factor| has_large_factor(len / factor))
}

pub fn awkward(bench: &mut Bench) -> Result<()> {
    fn run<T: Real>(bench: &mut Bench) -> Result<()>
    where
        Complex<T>: Sample<Real = T>,
    {
        let mut race = Race::<T>::new(bench, POINTS)?;
        for near in bench.sizes_among("awkward", &AWKWARD) {
            let len = (near..).find(|&len| has_large_factor(len)).expect("primes never end");
            race.forward(bench, format!("{} {len}", name::<T>("awkward")), &[len], POINTS / len)?;
        }
        Ok(())
    }
    run::<f32>(bench)?;
    run::<f64>(bench)
}

pub fn convolve(bench: &mut Bench) -> Result<()> {
    fn run<T: Real>(bench: &mut Bench) -> Result<()>
    where
        Complex<T>: Sample<Real = T>,
    {
        let mut race = Race::<T>::new(bench, POINTS)?;
        for len in bench.sizes_among("convolve", &CONVOLVED) {
            let (stream, batch) = (&bench.stream, POINTS / len);
            let (filter, all) = (&race.input[..len], len * batch);
            let (convolution, spectrum) =
                (Convolution::circular(stream, filter, batch)?, stream.zeros::<Complex<T>>(len)?);
            let (one, plan) = (
                Peer::new::<T>(stream, Kind::Complex, &[len], 1)?,
                Peer::new::<T>(stream, Kind::Complex, &[len], batch)?,
            );
            // SAFETY: the buffers are long enough, and outlive the work.
            let peer = unsafe {
                one.execute(raw(filter), raw(&spectrum), false)?;
                one.divide(raw(&spectrum), 2 * len, len)?;
                |from, to| {
                    plan.execute(from, to, false)?;
                    plan.multiply(to, all, raw(&spectrum), len)?;
                    plan.execute(to, to, true)
                }
            };
            let group = if len.is_power_of_two() { "power_of_two" } else { "seeded" };
            let case = (format!("{} {len}", name::<T>(group)), all);
            race.run(
                bench,
                case,
                |stream, x, y| convolution.apply(stream, &x[..all], &mut y[..all]),
                peer,
            )?;
        }
        Ok(())
    }
    run::<f32>(bench)?;
    run::<f64>(bench)
}

pub fn kinds(bench: &mut Bench) -> Result<()> {
    kinds_of::<f32>(bench)?;
    kinds_of::<f64>(bench)
}

fn kinds_of<T: Real + Sample<Real = T>>(bench: &mut Bench) -> Result<()>
where
    Complex<T>: Sample<Real = T>,
{
    let most = LARGEST_BYTES / size_of::<Complex<T>>();
    let mut race = Race::<T>::new(bench, most)?;
    let mut reals = bench.repeating("reals", most, |rng| T::nearest(rng.f64() - 0.5))?;
    let mut spare = bench.stream.zeros::<Complex<T>>(most)?;
    for (rank, longest) in [(1, 1 << 20), (2, 4096), (3, 256)] {
        // The largest fills the buffers, and the others are single transforms.
        for len in bench.sizes(&format!("rank {rank}"), 16..=longest) {
            let (shape, volume) = (&vec![len; rank][..], len.pow(rank as u32));
            let batch = if len == longest { most / volume } else { 1 };
            let case = |group| format!("{} {len}^{rank}", name::<T>(group));
            let (stream, all, transform) =
                (&bench.stream, volume * batch, Transform::of(shape).batch(batch));
            let (complex, real) = (transform.complex::<T>(stream)?, transform.real::<T>(stream)?);
            let bins = real.spectrum_len();
            let [c2c, r2c, c2r] = [Kind::Complex, Kind::RealForward, Kind::RealInverse]
                .map(|kind| Peer::new::<T>(stream, kind, shape, batch));
            let (c2c, r2c, c2r, spare) = (c2c?, r2c?, c2r?, spare.as_mut_ptr().cast());

            race.forward(bench, case("forward"), shape, batch)?;
            // SAFETY: the buffers are long enough, here and below.
            let peer = |from, to| unsafe {
                c2c.execute(from, to, true).and_then(|()| c2c.divide(to, 2 * all, volume))
            };
            race.run(
                bench,
                (case("inverse"), all),
                |stream, x, y| complex.inverse(stream, &x[..all], &mut y[..all]),
                peer,
            )?;
            // SAFETY: as above.
            let peer = |_, to| unsafe { r2c.execute(raw(&reals), to, false) };
            race.run(
                bench,
                (case("real_forward"), bins),
                |stream, _, y| real.forward(stream, &reals[..all], &mut y[..bins]),
                peer,
            )?;

            // Both sides turn those spectra back, and keep them. The result must be the signals.
            let (before, spectra, signals) =
                (reals[..all.min(64)].to_vec()?, &race.ours[..bins], raw(&reals));
            // SAFETY: as above.
            let peer = |_: &Stream| unsafe {
                c2r.copy(spare, raw(spectra), bins * size_of::<Complex<T>>())?;
                c2r.execute(spare, signals, true).and_then(|()| c2r.divide(signals, all, volume))
            };
            real.inverse(&bench.stream, spectra, &mut reals[..all])?;
            let is_back = reals[..before.len()]
                .to_vec()?
                .iter()
                .zip(&before)
                .all(|(&a, &b)| (a - b).abs() < T::nearest(1e-4));
            ensure!(is_back, "{} does not undo the forward transform", case("real_inverse"));
            bench.time(
                case("real_inverse"),
                |stream| Ok(real.inverse(stream, spectra, &mut reals[..all])?),
                "cuFFT",
                peer,
            )?;
            plans::<T>(bench, case("plan"), shape, batch)?;
        }
    }
    Ok(())
}

/// Times making a plan that is ready to run, and dropping it, by the host's clock.
fn plans<T: Real>(bench: &mut Bench, case: String, shape: &[usize], batch: usize) -> Result<()> {
    let stream = &bench.stream;
    let ours = || -> Result<()> {
        let plan = Transform::of(shape).batch(batch).complex::<T>(stream)?;
        Ok(plan.as_raw().prepare(stream, Direction::Forward).and_then(|()| stream.synchronize())?)
    };
    let peer = || Peer::new::<T>(stream, Kind::Complex, shape, batch).map(drop);
    let mut times = [[Duration::ZERO; 7]; 2];
    for sample in 0..7 {
        for (make, times) in [&ours as &dyn Fn() -> Result<()>, &peer].into_iter().zip(&mut times) {
            let start = Instant::now();
            make()?;
            times[sample] = start.elapsed();
        }
    }
    bench.note(case, times.map(|mut times| *times.select_nth_unstable(3).1), "cuFFT");
    Ok(())
}
