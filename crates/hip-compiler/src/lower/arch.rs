//! Answers `hip_device::arch`'s questions, and supplies what `hip_device::hopper` cannot write in Rust.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::{Result, ensure};

use super::{entry, ranges};
use crate::arch::{Arch, Vendor};
use crate::llvm::{Builder, Context, Module, Opcode, Value};

/// With an architecture's name after it, a function that is defined only where that one's code is valid.
pub const NEEDS: &str = "__hip_needs.";

const SM_AT_LEAST: &str = "__hip_sm_at_least";

const SHARED_ADDRESS: &str = "
define i32 @__hip_shared_address(ptr %place) {
  %shared = addrspacecast ptr %place to ptr addrspace(3)
  %address = ptrtoint ptr addrspace(3) %shared to i32
  ret i32 %address
}";

pub fn answer(module: &Module, arch: Arch) -> Result<()> {
    let number = arch.number();
    let capability = if arch.vendor() == Vendor::Nvidia { number } else { 0 };
    let mut text = format!(
        "define i32 @__hip_arch() {{ ret i32 {number} }}
         define i1 @{SM_AT_LEAST}(i32 %wanted) {{ %is = icmp ule i32 %wanted, {capability}  ret i1 %is }}
         {SHARED_ADDRESS}\n"
    );
    for name in module.functions().map(Value::name) {
        if let Some(needed) = name.strip_prefix(NEEDS)
            && arch.includes(needed.parse()?)
        {
            writeln!(text, "define void @{name}() {{ ret void }}")?;
        }
    }
    module.link_text(&text)
}

/// The compute capabilities that an instance's code asks about.
pub fn capabilities_asked(bitcode: &[u8]) -> Result<BTreeSet<u32>> {
    let context = Context::new();
    let module = context.parse(bitcode)?;
    let constant = |call: Value| call.operand(0).as_int().expect("`sm_at_least` passes a constant");
    Ok(module.calls_to(SM_AT_LEAST).into_iter().map(|call| constant(call) as u32).collect())
}

/// Replaces `__hip_argument_address(word)` with the place that `word` was loaded from. Optimisation has
/// removed the copies in between.
pub fn bind_argument_addresses(module: &Module, kernel: Value) -> Result<()> {
    let calls = module.calls_to("__hip_argument_address");
    let loads = ranges::loads(entry::arguments(kernel), 0);
    for call in calls.into_iter().filter(|call| call.function() == kernel) {
        let word = call.operand(0);
        ensure!(
            loads.iter().any(|&(load, _)| load == word),
            "a `TensorMap` must come straight from a parameter, and not be chosen as the kernel runs"
        );
        let place = word.operand(0);
        call.replace_with(Builder::before(call).cast(Opcode::LLVMAddrSpaceCast, place, call.ty()));
    }
    Ok(())
}
