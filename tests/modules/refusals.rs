use hip::{Device, Error, Module, Platform};

use crate::ANSWER;
use crate::common::{output, skip};
use crate::files::{FILES, compile, stranger};
use crate::launches::count;

#[track_caller]
fn refusal(device: &Device, bytes: &[u8]) -> String {
    match Module::load(device, bytes) {
        Err(Error::Module { reason, .. }) => reason,
        other => panic!("{} bytes gave {other:?}", bytes.len()),
    }
}

/// Real files: those of the vendors' compilers, and our own, which every machine has.
fn modules() -> Vec<(Platform, &'static [u8])> {
    let kernels = hip::__private::images().flat_map(|image| image.kernels);
    let ours = kernels.flat_map(|kernel| kernel.code).filter(|code| code.arch.starts_with("gfx"));
    let ours = ours.take(1).map(|code| (Platform::Amd, code.bytes));
    let theirs = FILES.iter().map(|file| (file.platform, &file.bytes[..]));
    ours.chain(theirs).chain([(Platform::Nvidia, ANSWER.trim_end().as_bytes())]).collect()
}

#[test]
fn every_truncation_is_an_error() {
    let device = Device::best().unwrap();
    for (_, bytes) in modules() {
        // PTX that is cut between two kernels is a whole module, so only its first is cut.
        let ptx = str::from_utf8(bytes).ok();
        let end = ptx.map_or(bytes.len(), |ptx| ptx.find("\n}").unwrap() + 2);
        let known_from = ptx.map_or(1, |ptx| ptx.find(".version").unwrap() + ".version".len());
        for len in 0..end {
            let reason = refusal(&device, &bytes[..len]);
            assert!(len < known_from || reason.contains("truncated"), "{len}: {reason}");
        }
    }
}

#[test]
fn code_for_another_platform_is_an_error_that_names_both() {
    for device in [Device::best().unwrap(), Device::cpu()] {
        for (platform, bytes) in modules().into_iter().filter(|it| it.0 != device.platform()) {
            let reason = refusal(&device, bytes);
            assert_eq!(reason, format!("it is {platform} code, and this is {device}"));
        }
    }
}

#[test]
fn a_file_that_is_no_module_is_named_with_the_reason() {
    let device = Device::best().unwrap();
    for (path, reason) in [
        ("/no/such.co", "No such file"),
        ("/dev/null", "empty"),
        ("/proc/self/exe", "for the host"),
        ("/proc/self/status", "not a code object"),
    ] {
        let error = Module::open(&device, path).unwrap_err().to_string();
        assert!(error.contains(path) && error.contains(reason), "{error}");
    }
    let unlinked = [
        (Platform::Amd, "--offload-device-only -c -emit-llvm"),
        (Platform::Nvidia, "-cubin -rdc=true"),
    ];
    for (platform, flags) in unlinked {
        let Some(bytes) = compile(platform, stranger(platform), flags) else { continue };
        assert!(refusal(&device, &bytes).contains("not been linked"));
    }
}

#[test]
fn what_the_driver_refuses_is_an_error_and_leaves_the_device_usable() {
    let device = Device::best().unwrap();
    let formats = match device.platform() {
        Platform::Amd => {
            &["--genco", "--genco --no-gpu-bundle-output", "--genco --offload-compress"][..]
        }
        Platform::Nvidia => {
            let mistaken = ANSWER.replace("st.u32", "store.u32");
            assert!(refusal(&device, mistaken.as_bytes()).contains("line 12"));
            &["-cubin"]
        }
        Platform::Cpu => return skip("the CPU has no driver"),
    };
    for flags in formats {
        let Some(bytes) = compile(device.platform(), stranger(device.platform()), flags) else {
            continue;
        };
        let reason = refusal(&device, &bytes);
        assert!(reason.contains(device.architecture()), "{reason}");
    }
    assert_eq!(output(2, |x| count(2, x)).unwrap(), [0.0, 1.0]);
}
