//! What a thread does when it panics. A trap would poison the whole context, so it writes a report and
//! returns from the kernel.

use anyhow::Result;

use super::{entry, link};
use crate::llvm::{Builder, Machine, Module, Opcode, Value};

/// `hip_device::abi::REPORT_WORDS`. Each image asserts it.
pub const REPORT_WORDS: usize = 10;

/// Takes a site's number and its words. Until [`report`], the optimiser sees it as a call that never returns.
pub const FAIL: &str = "__hip_fail";

/// The function in `hip-device` that writes the report.
pub const REPORT: &str = "__hip_report";

/// Sends every panic to one block, so that a check costs the kernel little more than its branch.
pub fn report(module: &Module, machine: &Machine, kernel: Value) -> Result<()> {
    let calls: Vec<_> =
        module.calls_to(FAIL).into_iter().filter(|call| call.function() == kernel).collect();
    if let Some(count) = calls.iter().map(|call| call.arguments().len() - 1).max() {
        let word = module.context.int(64);
        let block = kernel.append_block();
        let builder = Builder::at_end(block);
        let site = builder.phi(module.context.int(32));
        let words: Vec<_> = (0..count).map(|_| builder.phi(word)).collect();
        for call in calls {
            let values = call.arguments().into_iter().chain(std::iter::repeat(word.undefined()));
            [site]
                .iter()
                .chain(&words)
                .zip(values)
                .for_each(|(phi, value)| phi.add_incoming(value, call.block()));
            Builder::before(call).jump(block);
            call.block().terminator().erase();
            call.erase();
        }

        let first = kernel.instructions().next().expect("a kernel has a body");
        let array = Builder::before(first).alloca(word.array(REPORT_WORDS as u64));
        (0..).zip(words).for_each(|(index, value)| builder.store(value, array, 8 * index));
        let array = builder.cast(Opcode::LLVMAddrSpaceCast, array, module.context.pointer());
        builder.call(module.function(REPORT).expect("it is always linked"), &[site, array]);
        builder.ret(None);
    }
    link::keep_only(module, machine, |name| name == kernel.name())?;
    machine.run(module, "always-inline")?;
    entry::bind_header(module, kernel);
    machine.run(
        module,
        "function(sroa<modify-cfg>,infer-address-spaces,instcombine<no-verify-fixpoint>,early-cse)",
    )
}
