//! The devices of each platform.

use anyhow::anyhow;
use hip_core::{Device, Error, Features, Platform, Versions};

use super::{Row, row};

/// The device that a program gets here, with the variables as they are set now.
pub fn chosen() -> Row {
    row("Device::best", Device::best().map(|device| device.to_string()).map_err(Into::into))
}

pub fn rows(platform: Platform) -> Vec<Row> {
    let devices = match Device::of(platform) {
        Ok(devices) => devices,
        // The rest of its text is advice for a program that wanted this platform.
        Err(Error::Unavailable { reason, .. }) => {
            return vec![row("devices", Err(anyhow!(reason)))];
        }
        Err(error) => return vec![row("devices", Err(error.into()))],
    };
    let describe = |device: &Device| row(format!("device {}", device.ordinal()), Ok(facts(device)));
    devices.iter().map(describe).collect()
}

fn facts(device: &Device) -> String {
    let (limits, warp) = (device.limits(), device.warp_size());
    let units = match device.platform() {
        Platform::Amd => "compute units",
        Platform::Nvidia => "multiprocessors",
        Platform::Cpu => "threads",
    };
    let free = device.free_memory().map_or_else(|why| format!("unknown ({why})"), gibibytes);
    let Features { cooperative_launch, managed_memory, integrated, .. } = device.features();
    let features = [
        cooperative_launch.then_some("cooperative launches"),
        managed_memory.then_some("managed memory"),
        integrated.then_some("the host's memory"),
    ];
    let Versions { runtime, driver, .. } = device.versions();
    let versions = [("runtime", runtime), ("driver", driver)];
    let versions = versions.map(|(name, version)| Some(format!("{name} {}", version?)));
    let lines = [
        format!("{} ({})", device.name(), device.architecture()),
        format!(
            "{} {units}, warps of {warp}, {} KiB of shared memory a block",
            device.multiprocessors(),
            limits.shared_bytes >> 10
        ),
        format!("memory: {free} free of {}", gibibytes(limits.memory_bytes)),
        Vec::from_iter(features.into_iter().flatten()).join(", "),
        Vec::from_iter(versions.into_iter().flatten()).join(", "),
    ];
    Vec::from_iter(lines.into_iter().filter(|line| !line.is_empty())).join("\n")
}

fn gibibytes(bytes: usize) -> String {
    format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30))
}
