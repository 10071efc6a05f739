//! Defines, in LLVM's own language, the few primitives that Rust cannot write.

use std::fmt::Write;

use anyhow::Result;

use super::atomics;
use crate::arch::{Arch, Vendor};
use crate::llvm::Module;

const COMMON: &str = r#"
define i8 @__hip_freeze_8(i8 %x) { %y = freeze i8 %x  ret i8 %y }
define i16 @__hip_freeze_16(i16 %x) { %y = freeze i16 %x  ret i16 %y }
define i32 @__hip_freeze_32(i32 %x) { %y = freeze i32 %x  ret i32 %y }
define i64 @__hip_freeze_64(i64 %x) { %y = freeze i64 %x  ret i64 %y }
define ptr @__hip_global(i64 %x) {
  %y = inttoptr i64 %x to ptr addrspace(1)  %z = addrspacecast ptr addrspace(1) %y to ptr  ret ptr %z
}
"#;

const AMD: &str = r#"
define void @__hip_warp_release() { fence syncscope("wavefront") release  ret void }
define void @__hip_warp_acquire() { fence syncscope("wavefront") acquire  ret void }
declare void @llvm.amdgcn.s.sleep(i32)
define void @__hip_sleep_64_cycles() { call void @llvm.amdgcn.s.sleep(i32 1)  ret void }
"#;

pub fn link(module: &Module, arch: Arch, narrow: bool) -> Result<()> {
    let own = if arch.vendor() == Vendor::Amd { AMD } else { "" };
    let mut text =
        format!("{COMMON}{own}define i32 @__hip_warp_size() {{ ret i32 {} }}\n", arch.warp_size());
    for question in ["__hip_is_narrow", "__hip_is_flat"] {
        writeln!(text, "define i1 @{question}() {{ ret i1 {narrow} }}")?;
    }
    text += &atomics::definitions(module, arch.vendor());
    module.link_text(&text)
}
