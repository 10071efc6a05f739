//! Code that another compiler has built.

mod call;
#[cfg(not(hip_device))]
mod file;
mod ptx;

/// The device pass leaves out the reader of ELF.
#[cfg(hip_device)]
mod file {
    pub(super) fn prepare(_: Vec<u8>) -> Result<(crate::Platform, Vec<u8>), String> {
        unreachable!("kernels load no modules")
    }
}

use std::collections::HashMap;
use std::ffi::CString;
use std::path::Path;
use std::sync::Mutex;
use std::{fmt, fs};

pub use call::ModuleCall;

use crate::backend::{Function, RawModule};
use crate::{Device, Error, Result, traced, unpoisoned};

/// Kernels from hipcc or nvcc: an AMD code object or bundle, PTX, a cubin or a fatbin.
///
/// The code stays loaded until the process ends.
pub struct Module {
    device: Device,
    raw: RawModule,
    /// What errors call it.
    name: String,
    functions: Mutex<HashMap<String, &'static Function>>,
}

/// One kernel of a [`Module`].
#[derive(Clone)]
pub struct ModuleKernel {
    device: Device,
    function: &'static Function,
}

impl Module {
    /// Loads a file.
    ///
    /// # Errors
    /// If it cannot be read, is truncated, or holds no code that the device runs.
    pub fn open(device: &Device, path: impl AsRef<Path>) -> Result<Self> {
        traced!("Module::open", device, path = path.as_ref()).run(|| {
            let module = path.as_ref().display().to_string();
            match fs::read(path) {
                Ok(bytes) => Self::new(device, bytes, module),
                Err(error) => Err(Error::Module { module, reason: error.to_string() }),
            }
        })
    }

    /// As [`open`](Self::open), from a file's contents.
    pub fn load(device: &Device, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        traced!("Module::load", device, len = bytes.len())
            .run(|| Self::new(device, bytes, "the module".into()))
    }

    fn new(device: &Device, bytes: Vec<u8>, name: String) -> Result<Self> {
        let refusal = |reason| Error::Module { module: name.clone(), reason };
        let (platform, bytes) = file::prepare(bytes).map_err(refusal)?;
        let gpu = device.driver().gpu().filter(|_| platform == device.platform());
        let gpu =
            gpu.ok_or_else(|| refusal(format!("it is {platform} code, and this is {device}")))?;
        // SAFETY: the bytes are a whole module for this platform, and end with a zero.
        let raw = unsafe { gpu.load(&bytes) }.map_err(|error| {
            let architecture = device.architecture();
            refusal(format!("the driver cannot use it on this GPU ({architecture}): {error}"))
        })?;
        Ok(Self { device: device.clone(), raw, name, functions: Mutex::default() })
    }

    /// The kernel with this symbol.
    pub fn kernel(&self, name: &str) -> Result<ModuleKernel> {
        traced!("Module::kernel", module = self, name).run(|| {
            let mut functions = unpoisoned(self.functions.lock());
            let function = functions.get(name).copied().map_or_else(|| self.find(name), Ok)?;
            functions.insert(name.into(), function);
            Ok(ModuleKernel { device: self.device.clone(), function })
        })
    }

    fn find(&self, name: &str) -> Result<&'static Function> {
        let missing = || Error::NoSuchKernel { module: self.name.clone(), name: name.into() };
        let gpu = self.device.driver().gpu().expect("a GPU has loaded the module");
        let symbol = CString::new(name).map_err(|_| missing())?;
        // SAFETY: the module is this driver's.
        let entry = unsafe { gpu.entry(self.raw, &symbol) }?.ok_or_else(missing)?;
        Ok(Box::leak(Box::new(Function::new(&self.device, String::from(name).leak(), entry))))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.name, self.device)
    }
}

impl fmt::Debug for ModuleKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel `{}` on {}", self.function.name, self.device)
    }
}
