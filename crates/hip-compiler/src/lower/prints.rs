//! Replaces each `print!` and its kin with a number and a few words, which go to a ring that the host reads.

use anyhow::Result;

use super::entry;
use super::message::{self, Message, Probes};
use crate::llvm::{Builder, Machine, Module, Opcode, Value};

/// `hip_device::abi::PRINT_WORDS`. Each image asserts it.
pub const PRINT_WORDS: usize = 30;

/// The size of `hip_device::abi::Printer`. Each image asserts it.
pub const PRINTER_BYTES: u64 = 24;

/// The function in `hip-device` that takes a place in the ring.
pub const START: &str = "__hip_start_print";

/// A place where a kernel prints.
pub struct PrintSite {
    pub to_stderr: bool,
    /// A Rust expression for the text, in terms of the print's `words`.
    pub message: String,
}

/// If prints end in this function, which takes `fmt::Arguments` first, whether they go to standard error.
pub fn sink(function: Value) -> Option<bool> {
    // Demangling is slow.
    let path = function.name().contains("5stdio").then(|| function.path())?;
    // rustc may have inlined the first of each pair.
    match path.strip_prefix("std::io::stdio::")? {
        "_print" | "print_to::<std::io::stdio::Stdout>" => Some(false),
        "_eprint" | "print_to::<std::io::stdio::Stderr>" => Some(true),
        _ => None,
    }
}

/// Whether the module's kernel needs a printer.
pub fn are_reached(module: &Module) -> bool {
    module.functions().any(|function| sink(function).is_some())
}

/// Runs once everything is inlined, when the templates are constants.
pub fn number(module: &Module, machine: &Machine, kernel: Value) -> Result<Vec<PrintSite>> {
    let probes = Probes::new(module);
    let (mut places, mut messages) = (Vec::new(), Vec::new());
    for (function, to_stderr) in
        module.functions().filter_map(|function| Some((function, sink(function)?)))
    {
        for call in function.calls().into_iter().filter(|call| call.function() == kernel) {
            messages.push(Message::formatted(&probes, call, call.operand(0), call.operand(1)));
            places.push((probes.stand_in_for(call), to_stderr));
        }
    }
    message::settle(module, machine, &probes, messages.iter_mut().collect())?;

    let mut sites = Vec::new();
    for ((place, to_stderr), message) in places.into_iter().zip(messages) {
        let (message, words) = message.finish(PRINT_WORDS);
        let (builder, context) = (Builder::before(place), module.context);
        let printer =
            builder.cast(Opcode::LLVMAddrSpaceCast, entry::printer(kernel), context.pointer());
        let writer = writer(module, words.len())?;
        builder.call(
            writer,
            &[vec![printer, context.int(32).constant(sites.len() as u64)], words].concat(),
        );
        sites.push(PrintSite { to_stderr, message });
    }
    Ok(sites)
}

/// A function of the printer, the site and so many words.
fn writer(module: &Module, words: usize) -> Result<Value> {
    let name = format!("__hip_print_{words}");
    if module.function(&name).is_none() {
        let (parameters, stores) = message::store_words(words);
        module.link_text(&format!(
            "declare ptr @{START}(ptr, i32)
             define void @{name}(ptr %printer, i32 %site{parameters}) nounwind alwaysinline {{
               %words = call ptr @{START}(ptr %printer, i32 %site)
               %dropped = icmp eq ptr %words, null
               br i1 %dropped, label %end, label %write
             write:
               {stores}
               br label %end
             end:
               ret void
             }}"
        ))?;
    }
    Ok(module.function(&name).expect("it has been linked"))
}
