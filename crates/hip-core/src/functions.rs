//! Makes kernel instances ready for a device, on their first launch.

use std::collections::BTreeMap;
use std::sync::{Mutex, RwLock};

use crate::backend::Function;
use crate::{Device, Error, Limits, Platform, Result, catalog, unpoisoned};

/// The instances that one device has launched.
#[derive(Default)]
pub(crate) struct Functions {
    /// By the address and length of the key, which spares each launch from comparing long texts.
    by_address: RwLock<BTreeMap<(usize, usize, bool), Function>>,
    /// One key can have several addresses. Held while loading, so that code is loaded once.
    by_text: Mutex<BTreeMap<(&'static str, bool), Function>>,
}

impl Functions {
    /// If `narrow` is set, this is the version for small sizes where there is one.
    pub fn get(
        &self,
        device: &Device,
        kernel: &'static str,
        key: &'static str,
        narrow: bool,
    ) -> Result<Function> {
        let address = (key.as_ptr().addr(), key.len(), narrow);
        if let Some(&function) = unpoisoned(self.by_address.read()).get(&address) {
            return Ok(function);
        }
        let mut by_text = unpoisoned(self.by_text.lock());
        let function = by_text
            .get(&(key, narrow))
            .copied()
            .map_or_else(|| load(device, kernel, key, narrow), Ok)?;
        by_text.insert((key, narrow), function);
        unpoisoned(self.by_address.write()).insert(address, function);
        Ok(function)
    }
}

fn load(
    device: &Device,
    kernel: &'static str,
    key: &'static str,
    narrow: bool,
) -> Result<Function> {
    let copies = catalog::find(kernel, key)?;
    let max_threads = copies.iter().map(|copy| copy.max_threads as usize);
    let max_threads = max_threads.fold(Limits::BLOCK_THREADS, usize::min);
    if device.platform() == Platform::Cpu {
        return Ok(Function { module: None, max_threads });
    }

    let driver = device.driver();
    let candidates = copies.iter().flat_map(|copy| copy.code.iter().map(|code| (code, copy.entry)));
    let candidates = candidates.filter(|(code, _)| narrow || code.narrow.is_none());
    let ranked =
        candidates.filter_map(|(code, entry)| Some((driver.rank(code.arch)?, code, entry)));
    let Some((_, code, entry)) =
        ranked.max_by_key(|&(rank, code, _)| (rank, code.narrow.is_some()))
    else {
        let architecture = device.architecture().into();
        let available = catalog::architectures_of(copies);
        return Err(Error::NoCode { kernel, architecture, available });
    };
    // SAFETY: the compiler made this code, for an architecture that the driver has ranked.
    let module = unsafe { driver.load(code, entry) }?;
    Ok(Function { module: Some(module), max_threads: max_threads.min(module.max_threads) })
}
