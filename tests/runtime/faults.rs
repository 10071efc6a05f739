use std::process::Command;

use hip::prelude::*;
use hip::{Error, Platform};

use crate::common::{skip, stream};
use crate::increment;

#[hip::kernel]
unsafe fn poke(address: *mut u32) {
    // SAFETY: the caller's duty.
    unsafe { address.write_volatile(1) }
}

#[test]
fn a_fault_names_the_launches_in_flight() {
    const IS_CHILD: &str = "FAULT_IN_THIS_PROCESS";
    if Device::best().unwrap().platform() != Platform::Nvidia {
        return skip("only on NVIDIA does a process outlive a wild access");
    }
    // The fault ruins the device for its whole process.
    if std::env::var_os(IS_CHILD).is_none() {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg("a_fault_names").env(IS_CHILD, "1").output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        return assert!(text.contains("1 passed"), "{text}");
    }
    let stream = stream();
    increment(&mut stream.zeros(1).unwrap()).launch(&stream, 1).unwrap();
    stream.synchronize().unwrap();
    // SAFETY: nothing is mapped there, so the GPU stops the kernel.
    let (launched, line) = (unsafe { poke(16 as *mut u32) }.launch(&stream, 1), line!());
    let Err(Error::Fault { launches, .. }) = launched.and_then(|()| stream.synchronize()) else {
        panic!("the launch did not fault");
    };
    assert_eq!(launches.len(), 1);
    assert!(launches[0].starts_with(&format!("`poke` from {}:{line}:", file!())), "{launches:?}");
}
