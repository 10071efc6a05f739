//! Defines, in LLVM's own language, the few primitives that Rust cannot write.

use std::fmt::Write;

use anyhow::Result;

use crate::arch::{Arch, Vendor};
use crate::llvm::Module;

const COMMON: &str = r#"
define i8 @__hip_freeze_8(i8 %x) { %y = freeze i8 %x  ret i8 %y }
define i16 @__hip_freeze_16(i16 %x) { %y = freeze i16 %x  ret i16 %y }
define i32 @__hip_freeze_32(i32 %x) { %y = freeze i32 %x  ret i32 %y }
define i64 @__hip_freeze_64(i64 %x) { %y = freeze i64 %x  ret i64 %y }
"#;

const AMD: &str = r#"
define void @__hip_block_release() { fence syncscope("workgroup") release  ret void }
define void @__hip_block_acquire() { fence syncscope("workgroup") acquire  ret void }
"#;

pub fn link(module: &Module, arch: Arch, narrow: bool) -> Result<()> {
    let (own, device) = match arch.vendor() {
        Vendor::Amd => (AMD, "agent"),
        Vendor::Nvidia => ("", "device"),
    };
    let mut text =
        format!("{COMMON}{own}define i32 @__hip_warp_size() {{ ret i32 {} }}\n", arch.warp_size());
    for question in ["__hip_is_narrow", "__hip_is_flat"] {
        writeln!(text, "define i1 @{question}() {{ ret i1 {narrow} }}")?;
    }
    // `__hip_atomic.OPERATION.TYPE`, with LLVM's names for both.
    for name in module.functions().map(|function| function.name()) {
        if let ["__hip_atomic", operation, ty] = name.split('.').collect::<Vec<_>>()[..] {
            writeln!(
                text,
                "define {ty} @{name}(ptr %place, {ty} %value) {{
                   %old = atomicrmw {operation} ptr %place, {ty} %value syncscope(\"{device}\") monotonic
                   ret {ty} %old
                 }}"
            )?;
        }
    }
    module.link_text(&text)
}
