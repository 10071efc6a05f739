use hip::arch::{self, Arch};
use hip::prelude::*;
use hip::{Error, Platform};

use crate::common::{output, stream};

#[test]
fn a_kernel_knows_its_architecture_and_gets_the_ptx_that_it_asks_about() {
    #[hip::kernel]
    fn ask(out: Scatter<u32>) {
        let (platform, number) = match arch::current() {
            Arch::Gfx(number) => (Platform::Amd, number),
            Arch::Sm(number) => (Platform::Nvidia, number),
            _ => (Platform::Cpu, 0),
        };
        out[0].set(platform as u32);
        out[1].set(number);
        if arch::sm_at_least::<90>() {
            hip::hopper::fence_async_proxy();
            out[2].set(1);
        }
    }
    let (device, answers) = (stream().device().clone(), output(3, |out| ask(out)).unwrap());
    assert_eq!(answers[0], device.platform() as u32);
    match device.platform() {
        Platform::Amd => {
            assert!(device.architecture().starts_with(&format!("gfx{:x}", answers[1] >> 8)))
        }
        Platform::Nvidia => assert!(device.runs(&format!("sm_{}", answers[1]))),
        _ => assert_eq!(answers[1], 0),
    }
    assert_eq!(answers[2] == 1, device.runs("sm_90"));
}

#[test]
fn a_kernel_for_some_architectures_runs_on_those_alone() {
    #[hip::kernel(arch = ["sm_90a", "gfx942"])]
    fn particular(out: Scatter<u32>) {
        out[0].set(u32::from(matches!(arch::current(), Arch::Sm(90) | Arch::Gfx(0x942))));
    }
    for device in [Device::best().unwrap(), Device::cpu()] {
        let stream = device.stream().unwrap();
        let mut out = stream.zeros(1).unwrap();
        let result = particular(&mut out).launch(&stream, 1);
        if device.runs("sm_90a") || device.runs("gfx942") {
            assert_eq!(result.and_then(|()| out.to_vec()).unwrap(), [1]);
        } else {
            let error = result.unwrap_err();
            assert!(matches!(error, Error::WrongArchitecture { .. }));
            assert!(error.to_string().contains("`particular` is written for sm_90a, gfx942 alone"));
        }
    }
}
