use std::fmt;
use std::sync::{Mutex, MutexGuard};

use crate::backend::{Driver, Properties};
use crate::functions::Functions;
use crate::order::Ledger;
use crate::variables::Variables;
use crate::{Limits, Platform, Result, Stream, discovery, unpoisoned};

/// A GPU, or the CPU. Cloning it is free, and any thread may use it.
#[derive(Clone)]
pub struct Device(&'static State);

struct State {
    driver: &'static dyn Driver,
    properties: Properties,
    functions: Functions,
    variables: Variables,
    ledger: Mutex<Ledger>,
}

impl Device {
    /// The first of [`all`](Self::all): an AMD GPU, else an NVIDIA GPU, else the CPU.
    ///
    /// `HIP_PLATFORM=amd|nvidia|cpu` overrides the choice. Without it the CPU is chosen only under
    /// `HIP_CHECK=1` or where there is no GPU: a machine whose GPU cannot be used gets an error that says why.
    pub fn best() -> Result<Self> {
        discovery::devices(1).map(|devices| devices[0].clone())
    }

    /// Every device of the platform that `HIP_PLATFORM` names. Without it, every usable GPU, or the
    /// CPU where there is no GPU. The list is never empty, and fails as [`best`](Self::best) does.
    pub fn all() -> Result<Vec<Self>> {
        discovery::devices(usize::MAX)
    }

    /// The CPU, whatever `HIP_PLATFORM` says.
    pub fn cpu() -> Self {
        discovery::cpu()
    }

    /// The product's name.
    pub fn name(&self) -> &str {
        &self.0.properties.name
    }

    /// The kind of device.
    pub fn platform(&self) -> Platform {
        self.0.properties.platform
    }

    /// Such as `gfx942`, `sm_90` or `x86_64`.
    pub fn architecture(&self) -> &str {
        &self.0.properties.architecture
    }

    /// Whether the device runs a kernel that is written for this architecture, such as `sm_90a`.
    pub fn runs(&self, architecture: &str) -> bool {
        self.driver().rank(architecture).is_some()
    }

    /// The number of threads in a warp: 32 or 64.
    pub fn warp_size(&self) -> usize {
        self.0.properties.warp_size
    }

    /// The largest launches and allocations that the device allows.
    pub fn limits(&self) -> &Limits {
        &self.0.properties.limits
    }

    /// A new queue of work for this device.
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(self.clone())
    }

    /// Each device is made once, and lives as long as the process.
    pub(crate) fn new(driver: Box<dyn Driver>, properties: Properties) -> Self {
        let driver = Box::leak(driver);
        let ledger = Mutex::new(Ledger::new(driver, properties.pooled));
        Self(Box::leak(Box::new(State {
            driver,
            properties,
            functions: Functions::new(),
            variables: Variables::default(),
            ledger,
        })))
    }

    pub(crate) fn driver(&self) -> &'static dyn Driver {
        self.0.driver
    }

    pub(crate) fn properties(&self) -> &Properties {
        &self.0.properties
    }

    pub(crate) fn functions(&self) -> &Functions {
        &self.0.functions
    }

    pub(crate) fn variables(&self) -> &Variables {
        &self.0.variables
    }

    /// Held over submissions, and never while waiting for the device.
    #[inline]
    pub(crate) fn ledger(&self) -> MutexGuard<'static, Ledger> {
        unpoisoned(self.0.ledger.lock())
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

/// Tells two cards of one model apart, as in `Radeon PRO W7900 (AMD device 0, gfx1100)`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Properties { name, platform, ordinal, architecture, .. } = self.properties();
        match platform {
            Platform::Cpu => write!(f, "{name} ({platform}, {architecture})"),
            _ => write!(f, "{name} ({platform} device {ordinal}, {architecture})"),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
