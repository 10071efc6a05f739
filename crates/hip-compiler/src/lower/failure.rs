//! What a thread does when it panics. A trap would poison the whole context, so it writes a report and
//! ends.

use std::collections::HashSet;

use anyhow::Result;

use super::{checks, entry, guards, link, message};
use crate::arch::Vendor;
use crate::llvm::{Block, Builder, Machine, Module, Opcode, Value};

/// `hip_device::abi::REPORT_WORDS`. Each image asserts it.
pub const REPORT_WORDS: usize = 10;

/// Takes a site's number and its words. Until [`report`], the optimiser sees it as a call that never
/// returns.
pub const FAIL: &str = "__hip_fail";

/// The function in `hip-device` that writes the report.
pub const REPORT: &str = "__hip_report";

/// A function of the header, the site and the words, which is inlined: a real call would need a stack on
/// AMD, and costs ptxas its uniform registers.
const REPORTER: &str = "__hip_reporter";

/// The most panics that each get their own copy of the report's code.
const MOST_COPIES: usize = 24;

/// Takes a condition, the header, the site and the words, and reports if the condition holds.
const REPORT_IF: &str = "__hip_report_if";

/// Whether a block panics.
pub fn fails(block: Block) -> bool {
    block.instructions().any(|it| checks::calls(it, FAIL))
}

/// Whether a kernel's threads watch for a panic of another. To be asked before inlining.
pub fn is_watched(module: &Module) -> bool {
    module.function("__hip_has_failed").is_some()
}

/// On AMD a lane that leaves stands still until the rest of its wave is done, and they may be waiting for
/// its report. So each check first reports on a path that comes back.
pub fn report_before_leaving(module: &Module, machine: &Machine, kernel: Value) -> Result<()> {
    if !checks::make_calls(module, machine, kernel)? {
        return Ok(());
    }
    let (context, words) =
        (module.context, std::iter::repeat_n(module.context.int(64), REPORT_WORDS));
    let types: Vec<_> =
        [context.int(1), context.pointer(), context.int(32)].into_iter().chain(words).collect();
    let report_if = module.declare(REPORT_IF, context.void().function(&types, false));
    for check in module.calls_to(checks::CHECK) {
        let builder = Builder::before(check);
        let mut arguments = check.arguments();
        arguments.insert(1, header(module, &builder, kernel));
        arguments.resize(types.len(), context.int(64).undefined());
        builder.call(report_if, &arguments);
    }
    guards::branch(module, machine, kernel, 1, &HashSet::new())?;
    // Only now, when no pass would join each such branch with the check's own.
    let (parameters, _) = message::store_words(REPORT_WORDS);
    module.link_text(&format!(
        "declare void @{REPORTER}(ptr, i32{parameters})
         define void @{REPORT_IF}(i1 %fails, ptr %header, i32 %site{parameters}) nounwind alwaysinline {{
           br i1 %fails, label %report, label %done
           report: call void @{REPORTER}(ptr %header, i32 %site{parameters})  br label %done
           done: ret void
         }}"
    ))
}

fn header(module: &Module, builder: &Builder, kernel: Value) -> Value {
    builder.cast(Opcode::LLVMAddrSpaceCast, entry::header(kernel), module.context.pointer())
}

pub fn report(module: &Module, machine: &Machine, kernel: Value, vendor: Vendor) -> Result<()> {
    let calls: Vec<_> =
        module.calls_to(FAIL).into_iter().filter(|call| call.function() == kernel).collect();
    if !calls.is_empty() {
        let (reporter, count) = (reporter(module, vendor)?, 1 + REPORT_WORDS);
        let padded = |call: Value| {
            let padding = std::iter::repeat(module.context.int(64).undefined());
            call.arguments().into_iter().chain(padding).take(count).collect::<Vec<_>>()
        };
        let report = |builder: &Builder, values: Vec<Value>| {
            builder.call(reporter, &[vec![header(module, builder, kernel)], values].concat());
        };
        match vendor {
            // A path that never comes back costs ptxas no registers and no reconvergence.
            Vendor::Nvidia if calls.len() <= MOST_COPIES => {
                let exit =
                    module.declare("llvm.nvvm.exit", module.context.void().function(&[], false));
                for &call in &calls {
                    report(&Builder::before(call), padded(call));
                    Builder::before(call).call(exit, &[]);
                }
            }
            // On AMD only a return can end one lane of a wave.
            _ => {
                let block = kernel.append_block();
                let builder = Builder::at_end(block);
                let phis: Vec<_> =
                    padded(calls[0]).into_iter().map(|value| builder.phi(value.ty())).collect();
                for &call in &calls {
                    phis.iter()
                        .zip(padded(call))
                        .for_each(|(phi, value)| phi.add_incoming(value, call.block()));
                    Builder::before(call).jump(block);
                    call.block().terminator().erase();
                }
                report(&builder, phis);
                builder.ret(None);
            }
        }
        calls.into_iter().for_each(Value::erase);
    }
    link::keep_only(module, machine, |name| name == kernel.name())?;
    machine.run(module, "always-inline,function(sroa<modify-cfg>,memcpyopt,sroa<modify-cfg>,infer-address-spaces,instsimplify,early-cse,sink)")
}

fn reporter(module: &Module, vendor: Vendor) -> Result<Value> {
    let (parameters, stores) = message::store_words(REPORT_WORDS);
    module.link_text(&format!(
        "declare void @{REPORT}(ptr, i32, ptr)
         define void @{REPORTER}(ptr %header, i32 %site{parameters}) nounwind alwaysinline {{
           %stack = alloca [{REPORT_WORDS} x i64], addrspace({space})
           %words = {cast} ptr addrspace({space}) %stack to ptr
           {stores}
           call void @{REPORT}(ptr %header, i32 %site, ptr %words)
           ret void
         }}",
        space = vendor.stack_space(),
        cast = entry::cast_from(vendor.stack_space()),
    ))?;
    Ok(module.function(REPORTER).expect("it was just linked"))
}
