//! What a thread does when it panics. A trap would poison the whole context, so it writes a report and
//! ends.

use anyhow::Result;

use super::{entry, link, message};
use crate::arch::Vendor;
use crate::llvm::{Builder, Machine, Module, Opcode, Value};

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

pub fn report(module: &Module, machine: &Machine, kernel: Value, vendor: Vendor) -> Result<()> {
    let calls: Vec<_> =
        module.calls_to(FAIL).into_iter().filter(|call| call.function() == kernel).collect();
    if let Some(count) = calls.iter().map(|call| call.arguments().len()).max() {
        let reporter = reporter(module, count - 1, vendor)?;
        let padded = |call: Value| {
            let padding = std::iter::repeat(module.context.int(64).undefined());
            call.arguments().into_iter().chain(padding).take(count).collect::<Vec<_>>()
        };
        let report = |builder: &Builder, values: Vec<Value>| {
            let header = builder.cast(
                Opcode::LLVMAddrSpaceCast,
                entry::header(kernel),
                module.context.pointer(),
            );
            builder.call(reporter, &[vec![header], values].concat());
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

fn reporter(module: &Module, words: usize, vendor: Vendor) -> Result<Value> {
    let (parameters, stores) = message::store_words(words);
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
