//! Ranges in the vendors' profilers.

use std::fs;
use std::process::Command;

use hip_ffi::roctx::Roctx;

use crate::common::{is_child, skip};
use crate::stderr_of;

fn nest() {
    let _outer = hip::range("outer %s");
    drop(hip::range("in\0ner"));
}

#[test]
fn ranges_reach_roctx_and_nvtx() {
    if is_child() {
        return nest();
    }
    let folder = tempfile::tempdir().unwrap();
    let [source, library] = ["profiler.c", "profiler.so"].map(|name| folder.path().join(name));
    fs::write(&source, include_str!("profiler.c")).unwrap();
    let soname = format!("-Wl,-soname,{}", Roctx::SONAMES[0]);
    let mut compiler = Command::new("cc");
    match compiler.args(["-shared", "-fPIC", &soname, "-o"]).args([&library, &source]).status() {
        Ok(status) => assert!(status.success()),
        Err(_) => return skip("there is no C compiler"),
    }
    let stderr = stderr_of(&[("LD_PRELOAD", &library), ("NVTX_INJECTION64_PATH", &library)], nest);
    for vendor in ["roctx ", "nvtx "] {
        let calls: Vec<_> = stderr.lines().filter_map(|line| line.strip_prefix(vendor)).collect();
        assert_eq!(calls, ["push outer %s", "push in\\0ner", "pop", "pop"], "{stderr}");
    }
}

#[test]
fn a_tool_that_cannot_be_used_gets_one_warning() {
    for (tool, why) in [("libabsent.so", "cannot open"), ("libc.so.6", "InitializeInjectionNvtx2")]
    {
        let stderr = stderr_of(&[("NVTX_INJECTION64_PATH", &tool)], nest);
        assert!(stderr.matches("no ranges reach").count() == 1 && stderr.contains(why), "{stderr}");
    }
}

#[test]
fn ranges_are_on_the_stack_of_the_real_roctx() {
    let Ok(roctx) = Roctx::load() else { return skip("there is no roctx") };
    // SAFETY: the name is a C string. Pushing returns the depth.
    let depth = || unsafe { (roctx.roctxRangePushA(c"probe".as_ptr()), roctx.roctxRangePop()).0 };
    let before = depth();
    let ranges = [hip::range("outer"), hip::range("inner")];
    assert_eq!(depth(), before + 2);
    drop(ranges);
    assert_eq!(depth(), before);
}
