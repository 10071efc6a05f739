use std::fmt;
use std::sync::{Mutex, MutexGuard};

use crate::backend::Driver;
use crate::functions::Functions;
use crate::graph::Spares;
use crate::order::Ledger;
use crate::properties::Properties;
use crate::staging::Chunks;
use crate::variables::Variables;
use crate::{Error, Features, Limits, Platform, Result, Versions, discovery, traced, unpoisoned};

/// A GPU, or the CPU. Cloning it is free, and any thread may use it.
#[derive(Clone)]
pub struct Device(&'static State);

struct State {
    driver: &'static dyn Driver,
    properties: Properties,
    functions: Functions,
    variables: Variables,
    ledger: Mutex<Ledger>,
    spares: Spares,
    chunks: Chunks,
}

impl Device {
    /// The first of [`all`](Self::all): an AMD GPU, else an NVIDIA GPU, else the CPU.
    ///
    /// `HIP_PLATFORM=amd|nvidia|cpu` overrides the choice. Without it the CPU is chosen only under
    /// `HIP_CHECK=1` or where there is no GPU: a machine whose GPU cannot be used gets an error that says why.
    pub fn best() -> Result<Self> {
        traced!("Device::best").run(|| discovery::devices(1).map(|devices| devices[0].clone()))
    }

    /// Every device of the platform that `HIP_PLATFORM` names. Without it, every usable GPU, or the
    /// CPU where there is no GPU. The list is never empty, and fails as [`best`](Self::best) does.
    pub fn all() -> Result<Vec<Self>> {
        traced!("Device::all").run(|| discovery::devices(usize::MAX))
    }

    /// One of [`all`](Self::all), counted from 0.
    pub fn get(index: usize) -> Result<Self> {
        traced!("Device::get", index).run(|| {
            let all = Self::all()?;
            all.get(index).cloned().ok_or(Error::NoSuchDevice { index, count: all.len() })
        })
    }

    /// The devices of one platform, whatever `HIP_PLATFORM` says. Where there are none, the error says why.
    pub fn of(platform: Platform) -> Result<Vec<Self>> {
        traced!("Device::of", platform).run(|| discovery::open(platform).map(Vec::from))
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
        self.driver().gpu().is_some_and(|gpu| gpu.rank(architecture).is_some())
    }

    /// The number of threads in a warp: 32 or 64.
    pub fn warp_size(&self) -> usize {
        self.0.properties.warp_size
    }

    /// The largest launches and allocations that the device allows.
    pub fn limits(&self) -> &Limits {
        &self.0.properties.limits
    }

    /// The vendor's number for it, among the devices that the vendor's variables leave visible.
    pub fn ordinal(&self) -> usize {
        self.0.properties.ordinal
    }

    /// The number of multiprocessors (on AMD, compute units), or of the CPU's hardware threads.
    pub fn multiprocessors(&self) -> usize {
        self.0.properties.multiprocessors
    }

    /// The size of a GPU's L2 cache.
    pub fn cache_bytes(&self) -> Option<usize> {
        self.0.properties.cache_bytes
    }

    /// A GPU's place in the machine, such as `0000:3b:00.0`.
    pub fn pci_address(&self) -> Option<&str> {
        self.0.properties.pci_address.as_deref()
    }

    /// What the device can do that others cannot.
    pub fn features(&self) -> Features {
        self.0.properties.features
    }

    /// The versions of its runtime and driver.
    pub fn versions(&self) -> Versions {
        self.0.properties.versions
    }

    /// The bytes that no process has taken. Dropped buffers count as taken until [`trim`](Self::trim).
    pub fn free_memory(&self) -> Result<usize> {
        traced!("Device::free_memory", device = self).run(|| self.driver().free_memory())
    }

    /// Each device is made once, and lives as long as the process.
    pub(crate) fn new(driver: Box<dyn Driver>, properties: Properties) -> Self {
        let driver = Box::leak(driver);
        let ledger = Mutex::new(Ledger::new(driver, &properties));
        Self(Box::leak(Box::new(State {
            driver,
            properties,
            functions: Functions::new(),
            variables: Variables::default(),
            ledger,
            spares: Spares::default(),
            chunks: Chunks::default(),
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

    pub(crate) fn spares(&self) -> &Spares {
        &self.0.spares
    }

    pub(crate) fn chunks(&self) -> &Chunks {
        &self.0.chunks
    }

    /// Held over submissions, and while waiting for the device only once a replay has panicked.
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
