//! Makes kernel instances ready for a device, on their first launch.

use std::collections::BTreeMap;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Instant;

use hip_device::abi::Instance;

use crate::backend::{self, Function};
use crate::image::Compiled;
use crate::image::Variable;
use crate::order::Access;
use crate::trace::note;
use crate::{Device, Error, Result, bucket, catalog, unpoisoned};

const RECENT: usize = 256;

/// The address of an instance's `describe`, and whether its version for small sizes is wanted.
type Tag = (usize, bool);

struct Entry {
    tag: Tag,
    function: Function,
}

/// The instances that one device has launched.
pub(crate) struct Functions {
    /// Null, or one of `Known::by_tag`. A launch that finds its entry here takes no lock.
    recent: [AtomicPtr<Entry>; RECENT],
    /// Held while loading, so that code is loaded once.
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    by_tag: BTreeMap<Tag, &'static Entry>,
    /// One instance can have several addresses.
    by_key: BTreeMap<(&'static str, bool), Function>,
}

impl Functions {
    pub fn new() -> Self {
        Self {
            recent: [const { AtomicPtr::new(ptr::null_mut()) }; RECENT],
            known: Mutex::default(),
        }
    }

    /// If `narrow` is set, this is the version for small sizes where there is one.
    #[inline]
    pub fn get(
        &self,
        device: &Device,
        kernel: &'static str,
        describe: fn() -> Instance,
        narrow: bool,
    ) -> Result<&'static Function> {
        let tag = (describe as usize, narrow);
        let recent = &self.recent[bucket(tag.0 + usize::from(narrow), RECENT)];
        // SAFETY: entries are never changed or freed.
        if let Some(entry) = unsafe { recent.load(Acquire).as_ref() }
            && entry.tag == tag
        {
            return Ok(&entry.function);
        }
        let entry = self.entry(device, kernel, describe().key, tag)?;
        recent.store(ptr::from_ref(entry).cast_mut(), Release);
        Ok(&entry.function)
    }

    #[cold]
    fn entry(
        &self,
        device: &Device,
        kernel: &'static str,
        key: &'static str,
        tag @ (_, narrow): Tag,
    ) -> Result<&'static Entry> {
        let mut known = unpoisoned(self.known.lock());
        if let Some(entry) = known.by_tag.get(&tag) {
            return Ok(entry);
        }
        let loaded = known.by_key.get(&(key, narrow)).copied();
        let function = loaded.map_or_else(|| load(device, kernel, key, narrow), Ok)?;
        known.by_key.insert((key, narrow), function);
        Ok(known.by_tag.entry(tag).or_insert(Box::leak(Box::new(Entry { tag, function }))))
    }
}

fn load(
    device: &Device,
    kernel: &'static str,
    key: &'static str,
    narrow: bool,
) -> Result<Function> {
    let copies = catalog::find(kernel, key)?;
    if let Some(&&Compiled { only, .. }) = copies.first()
        && !only.is_empty()
        && !only.iter().any(|architecture| device.runs(architecture))
    {
        return Err(Error::WrongArchitecture { kernel, only, device: device.to_string() });
    }
    let max_threads = copies.iter().map(|copy| copy.max_threads as usize);
    let max_threads = max_threads.fold(device.limits().block_threads, usize::min);
    let Some(driver) = device.driver().gpu() else {
        note!(LOAD, "found `{kernel}` among the host's code");
        let entry = backend::Entry { handle: 0, max_threads, shared_bytes: 0 };
        return Ok(Function::new(device, kernel, entry));
    };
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
    let start = Instant::now();
    // SAFETY: the compiler made this code, for an architecture that the driver has ranked.
    let entry = unsafe { driver.entry(driver.load(code.bytes)?, entry) }?;
    let (arch, bytes, time) = (code.arch, code.bytes.len(), start.elapsed());
    let sizes = if code.narrow.is_some() { "small" } else { "all" };
    note!(LOAD, "loaded `{kernel}` for {arch} and {sizes} sizes: {bytes} bytes in {time:.1?}");
    let function = Function::new(device, kernel, entry.expect("the code has its entry point"));
    let span = |&Variable { key, constant }| {
        device.variables().span(device, key, if constant { Access::Read } else { Access::Update })
    };
    Ok(Function {
        code: Some(code),
        variables: code.variables.iter().map(span).collect::<Result<Vec<_>>>()?.leak(),
        max_threads: max_threads.min(function.max_threads),
        ..function
    })
}
