//! Walks the grid of a routine's choices.

use std::env;
use std::sync::Arc;

use fastrand::Rng;
use hip::{Buffer, Error, Platform, Result, Stream};
use hip_blas::{Blas, Complex64, Element, Engine, Factor};

use crate::common::{skip, stream};
use crate::operand::{Exact, Number};

const SMALL: &[usize] = &[0, 1, 2, 3, 5, 9];
/// On both sides of the edges of tiles.
const LARGE: &[usize] = &[33, 63, 64, 65, 127, 129];

/// One point of the grid. Each choice takes a digit of its number.
pub struct Case<'a> {
    pub on: Blas<'a>,
    pub stream: &'a Arc<Stream>,
    pub is_raw: bool,
    pub rng: Rng,
    sizes: &'static [usize],
    digits: usize,
    /// The size of the grid, as far as it has been explored.
    points: usize,
    choices: String,
    faults: Vec<String>,
}

/// An `alpha` or a `beta`, for either layer and for the reference.
pub struct Scale<T> {
    pub exact: Complex64,
    pub host: T,
    pub device: Buffer<T>,
    pub raw: Factor<T>,
}

impl Case<'_> {
    pub fn pick<T: Copy + std::fmt::Debug>(&mut self, name: &str, options: &[T]) -> T {
        let choice = options[self.digits % options.len()];
        (self.digits, self.points) = (self.digits / options.len(), self.points * options.len());
        self.choices += &format!(" {name}={choice:?}");
        choice
    }

    pub fn size(&mut self, name: &str) -> usize {
        self.pick(name, self.sizes)
    }

    /// The raw layer gets it from the host or from the device, at random.
    pub fn scale<T: Number>(&mut self, name: &str) -> Result<Scale<T>> {
        let other = if name == "beta" { (1.3, -1.1) } else { (0.7, -0.9) };
        let options = [other, (0.0, 0.0), (1.0, 0.0)];
        let (re, im) = self.pick(name, &options[..if self.sizes == SMALL { 3 } else { 1 }]);
        let host = T::nearest(Complex64::new(re, im));
        let mut device = self.stream.unspecified(1)?;
        self.stream.fill(&mut device, host)?;
        let place = Factor::Device(hip::DevicePtr::new(device.as_ptr()));
        let raw = if self.rng.u8(..4) == 0 { place } else { Factor::Host(host) };
        self.choices += if let Factor::Device(_) = raw { "(device)" } else { "" };
        Ok(Scale { exact: host.exact(), host, device, raw })
    }

    pub fn fault(&mut self, what: String) {
        self.faults.push(what);
    }

    /// Compares a result, which is a sum of so many terms of about 1.
    pub fn agrees<T: Number>(&mut self, name: &str, got: T, expected: Complex64, terms: usize) {
        let summing = 4.0 * (terms + 4) as f64 * <T as Element>::Sum::epsilon();
        let tolerance = (summing + T::epsilon()) * (1.0 + expected.norm());
        let is_near = (got.exact() - expected).norm() <= tolerance;
        if !is_near {
            self.fault(format!("{name} is {got:?}, not {expected}"));
        }
    }
}

/// The engine that has every routine here.
pub fn complete_engine() -> Engine {
    if stream().device().platform() == Platform::Cpu { Engine::Cpu } else { Engine::Vendor }
}

pub fn is_tiny() -> bool {
    env::var("TEST_CASES").is_ok_and(|cases| cases == "tiny")
}

/// Runs a routine's cases through both layers, and reports those that fail.
pub fn sweep(engine: Engine, routine: impl Fn(&mut Case) -> Result<()>) {
    let stream = &Arc::new(stream());
    let is_cpu = stream.device().platform() == Platform::Cpu;
    // The CPU is slow to run a kernel in a debug build, and each case waits for a GPU several times.
    let usual = match engine {
        Engine::Own if is_cpu => 8,
        Engine::Cpu => 300,
        _ => 60,
    };
    let wanted = env::var("TEST_CASES").map_or(usual, |cases| cases.parse().unwrap_or(usize::MAX));
    let passes: &[_] = match is_tiny() {
        true => &[(true, &[3, 2][..], 1)],
        // The checked mode is slower still.
        false if engine == Engine::Own && env::var("HIP_CHECK").is_ok_and(|check| check == "1") => {
            &[(false, &LARGE[..1], 1)]
        }
        false if is_cpu => {
            &[(false, SMALL, wanted), (true, SMALL, wanted), (false, &LARGE[..4], 1)]
        }
        false => {
            &[(false, SMALL, wanted), (true, SMALL, wanted), (false, LARGE, 4), (true, LARGE, 4)]
        }
    };
    let (mut failures, on) = (Vec::new(), Blas::on(stream).engine(engine));
    for &(is_raw, sizes, count) in passes {
        // The step is a prime, so it visits every point once.
        let (mut points, mut turn) = (usize::MAX, 0);
        while turn < count.min(points) {
            let (digits, rng) = ((turn + 1) * 1_000_003 % points, Rng::with_seed(turn as u64));
            let (choices, faults) = Default::default();
            let mut case =
                Case { on, stream, is_raw, rng, sizes, digits, points: 1, choices, faults };
            match routine(&mut case) {
                Err(error @ Error::MissingLibrary { .. }) => return skip(error),
                Err(error) => case.fault(error.to_string()),
                Ok(()) => points = case.points,
            }
            let layer = if is_raw { "raw" } else { "safe" };
            failures.extend(
                case.faults.first().map(|fault| format!("{layer}{}: {fault}", case.choices)),
            );
            turn += 1;
        }
    }
    let some: Vec<_> =
        failures.iter().step_by(failures.len() / 6 + 1).map(String::as_str).collect();
    assert!(failures.is_empty(), "{} cases fail, such as\n{}", failures.len(), some.join("\n"));
}
