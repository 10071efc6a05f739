//! What an engine must do, and the choice of one.

mod axes;
mod chirps;
#[cfg(not(hip_device))]
mod cpu;
#[cfg(not(hip_device))]
mod vendor;

use hip::{Device, Error, Platform, Result, Stream};

use crate::problem::{Number, Problem, Side};
use crate::{Engine, own};

/// A maker of transforms. What it cannot do, the plan does for it with copies.
pub trait Backend: Sync {
    /// Whether it reads and writes this layout. It must take a packed one.
    fn takes(&self, side: &Side) -> bool;
    /// Whether it can take this problem, which is in place.
    fn works_in_place(&self, _: &Problem) -> bool {
        true
    }
    /// Whether it may write to its input, even out of place.
    fn destroys(&self, problem: &Problem) -> bool {
        problem.is_real_inverse()
    }
    /// Whether it may write next to the elements of its output, out of place.
    fn spills(&self, _: &Problem) -> bool {
        false
    }
    /// Whether it applies a problem's scale.
    fn scales(&self) -> bool {
        true
    }
    /// Whether it can prepare while another stream is capturing.
    fn is_lazy(&self) -> bool {
        true
    }
    /// The stream is not capturing.
    fn prepare(&'static self, stream: &Stream, problem: &Problem) -> Result<Box<dyn Prepared>>;
}

/// An engine's plan.
pub trait Prepared: Send {
    fn work_bytes(&self) -> usize;
    /// Whether it also solves this other problem, so that no second plan is needed.
    fn serves(&self, _: &Problem) -> bool {
        false
    }
    /// # Safety
    /// The problem must be the one prepared, or one that it serves. The places must suit it, be aligned
    /// for a complex value, and be valid until the work is over.
    unsafe fn queue(&mut self, stream: &Stream, problem: &Problem, places: Places) -> Result<()>;
}

/// The addresses for one call.
#[derive(Clone, Copy)]
pub struct Places {
    pub from: *mut u8,
    pub to: *mut u8,
    pub work: *mut u8,
}

/// The engine that was named, or else the fastest that the device has.
pub fn choose(
    device: &Device,
    named: Option<Engine>,
    problem: &Problem,
) -> Result<(Engine, &'static dyn Backend)> {
    let find = |engine| backend(device, engine, problem.number).map(|backend| (engine, backend));
    match named {
        Some(engine) => find(engine),
        None if device.platform() == Platform::Cpu => find(Engine::Cpu),
        None if is_ours(device, problem) => find(Engine::Own),
        None => find(Engine::Vendor).or_else(|_| find(Engine::Own)),
    }
}

fn is_ours(device: &Device, problem: &Problem) -> bool {
    let [count, 1, 1, len] = problem.signals.shape else { return false };
    let wins = if problem.number.bytes() == 4 { own::wins::<f32> } else { own::wins::<f64> };
    let is_contiguous = [problem.signals, problem.spectra].iter().all(|grid| grid.strides[3] == 1);
    !problem.is_real && is_contiguous && wins(device, len, count)
}

fn backend(device: &Device, engine: Engine, number: Number) -> Result<&'static dyn Backend> {
    use axes::ByAxes;
    Ok(match (engine, device.platform(), number) {
        (Engine::Own, _, Number::F32) => &ByAxes::<f32>(chirps::prepare),
        (Engine::Own, _, Number::F64) => &ByAxes::<f64>(chirps::prepare),
        #[cfg(not(hip_device))]
        (Engine::Cpu, Platform::Cpu, Number::F32) => &ByAxes::<f32>(cpu::prepare),
        #[cfg(not(hip_device))]
        (Engine::Cpu, Platform::Cpu, Number::F64) => &ByAxes::<f64>(cpu::prepare),
        #[cfg(not(hip_device))]
        (Engine::Vendor, platform, _) if platform != Platform::Cpu => vendor::library(platform)?,
        _ => {
            let (engine, device) = (format!("{engine:?}"), device.to_string());
            return Err(Error::NoEngine { engine, routine: "fft", device });
        }
    })
}
