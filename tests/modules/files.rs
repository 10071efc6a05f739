//! `kernels.cu`, in each format of the compilers that are on the path.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use hip::{Device, Platform};

pub struct File {
    pub platform: Platform,
    pub flags: &'static str,
    pub bytes: Vec<u8>,
}

const FORMATS: [(Platform, &str); 6] = [
    (Platform::Amd, "--genco --offload-arch=gfx908"),
    (Platform::Amd, "--genco --no-gpu-bundle-output"),
    (Platform::Amd, "--genco --offload-compress"),
    (Platform::Nvidia, "-ptx"),
    (Platform::Nvidia, "-cubin"),
    (Platform::Nvidia, "-fatbin"),
];

/// Those of the best device's platform are built for it.
pub static FILES: LazyLock<Vec<File>> = LazyLock::new(|| {
    let device = Device::best().unwrap();
    let build = |(platform, flags)| {
        let architecture =
            if platform == device.platform() { device.architecture() } else { stranger(platform) };
        Some(File { platform, flags, bytes: compile(platform, architecture, flags)? })
    };
    FORMATS.into_iter().filter_map(build).collect()
});

/// An architecture that is not the best device's, and whose machine code that cannot run.
pub fn stranger(platform: Platform) -> &'static str {
    let both = if platform == Platform::Amd { ["gfx90a", "gfx1030"] } else { ["sm_75", "sm_80"] };
    both[usize::from(Device::best().unwrap().architecture() == both[0])]
}

pub fn compile(platform: Platform, architecture: &str, flags: &str) -> Option<Vec<u8>> {
    let (compiler, option) = match platform {
        Platform::Amd => ("hipcc", "--offload-arch"),
        _ => ("nvcc", "-arch"),
    };
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("kernels.cu"), include_str!("kernels.cu")).unwrap();
    let mut command = Command::new(compiler);
    command.args(flags.split(' ')).arg(format!("{option}={architecture}"));
    let Ok(output) = command.args(["kernels.cu", "-o", "out"]).current_dir(&folder).output() else {
        crate::common::skip(format!("there is no {compiler} to run with {flags}"));
        return None;
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(fs::read(folder.path().join("out")).unwrap())
}
