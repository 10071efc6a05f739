//! Finds the machine's devices and chooses among them.

use std::sync::OnceLock;

use crate::trace::note;
use crate::{Device, Error, Platform, Result, backend};

/// The devices that the program should use, best first, and at least one. No further platform is
/// opened once there are `enough`.
pub(crate) fn devices(enough: usize) -> Result<Vec<Device>> {
    if let Some(platform) = Platform::requested()? {
        return open(platform).map(Vec::from);
    }
    let (mut found, mut unusable) = (Vec::new(), None);
    for platform in Platform::GPUS {
        match open(platform) {
            Ok(devices) => found.extend_from_slice(devices),
            // The later platform's fault is the one to report: the earlier is often just the
            // graphics that came with the processor.
            Err(error) if backend::has_hardware(platform) => unusable = Some(error),
            Err(_) => {}
        }
        if found.len() >= enough {
            break;
        }
    }
    if found.is_empty() { unusable.map_or_else(|| Ok(vec![cpu()]), Err) } else { Ok(found) }
}

pub(crate) fn cpu() -> Device {
    open(Platform::Cpu).expect("the host has a CPU")[0].clone()
}

/// A platform's devices: at least one.
pub(crate) fn open(platform: Platform) -> Result<&'static [Device]> {
    static OPENED: [OnceLock<Result<Vec<Device>, String>>; 3] = [const { OnceLock::new() }; 3];
    let opened = OPENED[platform as usize].get_or_init(|| {
        let opened = match backend::open(platform) {
            Ok(devices) if devices.is_empty() => Err("its driver finds no device".into()),
            opened => opened.map_err(|reason| reason.to_string()),
        };
        note!(LOAD, "the {platform} platform: {opened:?}");
        opened
    });
    opened.as_deref().map_err(|reason| Error::Unavailable { platform, reason: reason.clone() })
}
